package forgetest

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"

	"chartmod/internal/testtool"
)

const password = "a-password-for-loopback"

const giteaConfig = `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]d
ROOT_URL = http://127.0.0.1:%[1]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = error
`

// A Gitea is the Site of the real program.
type Gitea struct {
	program, dir string
	url          url.URL
	process      *exec.Cmd
	token        string        // Bot's
	person       *gitea.Client // an administrator
}

var shared struct {
	sync.Once
	site *Gitea
	err  error
}

func sharedGitea(t testing.TB) *Gitea {
	t.Helper()
	if testing.Short() {
		t.Skip("Gitea is slow to start")
	}
	program := testtool.Need(t, "gitea")
	shared.Do(func() {
		shared.site = &Gitea{program: program}
		shared.err = shared.site.start()
	})
	must(t, shared.err)
	return shared.site
}

// Stop ends the Gitea that this process started, if it did.
func Stop() {
	if shared.site == nil {
		return
	}
	if process := shared.site.process; process != nil {
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	_ = os.RemoveAll(shared.site.dir)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (g *Gitea) command(args ...string) *exec.Cmd {
	places := []string{"--work-path", g.dir, "--config", filepath.Join(g.dir, "app.ini")}
	command := exec.Command(g.program, append(places, args...)...)
	command.Dir, command.Env = g.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.dir}
	unprivileged(command)
	return command
}

func (g *Gitea) start() (err error) {
	if g.dir, err = os.MkdirTemp("", "gitea-"); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	g.url = url.URL{Scheme: "http", Host: listener.Addr().String()}
	config := filepath.Join(g.dir, "app.ini")
	err = os.WriteFile(config, fmt.Appendf(nil, giteaConfig, listener.Addr().(*net.TCPAddr).Port), 0o600)
	if err := errors.Join(err, listener.Close(), handOver(g.dir), handOver(config)); err != nil {
		return err
	}
	create := []string{
		"admin", "user", "create", "--admin",
		"--username", Person, "--email", Person + "@example.com", "--password", password,
	}
	for _, args := range [][]string{{"migrate"}, create} {
		if out, err := g.command(args...).CombinedOutput(); err != nil {
			return fmt.Errorf("gitea %s: %w\n%s", args[0], err, out)
		}
	}
	web := g.command("web")
	if err := web.Start(); err != nil {
		return err
	}
	g.process = web
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if g.person, err = gitea.NewClient(g.url.String(), gitea.SetBasicAuth(Person, password)); err == nil {
			break
		} else if time.Now().After(deadline) {
			return fmt.Errorf("gitea did not start: %w", err)
		}
	}
	account := gitea.CreateUserOption{
		Username: Bot, Email: Bot + "@example.com", Password: password, MustChangePassword: new(false),
	}
	if _, _, err := g.person.AdminCreateUser(account); err != nil {
		return err
	}
	bot, err := gitea.NewClient(g.url.String(), gitea.SetBasicAuth(Bot, password))
	if err != nil {
		return err
	}
	// The scopes that docs/pull-requests.md asks for.
	scopes := []gitea.AccessTokenScope{"write:repository", "write:issue", "read:organization", "read:user"}
	token, _, err := bot.CreateAccessToken(gitea.CreateAccessTokenOption{Name: "chartmod", Scopes: scopes})
	if err == nil {
		g.token = token.Token
	}
	return err
}

func (g *Gitea) proxy() http.Handler {
	return &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(&g.url) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
}
