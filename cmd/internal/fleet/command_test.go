package fleet

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
	"chartmod/internal/testtool"
)

// These tests run the built binary, and so the real rewrite.

// faultyChart has a mechanical fault, as podLabels is indented twice, and one
// of behaviour, as it declares tolerations but never reads them.
func faultyChart(dir string) files {
	return files{
		dir + "/Chart.yaml":  "apiVersion: v2\nname: " + filepath.Base(dir) + "\nversion: 1.0.0\n",
		dir + "/values.yaml": "image: web:1\n\npodLabels: {}\n\ntolerations: []\n",
		dir + "/templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        {{- if .Values.podLabels }}
        {{ toYaml .Values.podLabels | indent 8 }}
        {{- end }}
    spec:
      containers:
        - name: web
          image: {{ .Values.image }}
`,
	}
}

// command prepares a run of the binary that can reach only this forge.
func command(t testing.TB, server *forgetest.Server, args ...string) *exec.Cmd {
	command := exec.Command(testtool.Chartmod(t), append(args, "--forge", string(server.Kind), "--url", server.URL)...)
	token := server.Kind.TokenVariables()[0] + "=" + server.Token + "\n"
	command.Env = append(forge.WithoutTokens(os.Environ()), token, "TMPDIR="+t.TempDir())
	command.Stdout, command.Stderr = new(strings.Builder), new(strings.Builder)
	return command
}

// finish runs a command, expects its exit code, and returns its two streams.
func finish(t testing.TB, command *exec.Cmd, code int) (stdout, stderr string) {
	t.Helper()
	err := command.Run()
	stdout, stderr = fmt.Sprint(command.Stdout), fmt.Sprint(command.Stderr)
	if command.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v, want exit code %d\n%s%s", command, err, code, stdout, stderr)
	}
	return stdout, stderr
}

func results(t testing.TB, stdout string) []Entry {
	t.Helper()
	var summary struct {
		FormatVersion int
		Results       []Entry
	}
	if err := json.Unmarshal([]byte(stdout), &summary); err != nil || summary.FormatVersion != 1 {
		t.Fatalf("%v in %s", err, stdout)
	}
	return summary.Results
}

// chartmod runs the binary on the bench's repository, and expects these outcomes.
func (b *bench) chartmod(args []string, want ...Outcome) []Entry {
	b.t.Helper()
	b.Requests()
	stdout, _ := finish(b.t, command(b.t, b.Server, append(args, b.repo, "--format=json")...), 0)
	return b.expect(results(b.t, stdout), want)
}

// fixed returns the tree that `chartmod fix` makes of the default branch.
func fixed(t *testing.T, person forgetest.Checkout, args ...string) string {
	t.Helper()
	fix := exec.Command(testtool.Chartmod(t), append([]string{"fix"}, args...)...)
	fix.Dir = person.Dir
	if out, err := fix.CombinedOutput(); fix.ProcessState.ExitCode() > 1 {
		t.Fatalf("%v: %s", err, out)
	}
	defer person.Git("reset", "--hard")
	person.Git("add", "--all")
	return person.Git("write-tree")
}

func TestCommandCommitsWhatFixWrites(t *testing.T) {
	on(t, []forge.Kind{forge.Gitea}, func(t *testing.T, b *bench) {
		content := faultyChart("charts/web")
		maps.Copy(content, faultyChart("charts/vendored"))
		content[".chartmod.yaml"] = "version: 1\nexclude: [charts/vendored]\nbump: patch\npr: {signoff: true}\n"
		person := b.seed(content)
		args := []string{"pr", "--field=priorityClassName"}

		entry := b.chartmod(append(args, "--dry-run"), Opened)[0]
		equal(t, "writes of a dry run", len(b.Requests().Writes()), 0)
		contains(t, entry.Diff, "+++ b/charts/web/templates/deployment.yaml", ".Values.priorityClassName", "+version: 1.0.1")
		contains(t, entry.Body, "No manifest that renders now changes", "Manifests change only for those")

		b.chartmod(args, Opened)
		equal(t, "body", b.pulls(forge.Open).Body, entry.Body)
		person.Git("fetch", "--quiet")
		equal(t, "last commit", person.Git("rev-parse", "origin/chartmod/fix^{tree}"), fixed(t, person, args[1]))
		equal(t, "first commit", person.Git("rev-parse", "origin/chartmod/fix~^{tree}"),
			fixed(t, person, args[1], "--mechanical-only"))
		equal(t, "sign-offs", strings.Count(person.Git("log", "origin/chartmod/fix"), "Signed-off-by: bot <"), 2)
		b.chartmod(args, Unchanged)
		equal(t, "writes of a second run", len(b.Requests().Writes()), 0)
		b.chartmod([]string{"pr", "status"}, Open)

		// A release changes the diff, but not what it mends.
		b.close(b.pulls(forge.Open))
		person.Push(files{"charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 2.0.0\n"})
		b.chartmod(args, Declined)
	})
}

// Helm itself says what each commit does, so that either may be the last one merged.
func TestEachCommitStandsOnItsOwn(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(faultyChart("web"))
		b.chartmod([]string{"pr", "--write-interval=1ms", "--field=priorityClassName"}, Opened)
		person.Switch(DefaultBranch)
		// pod returns the pod template of a commit, as JSON.
		pod := func(commit, values string) string {
			person.Git("checkout", "--quiet", commit)
			var deployment struct {
				Spec struct{ Template json.RawMessage }
			}
			rendered := testtool.Run(t, person.Dir, "helm", "template", "a", "web", "--set="+values)
			if err := yaml.Unmarshal([]byte(rendered), &deployment); err != nil {
				t.Fatal(err)
			}
			return string(deployment.Spec.Template)
		}
		const mechanical, behavioural, tolerate = DefaultBranch + "~", DefaultBranch, "tolerations[0].key=b"
		for commit, label := range map[string]string{
			mechanical:  "web (nindent): mechanical changes",
			behavioural: "web (scheduling): changes of behaviour",
		} {
			contains(t, person.Git("log", "-1", "--format=%s", commit), label)
			equal(t, commit+" with its defaults", pod(commit, ""), pod("main", ""))
			contains(t, pod(commit, "podLabels.team=c,podLabels.tier=d"), `"labels":{"app":"a","team":"c","tier":"d"}`)
		}
		equal(t, "the first commit, for those who set the ignored key", pod(mechanical, tolerate), pod("main", tolerate))
		contains(t, pod(behavioural, tolerate+",priorityClassName=high"),
			`"tolerations":[{"key":"b"}]`, `"priorityClassName":"high"`)
		equal(t, "version", person.Git("diff", "main", DefaultBranch, "--", "web/Chart.yaml"), "")
		equal(t, "sign-offs", person.Git("log", "--format=%(trailers:key=Signed-off-by)", DefaultBranch), "")
	})
}

func TestCommandReadsNoChartOfThisMachine(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		private := testtool.Tree(t, files{
			"Chart.yaml": "apiVersion: v2\nname: private\nversion: 1.0.0\n", "values.yaml": "password: hunter2\n",
		})
		content := faultyChart("web")
		content["spy/templates/a.yaml"] = "{{ include .Values.private.password . }}\n"
		dependOn := func(dir string) files {
			content["spy/Chart.yaml"] = "\ufeffapiVersion: v2\nname: spy\nversion: 1.0.0\ndependencies:\n" +
				"- {name: private, version: 1.0.0, repository: 'file://" + dir + "'}\n"
			return content
		}
		person := b.seed(dependOn(strings.Repeat("../", 40) + private))
		stdout, _ := finish(t, command(t, b.Server, "pr", b.repo, "--dry-run"), 1)
		contains(t, stdout, "  spy/Chart.yaml: a file:// dependency leads to a chart outside the repository")
		equal(t, "has the password", strings.Contains(stdout, "hunter2"), false)

		for _, dir := range []string{"../../no-such-neighbour", "../web"} {
			person.Push(dependOn(dir))
			b.chartmod([]string{"pr", "--dry-run"}, Opened)
		}
	})
}

func TestCommandSurvivesAKill(t *testing.T) {
	on(t, []forge.Kind{forge.Gitea}, func(t *testing.T, b *bench) {
		person := b.seed(faultyChart("web"))
		arrived := make(chan struct{})
		b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			if !forgetest.Opens(r) {
				forge.ServeHTTP(w, r)
				return
			}
			arrived <- struct{}{}
			<-arrived
		})
		first := command(t, b.Server, "pr", b.repo)
		if err := first.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- first.Wait() }()
		select {
		case <-arrived:
			_ = first.Process.Kill()
			<-ended
			close(arrived)
		case err := <-ended:
			t.Fatalf("the run ended by itself: %v\n%s", err, first.Stdout)
		}
		b.Intercept(nil)
		contains(t, person.Git("ls-remote", "origin"), DefaultBranch)
		b.pulls()

		b.chartmod([]string{"pr"}, Opened)
		b.Merge(t, b.repo, b.pulls(forge.Open).Number)
		b.chartmod([]string{"pr"}, Clean)
	})
}

func TestCommandPerChartWithAfter(t *testing.T) {
	on(t, []forge.Kind{forge.GitLab}, func(t *testing.T, b *bench) {
		content := faultyChart("charts/web")
		maps.Copy(content, faultyChart("charts/db"))
		person := b.seed(content)
		after := `echo "$CHARTMOD_CHARTS[$GITLAB_TOKEN]" >index`
		entries := b.chartmod([]string{"pr", "--per-chart", "--write-interval=1ms", "--after", after}, Opened, Opened)
		person.Git("fetch", "--quiet")
		for _, entry := range entries {
			equal(t, "index", person.Git("show", "origin/"+entry.Branch+":index"), entry.Chart+"[]")
			equal(t, "charts", person.Git("rev-parse", "origin/"+entry.Branch+"~^{tree}"), fixed(t, person, entry.Chart))
		}
	})
}

// Gitea itself is the judge of what is a mention, a reference or a tag.
func TestChartCannotMentionOrClose(t *testing.T) {
	on(t, []forge.Kind{forge.Gitea}, func(t *testing.T, b *bench) {
		const attack = "@person closes #1 <img src=x>"
		content := faultyChart("a `" + attack)
		content["a `"+attack+"/Chart.yaml"] = "apiVersion: v2\nname: '" + attack + "'\nversion: 1.0.0\n"
		content["a `"+attack+"/templates/deployment.yaml"] += "# ``` " + attack + "\n"
		content["broken/Chart.yaml"] = "apiVersion: v2\nname: broken\nversion: 1.0.0\n"
		content["broken/templates/a.yaml"] = "{{ nothing \"` " + attack + " \" }}\n"
		content["pull_request_template.md"] = attack + "\n"
		person := b.seed(content)
		gitea := b.Site.(*forgetest.Gitea)
		issue := gitea.Issue(t, b.repo)
		b.chartmod([]string{"pr", "--title", "Fix {{.Charts}}"}, Opened)
		body := b.pulls(forge.Open).Body
		b.Merge(t, b.repo, issue+1)
		person.Switch("main")
		if log := person.Git("log", "--format=%B", "HEAD^2"); strings.ContainsAny(log, "@#<") {
			t.Errorf("the commits say:\n%s", log)
		}
		equal(t, "what the issue saw", gitea.Events(t, b.repo, issue), 0)
		live := regexp.MustCompile(`<img|href="[^"]*/person"|href="[^"]*/issues/1"`)
		equal(t, "live parts of the attack itself", len(live.FindAllString(gitea.Render(t, b.repo, attack), -1)) >= 3, true)
		if page := gitea.Render(t, b.repo, body); live.MatchString(page) {
			t.Errorf("the body renders as:\n%s", page)
		}
	})
}

