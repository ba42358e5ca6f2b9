package fleet

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chartmod/cmd/internal/forge"
)

// These tests run the built binary, and so the real verify.

func soundChart(dir string) files {
	return files{
		dir + "/Chart.yaml":  "apiVersion: v2\nname: " + filepath.Base(dir) + "\nversion: 1.0.0\n",
		dir + "/values.yaml": "registry: old.example\n",
		dir + "/templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config\n" +
			"data:\n  image: {{ .Values.registry }}/app\n",
	}
}

func merged(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

const (
	campaignBranch = "new-registry"
	moveRegistry   = `sed -i.old s/old.example/new.example/ */values.yaml && rm */*.old`
	breakTemplate  = `echo '{{ .Values.no.such }}' >>web/templates/config.yaml`
)

func running(script string, flags ...string) []string {
	return append([]string{"pr", "--branch", campaignBranch, "--write-interval=1ms", "--run", script}, flags...)
}

func (b *bench) wroteNothing() {
	b.t.Helper()
	if writes := b.Requests().Writes(); len(writes) > 0 {
		b.t.Errorf("the run wrote: %q", writes)
	}
}

// fails runs the binary on the bench's repository, which must fail without a write, and returns why.
func (b *bench) fails(args []string) string {
	b.t.Helper()
	b.Requests()
	stdout, _ := finish(b.t, command(b.t, b.Server, append(args, b.repo, "--format=json")...), 1)
	b.wroteNothing()
	return b.expect(results(b.t, stdout), []Outcome{Failed})[0].Reason
}

func TestScriptCampaignFromStartToEnd(t *testing.T) {
	on(t, []forge.Kind{forge.Gitea}, func(t *testing.T, b *bench) {
		person := b.seed(merged(soundChart("web"), soundChart("db")))
		contains(t, b.fails(running(breakTemplate)), "the change breaks a render: web/", "nil pointer")
		b.pulls()

		intro := write(t, filepath.Join(t.TempDir(), "why.md"), "\ufeff# Use the new registry\r\n\r\nAsk @person.\r\n")
		args := running(moveRegistry, "--intro", intro)
		contains(t, b.chartmod(append(args, "--dry-run"), Opened)[0].Diff, "+registry: new.example")
		b.wroteNothing()

		b.chartmod(args, Opened)
		pull := b.pulls(forge.Open)
		equal(t, "title", pull.Title, "Use the new registry")
		contains(t, pull.Body, "-->\n\n# Use the new registry\n\nAsk @person.\n\nA command changed 2 files.",
			"lists below what changes for their users", "new.example/app")
		equal(t, "the body names a temporary folder", strings.Contains(pull.Body, "chartmod-pr-"), false)
		person.Git("fetch", "--quiet")
		equal(t, "changed files", person.Git("diff", "--name-only", "HEAD", "origin/"+campaignBranch),
			"db/values.yaml\nweb/values.yaml")
		b.chartmod(args, Unchanged)
		b.wroteNothing()

		end := []string{"pr", "close", "--branch", campaignBranch}
		b.chartmod(append(end, "--dry-run"), Closed)
		b.wroteNothing()
		b.chartmod(end, Closed)
		b.pulls(forge.Closed)
		equal(t, "branch", person.Git("ls-remote", "origin", "refs/heads/"+campaignBranch), "")
		b.chartmod(end, None)
		b.wroteNothing()

		person.Push(files{"web/values.yaml": "# The line moves.\nregistry: old.example\n"})
		b.chartmod(args, Declined)
		b.wroteNothing()
		b.chartmod(running(strings.Replace(moveRegistry, "new.", "newer.", 1)), Opened)
		equal(t, "title without an intro", b.pulls(forge.Closed, forge.Open).Title, campaignBranch)
	})
}

func TestScriptThatFailsOrBreaksOpensNothing(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(merged(soundChart("web"), files{".chartmod.yaml": "version: 1\nskip: [render-fails]\n"}))
		for script, want := range map[string]string{
			moveRegistry + "; echo no luck >&2; exit 3":      "--run: exit status 3, after it printed: no luck",
			`echo '{{ if' >>web/templates/config.yaml`:       "the change breaks a render: web/",
			`echo ' a: b: c' >>web/templates/config.yaml`:    "the change breaks a render: web/",
			`echo 'a: [' >>web/values.yaml`:                  "the change breaks a render: web/values.yaml",
			`echo '{{ fail "no" }}' >web/templates/new.yaml`: "the change breaks a render: web/",
		} {
			contains(t, b.fails(running(script)), want)
		}
		contains(t, b.fails(running("sleep 600", "--run-timeout=10ms")), "its time limit of 10ms")
		b.chartmod(running("true"), Clean)
	})
}

