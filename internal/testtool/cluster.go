package testtool

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience bounds each wait. A control plane is ready in 10 s on an idle machine.
const patience = 3 * time.Minute

// A Cluster is a Kubernetes control plane on loopback. It has no kubelet: pods
// are made and bound, but stay Pending. So a StatefulSet makes only pod 0, and a
// hook never ends.
type Cluster struct {
	Kubeconfig string // the path of an administrator's

	dir, server, token string
	died               chan string
}

// StartCluster starts etcd, kube-apiserver, kube-controller-manager and
// kube-scheduler until the end of the test, which it skips under -short.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	c := StartAPIServer(t)
	// Without kubelets the node lifecycle controller would taint every node as unreachable.
	c.start(t, "kube-controller-manager", "--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false",
		"--controllers=*,-node-lifecycle-controller", "--flex-volume-plugin-dir=flex")
	c.start(t, "kube-scheduler", "--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false")
	c.awaitAccount(t, "default")
	return c
}

// StartAPIServer starts only etcd and kube-apiserver, so that no controller changes an object.
func StartAPIServer(t testing.TB) *Cluster {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a control plane")
	}
	ports := freePorts(t, 3)
	etcd, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	c := &Cluster{dir: t.TempDir(), server: "https://127.0.0.1:" + ports[2], token: rand.Text()}
	c.Kubeconfig = filepath.Join(c.dir, "kubeconfig")
	programs := []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}
	c.died = make(chan string, len(programs))
	for _, program := range programs {
		Need(t, program)
	}
	Write(t, c.dir, map[string]string{
		"tokens.csv":   c.token + ",admin,admin,system:masters\n",
		"accounts.key": signingKey(t),
		"kubeconfig": fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: certs/apiserver.crt}}]
users: [{name: admin, user: {token: %q}}]
`, c.server, c.token),
	})
	if err := os.Chmod(c.Kubeconfig, 0o600); err != nil { // or Helm warns
		t.Fatal(err)
	}

	c.start(t, "etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.start(t, "kube-apiserver", "--etcd-servers="+etcd, "--secure-port="+ports[2], "--cert-dir=certs",
		"--token-auth-file=tokens.csv", "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer="+c.server, "--service-account-key-file=accounts.key",
		"--service-account-signing-key-file=accounts.key")
	c.Await(t, "the API server", func() error { return c.request(http.MethodGet, "/readyz", "", nil) })
	return c
}

// AddNamespace adds a namespace. With Helm's --create-namespace a bare Pod may
// come before the namespace's service account, and be refused.
func (c *Cluster) AddNamespace(t testing.TB, name string) {
	t.Helper()
	body := fmt.Sprintf(`{"metadata": {"name": %q}}`, name)
	if err := c.request(http.MethodPost, "/api/v1/namespaces", body, nil); err != nil {
		t.Fatal(err)
	}
	c.awaitAccount(t, name)
}

func (c *Cluster) awaitAccount(t testing.TB, namespace string) {
	t.Helper()
	c.Await(t, "the controllers", func() error {
		return c.Get("/api/v1/namespaces/"+namespace+"/serviceaccounts/default", nil)
	})
}

// AddNode adds a node that has room for pods. Each of pool's entries is both a
// label and a NoSchedule taint.
func (c *Cluster) AddNode(t testing.TB, name string, pool map[string]string) {
	t.Helper()
	labels, taints := []string{fmt.Sprintf(`"kubernetes.io/hostname": %q`, name)}, []string{}
	for key, value := range pool {
		labels = append(labels, fmt.Sprintf("%q: %q", key, value))
		taints = append(taints, fmt.Sprintf(`{"key": %q, "value": %q, "effect": "NoSchedule"}`, key, value))
	}
	node := fmt.Sprintf(`{"metadata": {"name": %q, "labels": {%s}}, `+
		`"status": {"allocatable": {"cpu": "64", "memory": "256Gi", "pods": "110"}}}`, name, strings.Join(labels, ","))
	if err := c.request(http.MethodPost, "/api/v1/nodes", node, nil); err != nil {
		t.Fatal(err)
	}
	// This also drops the not-ready taint that admission gives a new node.
	patch := `{"spec": {"taints": [` + strings.Join(taints, ",") + `]}}`
	if err := c.request(http.MethodPatch, "/api/v1/nodes/"+name, patch, nil); err != nil {
		t.Fatal(err)
	}
}

// Helm runs Helm 4 against the cluster, and returns what it printed.
func (c *Cluster) Helm(t testing.TB, args ...string) string {
	t.Helper()
	return Run(t, "", "helm", append([]string{"--kubeconfig", c.Kubeconfig}, args...)...)
}

// Get decodes the JSON at an API path, such as /api/v1/namespaces/default/pods.
func (c *Cluster) Get(path string, into any) error {
	return c.request(http.MethodGet, path, "", into)
}

// Await calls check until it returns nil. If that takes minutes, or a program
// of the cluster ends, so does the test.
func (c *Cluster) Await(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.After(patience)
	for err := check(); err != nil; err = check() {
		select {
		case <-time.After(250 * time.Millisecond):
		case <-deadline:
			t.Fatalf("waiting for %s: %v", what, err)
		case program := <-c.died:
			log, _ := os.ReadFile(filepath.Join(c.dir, program+".log"))
			t.Fatalf("waiting for %s, %s ended:\n%s", what, program, log[max(0, len(log)-4000):])
		}
	}
}

func (c *Cluster) start(t testing.TB, program string, args ...string) {
	t.Helper()
	log, err := os.Create(filepath.Join(c.dir, program+".log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	server := exec.Command(Need(t, program), args...)
	server.Dir, server.Stdout, server.Stderr = c.dir, log, log
	endWithParent(server)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // any end before the test's is a fault
		c.died <- program
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-ended
	})
}

func (c *Cluster) request(method, path, body string, into any) error {
	certificate, err := os.ReadFile(filepath.Join(c.dir, "certs", "apiserver.crt"))
	if err != nil {
		return err
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}
	client := http.Client{Timeout: time.Minute, Transport: transport}

	request, err := http.NewRequest(method, c.server+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, bytes.TrimSpace(answer))
	case into == nil:
		return nil
	}
	return json.Unmarshal(answer, into)
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t testing.TB, count int) []string {
	t.Helper()
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func signingKey(t testing.TB) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}
