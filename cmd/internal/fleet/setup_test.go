package fleet

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
	"chartmod/rewrite/change"
)

func TestMain(m *testing.M) {
	for _, entry := range forgetest.GitEnviron(forgetest.Bot) {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	defer forgetest.Stop()
	m.Run()
}

type files = map[string]string

// chart returns a chart whose one template, pod.yaml, has the given text.
func chart(dir, text string) files {
	return files{dir + "/Chart.yaml": "name: " + path.Base(dir) + "\n", dir + "/pod.yaml": text}
}

// wordFixer stands in for the rewrite: in each chart's pod.yaml, "typo" is a
// mechanical fault, "ignored" one of behaviour, and "broken" does not render.
func wordFixer(perChart bool) Fixer {
	return func(_ context.Context, dir string, _ []string) (fixes Fixes, err error) {
		var whole []change.File
		err = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Base(name) != "pod.yaml" {
				return err
			}
			fixes.Charts++
			before, err := fs.ReadFile(os.DirFS(dir), name)
			after := []byte(strings.NewReplacer("typo", "mended", "ignored", "obeyed").Replace(string(before)))
			switch file := (change.File{Name: name, Before: before, After: after}); {
			case err != nil || bytes.Contains(before, []byte("broken")):
				fixes.Broken = append(fixes.Broken, path.Dir(name))
			case bytes.Equal(before, after):
			case perChart:
				fixes.Changes = append(fixes.Changes, wordChange(path.Dir(name), file))
			default:
				whole = append(whole, file)
			}
			return nil
		})
		if len(whole) > 0 {
			fixes.Changes = []Change{wordChange("", whole...)}
		}
		return fixes, err
	}
}

func wordChange(chart string, changed ...change.File) Change {
	c := Change{Chart: chart, Scope: Scope{Patterns: []string{"words"}}, Files: changed}
	var mechanical []change.File
	for _, file := range changed {
		c.Names = append(c.Names, path.Base(path.Dir(file.Name)))
		for line := range strings.Lines(string(file.Before)) {
			if strings.Contains(line, "typo") || strings.Contains(line, "ignored") {
				c.Mends = append(c.Mends, file.Name+line)
			}
		}
		if bytes.Contains(file.Before, []byte("typo")) {
			after := bytes.ReplaceAll(file.Before, []byte("typo"), []byte("mended"))
			mechanical = append(mechanical, change.File{Name: file.Name, After: after})
		}
	}
	c.Report = func(limit int) string {
		text := fmt.Sprintf("Mends %d lines.\n%s", len(c.Mends), strings.Repeat("A line of the report.\n", len(c.Mends)))
		return text[:min(len(text), limit)]
	}
	c.Commits = func(context.Context) ([]Commit, error) {
		if len(mechanical) == 0 {
			return []Commit{{Scope: c.Scope, Behavioural: true, Files: changed}}, nil
		}
		return []Commit{{Scope: c.Scope, Files: mechanical}, {Scope: c.Scope, Behavioural: true, Files: changed}}, nil
	}
	return c
}

// A bench is one test's forge, with an organisation of its own.
type bench struct {
	*forgetest.Server
	t       *testing.T
	org     string
	repo    string // the one that seed makes, and that runs select by default
	options Options
	fix     Fixer // nil for the wordFixer
	slept   atomic.Int64
}

var organisations atomic.Int64

func newBench(t *testing.T, kind forge.Kind) *bench {
	if testing.Short() {
		t.Skip("it runs git dozens of times")
	}
	b := &bench{Server: forgetest.Start(t, kind), t: t, org: fmt.Sprint("org", organisations.Add(1))}
	b.use(b.org + "/charts")
	return b
}

func (b *bench) use(repo string) {
	b.repo, b.options.Selection = repo, Selection{Names: []string{repo}}
}

// on runs a test on each of some forges.
func on(t *testing.T, kinds []forge.Kind, test func(*testing.T, *bench)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, newBench(t, kind))
		})
	}
}

var (
	everyForge = []forge.Kind{forge.Gitea, forge.GitHub, forge.GitLab}
	standIns   = []forge.Kind{forge.GitHub, forge.GitLab}
	anyForge   = []forge.Kind{forge.GitHub} // for what no API has a part in
)

func (b *bench) seed(content files) forgetest.Checkout {
	b.t.Helper()
	return b.Seed(b.t, b.repo, "main", content)
}

// client only counts the time that it would sleep, except where a real Gitea is at work.
func (b *bench) client() *forge.Client {
	b.t.Helper()
	client, err := forge.New(forge.Config{Kind: b.Kind, URL: b.URL, Token: b.Token, WriteInterval: time.Nanosecond,
		Sleep: func(ctx context.Context, wait time.Duration) error {
			if b.slept.Add(int64(wait)); b.Kind == forge.Gitea {
				time.Sleep(wait)
			}
			return ctx.Err()
		}})
	if err != nil {
		b.t.Fatal(err)
	}
	return client
}

func (b *bench) runIn(ctx context.Context) []Entry {
	b.t.Helper()
	fix := b.fix
	if fix == nil {
		fix = wordFixer(b.options.PerChart)
	}
	b.Requests()
	entries, err := Run(ctx, b.client(), b.options, fix)
	if err != nil {
		b.t.Fatal(err)
	}
	return entries
}

func (b *bench) expect(entries []Entry, want []Outcome) []Entry {
	b.t.Helper()
	if !slices.EqualFunc(entries, want, func(entry Entry, outcome Outcome) bool { return entry.Outcome == outcome }) {
		b.t.Fatalf("want the outcomes %v, got %+v", want, entries)
	}
	return entries
}

// run runs, and expects these outcomes.
func (b *bench) run(want ...Outcome) []Entry {
	b.t.Helper()
	return b.expect(b.runIn(b.t.Context()), want)
}

// idle runs, and expects these outcomes and no write.
func (b *bench) idle(want ...Outcome) []Entry {
	b.t.Helper()
	entries := b.run(want...)
	if writes := b.Requests().Writes(); len(writes) > 0 {
		b.t.Fatalf("the run wrote: %q", writes)
	}
	return entries
}

func (b *bench) status(want ...Outcome) []Entry {
	b.t.Helper()
	entries, err := Status(b.t.Context(), b.client(), b.options)
	if err != nil {
		b.t.Fatal(err)
	}
	return b.expect(entries, want)
}

// pulls expects the repository's pull requests to be in these states, and returns the last.
func (b *bench) pulls(want ...forge.State) (last forgetest.Pull) {
	b.t.Helper()
	pulls := b.Pulls(b.t, b.repo)
	if !slices.EqualFunc(pulls, want, func(pull forgetest.Pull, state forge.State) bool { return pull.State == state }) {
		b.t.Fatalf("want pull requests that are %v, got %+v", want, pulls)
	}
	if len(pulls) > 0 {
		last = pulls[len(pulls)-1]
	}
	return last
}

func (b *bench) close(pull forgetest.Pull) {
	b.t.Helper()
	pull.State = forge.Closed
	b.Edit(b.t, b.repo, pull)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
