package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/internal/testtool"
)

// withAfter is the wordFixer with a command to run in the clone.
func withAfter(after func(dir string) error) Fixer {
	return func(ctx context.Context, dir string, leftOut []string) (Fixes, error) {
		fixes, err := wordFixer(false)(ctx, dir, leftOut)
		for i := range fixes.Changes {
			fixes.Changes[i].After = func(context.Context) error { return after(dir) }
		}
		return fixes, err
	}
}

// write writes a file that may be run, and returns its path.
func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTokenStaysOutOfArgumentsFilesAndLocalCommands(t *testing.T) {
	b := newBench(t, forge.GitHub)
	b.seed(chart("web", "a: typo\n"))
	secret := strings.TrimPrefix(b.client().GitHeader(), "Authorization: Basic ")
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	write(t, filepath.Join(dir, "git"), fmt.Sprintf(`#!/bin/sh
echo "$@" >>%[1]s
case $1 in clone|fetch|push|ls-remote|http-backend) ;; *) env >>%[1]s; esac
exec %s "$@"
`, log, testtool.Need(t, "git")))
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("GITHUB_TOKEN", b.Token)
	t.Setenv("GITLAB_TOKEN", b.Token)
	t.Setenv("GIT_TRACE_CURL", log)
	t.Setenv("GIT_TRACE_REDACT", "0")
	var written []byte
	b.fix = withAfter(func(clone string) error {
		return filepath.WalkDir(clone, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				text, _ := os.ReadFile(path)
				written = append(written, text...)
			}
			return err
		})
	})
	b.run(Opened)
	logged, _ := os.ReadFile(log)
	contains(t, string(logged), "clone --quiet --depth=1", "push --quiet")
	contains(t, string(written), `[remote "origin"]`)
	if all := string(logged) + string(written); strings.Contains(all, b.Token) || strings.Contains(all, secret) {
		t.Error("the token is in an argument, in a local command's environment, in a trace or in the clone")
	}
}

func TestRedirectsAreNotFollowedOffTheForge(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		var reached atomic.Bool
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
		defer elsewhere.Close()
		for _, part := range []string{"/api/", ".git/"} {
			b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
				if strings.Contains(r.URL.Path, part) {
					http.Redirect(w, r, elsewhere.URL+r.URL.String(), http.StatusTemporaryRedirect)
				} else {
					forge.ServeHTTP(w, r)
				}
			})
			b.run(Failed)
			equal(t, "reached through "+part, reached.Load(), false)
		}
	})
}

func TestEchoedTokenIsRedacted(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		for _, part := range []string{"/api/", ".git/"} {
			b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
				if strings.Contains(r.URL.Path, part) {
					echo := fmt.Sprintf(`{"message": "\u001b[2Jrefused %s"}`, r.Header.Get("Authorization"))
					http.Error(w, echo, http.StatusBadRequest)
				} else {
					forge.ServeHTTP(w, r)
				}
			})
			reason := b.run(Failed)[0].Reason
			contains(t, reason, "[token]")
			equal(t, "has an escape", strings.Contains(reason, "\x1b"), false)
		}
	})
}

func TestNothingFromTheCloneIsRun(t *testing.T) {
	b := newBench(t, forge.GitHub)
	dir := t.TempDir()
	ran := filepath.Join(dir, "ran")
	person := b.seed(chart("web", "a: typo\r\n"))
	for _, hook := range []string{
		"post-checkout", "pre-commit", "commit-msg", "pre-push", "post-index-change", "reference-transaction", "filter",
	} {
		write(t, filepath.Join(person.Dir, "hooks", hook), "#!/bin/sh\necho $0 >>"+ran+"\n")
	}
	person.Git("add", "--all")
	person.Push(files{".gitattributes": "* filter=theirs\n*.yaml text=auto eol=lf ident\n", ".gitignore": "*.yaml\n"})
	t.Setenv("GIT_CONFIG_GLOBAL", write(t, filepath.Join(dir, "config"),
		"[core]\nhooksPath = hooks\nautocrlf = input\nfsmonitor = hooks/filter\n"+
			"[filter \"theirs\"]\nclean = hooks/filter\nsmudge = hooks/filter\n"))
	b.run(Opened)
	if text, err := os.ReadFile(ran); err == nil {
		t.Errorf("these ran: %s", text)
	}
	person.Git("fetch", "--quiet")
	equal(t, "size, with its CR", person.Git("cat-file", "-s", "origin/chartmod/fix:web/pod.yaml"),
		fmt.Sprint(len("a: mended\r\n")))
}