func TestScriptIsUpdatedAndWithdrawnLikeAFix(t *testing.T) {
	on(t, []forge.Kind{forge.GitLab}, func(t *testing.T, b *bench) {
		broken := files{"old/Chart.yaml": "name: ["} // It was so before, and does not stand in the way.
		person := b.seed(merged(soundChart("web"), broken, files{"unused.txt": "", "tool.sh": "true\n"}))
		script := moveRegistry + `; echo "[$GITLAB_TOKEN]" $CHARTMOD_CHARTS >seen; rm unused.txt; chmod +x tool.sh` +
			`; git commit --quiet --all --message=Mine`
		b.chartmod(running(script), Opened)
		contains(t, b.pulls(forge.Open).Body, "In no chart that was compared: `seen`, `tool.sh`, `unused.txt`.")
		person.Git("fetch", "--quiet")
		equal(t, "what the script saw", person.Git("show", "origin/"+campaignBranch+":seen"), "[] old web")
		equal(t, "commits", person.Git("log", "--format=%s", "HEAD..origin/"+campaignBranch), campaignBranch)
		contains(t, person.Git("diff", "--summary", "HEAD", "origin/"+campaignBranch),
			"mode change 100644 => 100755 tool.sh", "delete mode 100644 unused.txt")

		b.chartmod(running(moveRegistry), Updated)
		b.fails(running(breakTemplate))
		person.Push(files{"web/values.yaml": "registry: new.example\n"})
		b.chartmod(running(moveRegistry), Closed)
	})
}

func TestScriptPerChartLeavesOutWhatIsDeprecatedOrExcluded(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		content := merged(soundChart("web"), soundChart("db"), soundChart("old"), soundChart("vendored"))
		content["old/Chart.yaml"] += "deprecated: true\n"
		content[".chartmod.yaml"] = "version: 1\nexclude: [vendored]\n"
		person := b.seed(content)
		script := moveRegistry + `; echo $CHARTMOD_CHARTS | tee index >db/charts.txt; ` + breakTemplate
		args := append(running(script, "--per-chart", "--after", "echo $CHARTMOD_CHARTS >after"), b.repo, "--format=json")
		stdout, _ := finish(t, command(t, b.Server, args...), 1)
		entries := b.expect(results(t, stdout), []Outcome{Opened, Failed})
		contains(t, strings.Join(entries[0].Warnings, "\n"),
			"without --include-deprecated: old", "excluded: the changes to vendored/values.yaml", "in no chart: index")
		equal(t, "title", b.pulls(forge.Open).Title, campaignBranch+" (db)")
		person.Switch(entries[0].Branch)
		equal(t, "changed files", person.Git("diff", "--name-only", "main", "HEAD~"), "db/charts.txt\ndb/values.yaml")
		equal(t, "the charts of --run and of --after", person.Git("show", "HEAD:db/charts.txt", "HEAD:after"), "db web\ndb")
	})
}

