package fleet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
)

func TestShardsSplitTheSelection(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		var want, got []string
		for i := range 7 {
			want = append(want, fmt.Sprint("fleet/charts", i))
			b.Create(t, want[i], "main")
		}
		b.options.Selection = Selection{Owners: []string{"fleet"}, Names: want[:2]}
		for index := range uint64(3) {
			b.options.Shard = Shard{index, 3}
			entries := b.runIn(t.Context())
			if len(entries) == len(want) {
				t.Errorf("shard %d has them all", index)
			}
			for _, entry := range entries {
				got = append(got, entry.Repository)
			}
		}
		slices.Sort(got)
		equal(t, "repositories", fmt.Sprint(got), fmt.Sprint(want))
	})
}

func TestGiteaListsPastItsPageSize(t *testing.T) {
	on(t, []forge.Kind{forge.Gitea}, func(t *testing.T, b *bench) {
		for i := range 51 {
			b.Create(t, fmt.Sprint(b.org, "/charts", i), "main")
		}
		b.options.Selection = Selection{Owners: []string{b.org}}
		b.status(slices.Repeat([]Outcome{Skipped}, 51)...)
	})
}

func TestOwnerMayBeAUserOrHaveSubgroups(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		for _, user := range []string{forgetest.Person, forgetest.Bot} {
			b.Create(t, user+"/charts", "main")
			b.options.Selection = Selection{Owners: []string{user}}
			equal(t, "repository", b.idle(Skipped)[0].Repository, user+"/charts")
		}
		if b.Kind == forge.GitLab {
			b.use("group/subgroup/charts")
			b.seed(chart("web", "a: typo\n"))
			b.run(Opened)
			b.options.Selection = Selection{Owners: []string{"group"}}
			b.idle(Unchanged)
		}
	})
}

func TestLimitCountsNewPullRequests(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		for _, name := range []string{"/c", "/a", "/b"} {
			b.Seed(t, b.org+name, "main", chart("web", "a: typo\n"))
		}
		b.options = Options{Selection: Selection{Owners: []string{b.org}}, Limit: 2, DryRun: true}
		b.idle(Opened, Opened, Deferred)
		b.options.DryRun = false
		b.run(Opened, Opened, Deferred)
		b.run(Unchanged, Unchanged, Opened)
	})
}

// Shards of different releases must agree, so these values never change.
// They are the first 8 bytes of the name's SHA-256, modulo 1000.
func TestShardOfANameIsFixed(t *testing.T) {
	for name, index := range map[string]uint64{"acme/charts": 100, "ACME/Charts": 100, "acme/web": 422} {
		equal(t, name, Shard{index, 1000}.holds(name), true)
	}
}

func TestParseShard(t *testing.T) {
	for text, want := range map[string]Shard{
		"0/4": {0, 4}, "3/4": {3, 4}, "4/4": {0, 4}, "1/1": {0, 1},
		"5/4": {}, "0/0": {}, "-1/4": {}, "2": {}, "a/b": {}, "/4": {},
	} {
		got, err := ParseShard(text)
		equal(t, text, got, want)
		equal(t, text+" is refused", err != nil, want == Shard{})
	}
}

func TestReadNames(t *testing.T) {
	names, err := ReadNames("repos.txt", strings.NewReader("\ufeffacme/web  # the site\r\n# Ours\r\n\r\n  acme/team/db"))
	equal(t, "names", fmt.Sprint(names, err), "[acme/web acme/team/db] <nil>")
	names, err = ReadNames("repos.txt", strings.NewReader("acme/web # the site\racme/db\r"))
	equal(t, "names, with CR line ends", fmt.Sprint(names, err), "[acme/web acme/db] <nil>")
	for text, want := range map[string]string{
		"acme/web\nweb": `repos.txt:2: "web" is no repository: want OWNER/NAME`,
		"acme/../web":   `repos.txt:1: "acme/../web" is no repository: want OWNER/NAME`,
		"https://secret@forge.example/acme/db": "repos.txt:1: a repository is named OWNER/NAME, not by its address: " +
			"the forge's address goes in --url",
	} {
		_, err := ReadNames("repos.txt", strings.NewReader(text))
		equal(t, text, fmt.Sprint(err), want)
	}
}