func TestCommandReportsAFailureAndGoesOn(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		content := faultyChart("web")
		b.seed(content)
		content[".chartmod.yaml"] = "version: 1\nexclud: []\n"
		b.Seed(t, b.org+"/bad-config", "main", content)
		run := command(t, b.Server, "pr", "--repos=-", "--write-interval=1ms")
		run.Stdin = strings.NewReader(b.org + "/bad-config\n" + b.repo + "\n")
		run.Dir, run.Env = t.TempDir(), append(run.Env, "TMPDIR=link")
		if err := os.Symlink(t.TempDir(), filepath.Join(run.Dir, "link")); err != nil {
			t.Fatal(err)
		}
		stdout, stderr := finish(t, run, 1)
		contains(t, stdout, "/bad-config  failed", "  .chartmod.yaml:2: ", "1 failed, 1 opened\n")
		contains(t, stderr, b.repo+": opened\n")
		left, err := os.ReadDir(filepath.Join(run.Dir, "link"))
		equal(t, "clones left behind", fmt.Sprint(left, err), "[] <nil>")
	})
}

func TestCommandRefusesBadUsageBeforeAnyRequest(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		for args, want := range map[string]string{
			"pr":                          "no repositories",
			"pr status charts":            "want OWNER/NAME",
			"pr a/b --shard=":             "want I/N",
			"pr a/b --branch=a..b":        "--branch",
			"pr a/b --title={{.Chart}}":   "the fields are",
			"pr a/b --limit=-1":           "--limit",
			"pr a/b --only=nindnet":       "--only",
			"pr a/b --format=sarif":       "format",
			"pr a/b --repos=missing.txt":  "missing.txt",
			"pr a/b --values=missing.yml": "missing.yml",
			"pr a/b --values=.":           "no regular file",
			"pr a/b --intro=missing.md":   "--intro",
			"pr a/b --run=true":           "a --branch of its own",
			"pr a/b --run= --branch=b":    "needs a command",
			"pr a/b --run-timeout=1s":     "needs --run",
			"pr close":                    "no repositories",

			"pr a/b --run=true --branch=b --bump=patch": "--bump would do nothing",
		} {
			_, stderr := finish(t, command(t, b.Server, strings.Fields(args)...), 2)
			contains(t, stderr, want)
		}
		run := command(t, b.Server, "pr", "a/b")
		run.Env = append(forge.WithoutTokens(run.Env), "GITLAB_TOKEN=for-another-forge")
		_, stderr := finish(t, run, 2)
		contains(t, stderr, "set GITHUB_TOKEN or GH_TOKEN")
		equal(t, "requests", len(b.Requests()), 0)
	})
}