func TestSymlinksCannotReadThisMachine(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		private := write(t, filepath.Join(t.TempDir(), "private"), "private: typo\n")
		person := b.seed(chart("web", "a: typo\nb: ignored\n"))
		write(t, filepath.Join(person.Dir, "db", "Chart.yaml"), "name: db\n")
		links := map[string]string{"db/pod.yaml": private, "pull_request_template.md": private, "inside": "web/pod.yaml"}
		for link, target := range links {
			if err := os.Symlink(target, filepath.Join(person.Dir, link)); err != nil {
				t.Fatal(err)
			}
		}
		person.Push(nil)
		b.fix = withAfter(func(dir string) error {
			if _, err := os.ReadFile(filepath.Join(dir, "db/pod.yaml")); err == nil {
				t.Error("a link leads out of the clone")
			}
			_, err := os.ReadFile(filepath.Join(dir, "inside"))
			return err
		})
		b.run(Opened)
		equal(t, "the body has the file", strings.Contains(b.pulls(forge.Open).Body, "private"), false)
		person.Git("fetch", "--quiet")
		equal(t, "changed files", person.Git("diff", "--name-only", "HEAD", "origin/chartmod/fix"), "web/pod.yaml")
	})
}

func TestAfterIsItsOwnCommitAndRunsOnlyForAPush(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		b.fix = withAfter(func(string) error { return errors.New("--after: exit status 3") })
		contains(t, b.idle(Failed)[0].Reason, "exit status 3")

		runs := 0
		b.fix = withAfter(func(dir string) error {
			runs++
			return os.WriteFile(filepath.Join(dir, "index.yaml"), fmt.Append(nil, runs), 0o644)
		})
		b.options.DryRun = true
		contains(t, b.idle(Opened)[0].Diff, "--- a/web/pod.yaml", "-a: typo\n+a: mended\n")
		b.options.DryRun = false
		b.run(Opened)
		b.idle(Unchanged)
		equal(t, "runs", runs, 1)
		person.Git("fetch", "--quiet")
		equal(t, "last commit", person.Git("show", "--name-only", "--format=%s", "origin/chartmod/fix"),
			"Fix the templates of web (words): generated files\n\nindex.yaml")
	})
}

func TestCommitsAreSignedWhereTheUserSigns(t *testing.T) {
	b := newBench(t, forge.GitHub)
	person := b.seed(chart("web", "a: typo\n"))
	key := filepath.Join(t.TempDir(), "key")
	keygen := exec.Command(testtool.Need(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key)
	if out, err := keygen.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", write(t, key+".config",
		"[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = "+key+"\n"))
	b.run(Opened)
	b.idle(Unchanged)
	person.Git("fetch", "--quiet")
	contains(t, person.Git("cat-file", "commit", "origin/chartmod/fix"), "BEGIN SSH SIGNATURE")
}

func TestDependenciesThroughSymlinks(t *testing.T) {
	depend := func(dirs ...string) string {
		return "dependencies: [{repository: 'file://" + strings.Join(dirs, "'}, {repository: 'file://") + "'}]\n"
	}
	for want, test := range map[string]struct{ content, links files }{
		// From its own folder, deep's dependency is absent; from the link's, it is outside.
		"outside the repository": {files{
			"clone/Chart.yaml": depend("link"), "clone/a/deep/Chart.yaml": "",
			"clone/a/deep/requirements.yaml": depend("../../private"), "private/Chart.yaml": "",
		}, files{"link": "a/deep"}},
		"a loop of symlinks": {files{"clone/Chart.yaml": depend("a", "b")}, files{"a": ".", "b": "."}},
		"<nil>":              {files{"clone/Chart.yaml": depend(".", "web"), "clone/web/Chart.yaml": depend("..")}, nil},
	} {
		c := clone{dir: filepath.Join(testtool.Tree(t, test.content), "clone")}
		for link, target := range test.links {
			if err := os.Symlink(target, filepath.Join(c.dir, link)); err != nil {
				t.Fatal(err)
			}
		}
		contains(t, fmt.Sprint(c.checkDependencies([]string{c.dir})), want)
	}
}
