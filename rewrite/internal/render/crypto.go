package render

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"text/template"
)

// cryptoStubs stand in for Sprig's functions that make keys, certificates and hashes, which are slow and random.
// They have Sprig's signatures, so that an argument of a wrong type fails as it does in Helm.
func (r *recorder) cryptoStubs() template.FuncMap {
	return template.FuncMap{
		"bcrypt":          r.bcrypt,
		"htpasswd":        r.htpasswd,
		"encryptAES":      r.encryptAES,
		"derivePassword":  derivePassword,
		"buildCustomCert": buildCustomCert,
		"genPrivateKey":   r.privateKey,
		"genCA": func(name string, days int) (certificate, error) {
			return r.issue(request{isCA: true, name: name, days: days})
		},
		"genCAWithKey": func(name string, days int, key string) (certificate, error) {
			return r.issue(request{isCA: true, name: name, days: days, key: &key})
		},
		"genSelfSignedCert": func(name string, ips, hosts []any, days int) (certificate, error) {
			return r.issue(request{name: name, ips: ips, hosts: hosts, days: days})
		},
		"genSelfSignedCertWithKey": func(name string, ips, hosts []any, days int, key string) (certificate, error) {
			return r.issue(request{name: name, ips: ips, hosts: hosts, days: days, key: &key})
		},
		"genSignedCert": func(name string, ips, hosts []any, days int, ca certificate) (certificate, error) {
			return r.issue(request{name: name, ips: ips, hosts: hosts, days: days, ca: ca})
		},
		"genSignedCertWithKey": func(
			name string, ips, hosts []any, days int, ca certificate, key string,
		) (certificate, error) {
			return r.issue(request{name: name, ips: ips, hosts: hosts, days: days, ca: ca, key: &key})
		},
	}
}

// noise returns bytes that depend on a call's arguments, and on how often this render has made the very same call.
// So two calls of `genCA "ca" 365` give two authorities, as in Helm. The bytes do not depend on other random calls:
// what those change is masked when two renders are compared, and a change of the arguments would be masked with it.
func (r *recorder) noise(length int, call ...any) []byte {
	seed := sha256.Sum256(fmt.Appendf(nil, "%#v", call))
	if r.repeats == nil {
		r.repeats = map[[sha256.Size]byte]int{}
	}
	r.repeats[seed]++
	r.unrepeatable++
	noise := make([]byte, length)
	_, _ = rand.NewChaCha8(sha256.Sum256(fmt.Append(seed[:], r.repeats[seed]))).Read(noise) // It never fails.
	return noise
}

var bcryptEncoding = base64.NewEncoding("./" + letters + digits)

func (r *recorder) bcrypt(password string) string { return r.passwordHash("", password) }

func (r *recorder) htpasswd(user, password string) string {
	if strings.Contains(user, ":") {
		return "invalid username: " + user
	}
	return user + ":" + r.passwordHash(user, password)
}

// passwordHash takes the user too, so that a new user with the same password does not change the others' hashes.
func (r *recorder) passwordHash(user, password string) string {
	const longestPassword, saltAndHash = 72, 53
	if len(password) > longestPassword {
		return "failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes"
	}
	return "$2a$10$" + bcryptEncoding.EncodeToString(r.noise(saltAndHash, "bcrypt", user, password))[:saltAndHash]
}

// encryptAES really encrypts, and only makes up the initialization vector. So Sprig's decryptAES undoes it.
func (r *recorder) encryptAES(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	var key [32]byte
	copy(key[:], password)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	missing := aes.BlockSize - len(text)%aes.BlockSize
	blocks := append([]byte(text), bytes.Repeat([]byte{byte(missing)}, missing)...)
	vector := r.noise(aes.BlockSize, "encryptAES", password, text)
	cipher.NewCBCEncrypter(block, vector).CryptBlocks(blocks, blocks)
	return base64.StdEncoding.EncodeToString(append(vector, blocks...)), nil
}

// derivePassword is not random in Sprig, only slow.
func derivePassword(counter uint32, kind, password, user, site string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q", counter, kind, password, user, site)))[:14]
}

// keyLabels are the labels of the PEM blocks, by the argument of genPrivateKey.
var keyLabels = map[string]string{
	"": "RSA PRIVATE KEY", "rsa": "RSA PRIVATE KEY", "dsa": "DSA PRIVATE KEY", "ecdsa": "EC PRIVATE KEY",
	"ed25519": "PRIVATE KEY",
}

func (r *recorder) privateKey(kind string) string {
	label, known := keyLabels[kind]
	if !known {
		return "Unknown type " + kind
	}
	return r.pem(label)
}

// pem makes up a block of three lines that ends in padding, as a template must cope with both.
func (r *recorder) pem(label string, arguments ...any) string {
	const length = 112
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: r.noise(length, label, arguments)}))
}

type certificate struct{ Cert, Key string }

// buildCustomCert does not parse what it decodes, as that may be a stand-in or a made-up value.
func buildCustomCert(cert, key string) (certificate, error) {
	decodedCert, certErr := base64.StdEncoding.DecodeString(cert)
	decodedKey, keyErr := base64.StdEncoding.DecodeString(key)
	return certificate{string(decodedCert), string(decodedKey)}, errors.Join(certErr, keyErr)
}

// A request holds the arguments of any of the functions that make a certificate.
type request struct {
	isCA       bool
	name       string
	ips, hosts []any
	days       int
	ca         certificate // the signer; empty where the certificate signs itself
	key        *string     // nil asks for a new key
}

func (r *recorder) issue(q request) (certificate, error) {
	if err := q.check(); err != nil {
		return certificate{}, err
	}
	// As text, nil and an empty list are the same, as they are in a certificate.
	subject := fmt.Sprintf("%t %q %q %q %d %q", q.isCA, q.name, q.ips, q.hosts, q.days, q.ca)
	if q.key == nil {
		q.key = new(r.pem(keyLabels["rsa"], subject))
	}
	return certificate{Cert: r.pem("CERTIFICATE", subject, *q.key), Key: *q.key}, nil
}

// check refuses the addresses and names that Sprig refuses, with its messages.
func (q request) check() error {
	for _, ip := range q.ips {
		text, isString := ip.(string)
		if !isString {
			return fmt.Errorf("error parsing ip: %v is not a string", ip)
		}
		if net.ParseIP(text) == nil {
			return fmt.Errorf("error parsing ip: %s", text)
		}
	}
	for _, host := range q.hosts {
		if _, isString := host.(string); !isString {
			return fmt.Errorf("error processing alternate dns name: %v is not a string", host)
		}
	}
	return nil
}
