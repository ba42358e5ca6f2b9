package render

import (
	"reflect"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// withStubs renders a text with the stubs, as a render of its own.
func withStubs(text string) (string, error) {
	return execute(text, (&recorder{output: &Output{}}).stubs())
}

// execute renders a text with Sprig's functions and the others. The dot is a float, as is any number in values.yaml.
func execute(text string, others template.FuncMap) (string, error) {
	parsed, err := template.New("").Funcs(sprig.TxtFuncMap()).Funcs(others).Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, 365.0)
	return out.String(), err
}

func TestCryptoStubsHaveSprigsSignatures(t *testing.T) {
	originals := sprig.TxtFuncMap()
	for name, stub := range (&recorder{}).cryptoStubs() {
		got := strings.ReplaceAll(reflect.TypeOf(stub).String(), "render.", "sprig.")
		if want := reflect.TypeOf(originals[name]).String(); got != want {
			t.Errorf("%s is a %s, want %s", name, got, want)
		}
	}
}

// Each call stands beside others that differ from it in one argument.
var cryptoCalls = []string{
	`bcrypt "a"`, `bcrypt "b"`,
	`htpasswd "u" "a"`, `htpasswd "v" "a"`, `htpasswd "u" "b"`,
	`encryptAES "k" "a"`, `encryptAES "l" "a"`, `encryptAES "k" "b"`,
	`genPrivateKey "rsa"`, `genPrivateKey "ecdsa"`,
	`(genCA "a" 1).Cert`, `(genCA "b" 1).Cert`, `(genCA "a" 2).Cert`, `(genCA "a" 1).Key`,
	`(genCAWithKey "a" 1 "k").Cert`, `(genCAWithKey "a" 1 "l").Cert`,
	`(genSelfSignedCert "a" nil nil 1).Cert`, `(genSelfSignedCert "a" (list "10.0.0.1") nil 1).Cert`,
	`(genSelfSignedCert "a" nil (list "b" "c") 1).Cert`, `(genSelfSignedCert "a" nil (list "b c") 1).Cert`,
	`(genSelfSignedCertWithKey "a" nil nil 1 "k").Cert`, `(genSelfSignedCertWithKey "a" nil nil 1 "l").Cert`,
	`(genSignedCert "a" nil nil 1 (genCA "a" 1)).Cert`, `(genSignedCert "a" nil nil 1 (genCA "b" 1)).Cert`,
	`(genSignedCertWithKey "a" nil nil 1 (genCA "a" 1) "k").Cert`,
	`(genSignedCertWithKey "a" nil nil 1 (genCA "a" 1) "l").Cert`,
}

func TestCryptoStubsDependOnTheirArgumentsAlone(t *testing.T) {
	const unrelated = `{{ $_ := uuidv4 }}{{ $_ := genCA "other" 1 }}{{ $_ := htpasswd "other" "a" }}`
	callOf := map[string]string{}
	for _, call := range cryptoCalls {
		action := "{{ " + call + " }}"
		alone, err := withStubs(action)
		if err != nil {
			t.Fatal(err)
		}
		if other, taken := callOf[alone]; taken {
			t.Errorf("%s gives the same as %s", call, other)
		}
		callOf[alone] = call
		if later, _ := withStubs(unrelated + action); later != alone {
			t.Errorf("%s gives %q, but %q after unrelated calls", call, alone, later)
		}
		if twice, _ := withStubs(action + action); twice == alone+alone {
			t.Errorf("%s gives the same twice in one render", call)
		}
	}
}

func TestCryptoStubsAgreeWithSprig(t *testing.T) {
	ciphertext, err := execute(`{{ encryptAES "key" "real" }}`, nil)
	if err != nil {
		t.Fatal(err)
	}
	const key = `(genPrivateKey "ecdsa")`
	for _, call := range []string{
		`encryptAES "key" "plain" | decryptAES "key"`, `encryptAES "" (repeat 16 "x") | decryptAES ""`,
		`encryptAES "key" ""`, `encryptAES "key" (repeat 16 "x") | len`, `decryptAES "key" "` + ciphertext + `"`,
		`bcrypt "a" | len`, `bcrypt (repeat 73 "x")`, `bcrypt .`, `htpasswd "a:b" "c"`, `htpasswd "u" "c" | trunc 9`,
		`genPrivateKey "RSA"`, key + ` | trunc 31`, `genPrivateKey "ed25519" | trunc 28`,
		`genCA "ca" .`, `genSignedCert "a" nil nil 1 (dict)`, `derivePassword . "long" "a" "b" "c"`,
		`genSelfSignedCertWithKey "a" (list "host") nil 1 ` + key, `genSelfSignedCertWithKey "a" (list 1) nil 1 ` + key,
		`genSelfSignedCertWithKey "a" nil (list nil) 1 ` + key, `genSelfSignedCert "a" nil (splitList "," "a") 1`,
		`$key := ` + key + `}}{{ eq $key (genCAWithKey "a" 1 $key).Key`,
	} {
		got, want := outcome(withStubs("{{ "+call+" }}")), outcome(execute("{{ "+call+" }}", nil))
		if strings.ReplaceAll(got, "render.", "sprig.") != want {
			t.Errorf("%s: got %q, want %q", call, got, want)
		}
	}
}

func outcome(text string, err error) string {
	if err != nil {
		return err.Error()
	}
	return text
}