func TestScriptPerChartMustNotBreakADependent(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		content := merged(soundChart("web"), soundChart("db"))
		content["web/Chart.yaml"] += "dependencies: [{name: db, version: 1.0.0, repository: 'file://../db'}]\n"
		content["web/templates/config.yaml"] += `  db: {{ include "db.name" . }}` + "\n"
		content["db/templates/_name.tpl"] = `{{ define "db.name" }}db{{ end }}`
		b.seed(content)
		contains(t, b.fails(running("rm db/templates/_name.tpl", "--per-chart")), "breaks a render: web/")
	})
}

func TestScriptsNewChartMustRenderAndIsNotCalledCompared(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(soundChart("web"))
		adding := func(line string) string { return "cp -r web new; echo '" + line + "' >>new/templates/config.yaml" }
		for _, line := range []string{"{{ if", " a: b: c"} {
			contains(t, b.fails(running(adding(line))), "breaks a render: new/")
		}
		body := b.chartmod(running(adding(`  a: {{ required "set a" .Values.a }}`), "--dry-run"), Opened)[0].Body
		contains(t, body, "A command changed 3 files. In no chart that was compared: `new/Chart.yaml`")
	})
}

func TestScriptIsNotBlamedForATemplateThatWasBroken(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(merged(soundChart("web"), soundChart("db"), files{"db/templates/broken.yaml": "{{ if\n"}))
		body := b.chartmod(running(moveRegistry, "--dry-run"), Opened)[0].Body
		contains(t, body, "The base is broken, so nothing was compared")
	})
}

func TestScriptMayBeARename(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(merged(soundChart("web"), files{"migrate.sh": "exit 9\n"}))
		run := command(t, b.Server, append(running("./migrate.sh", "--dry-run"), b.repo)...)
		run.Dir = t.TempDir()
		_, stderr := finish(t, run, 2)
		contains(t, stderr, "./migrate.sh is not in the current folder")

		run = command(t, b.Server, append(running("./migrate.sh"), b.repo)...)
		run.Dir = t.TempDir()
		write(t, filepath.Join(run.Dir, "migrate.sh"), "#!/bin/sh\n"+run.Path+" rename registry image.registry\n")
		finish(t, run, 0)
		contains(t, b.pulls(forge.Open).Body, "found no change for their users")
	})
}

func TestDeprecatedChartIsLeftOutUnlessAskedFor(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		content := merged(faultyChart("web"), faultyChart("old [1]"))
		content["old [1]/Chart.yaml"] = "apiVersion: v2\nname: old\nversion: 1.0.0\ndeprecated: true\n"
		person := b.seed(content)
		entry := b.chartmod([]string{"pr", "--dry-run"}, Opened)[0]
		equal(t, "the deprecated chart changes", strings.Contains(entry.Diff, "old [1]"), false)
		contains(t, strings.Join(entry.Warnings, "\n"), "without --include-deprecated: old [1]")

		person.Git("rm", "-r", "web")
		person.Push(nil)
		contains(t, b.chartmod([]string{"pr"}, Skipped)[0].Reason, "only deprecated charts")
		b.chartmod([]string{"pr", "--include-deprecated", "--write-interval=1ms"}, Opened)
		contains(t, b.chartmod([]string{"pr"}, Closed)[0].Reason, "outside deprecated charts")
	})
}

func TestChangedLinesIgnorePlacesButNotRepeats(t *testing.T) {
	const header = "diff --git a/a b/a\n--- a/a\n+++ b/a\n"
	got := changedLines(header + "@@ -1 +1 @@\n same\n--- a\r\n+b\n" + header + "@@ -9 +9 @@\n+b\n\\ No newline\n")
	if want := []string{"--- a\n1", "+b\n1", "+b\n2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadIntro(t *testing.T) {
	for text, want := range map[string]string{
		" \r\n":                       "why.md is empty",
		"Why\n\xff":                   "why.md:2: this is not UTF-8",
		"Why\r<!-- chartmod:end -->":  "why.md:2: ",
		strings.Repeat("word ", 4000): "16 KB at most",
	} {
		if _, err := ReadIntro("why.md", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}
