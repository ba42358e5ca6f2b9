package wording

import (
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

func TestDescribe(t *testing.T) {
	const given = "Rules for the oven manager pods. Replaces the default."
	for name, c := range map[string]struct{ entries, want string }{
		"no model": {"", "Rules for the oven manager pods"},
		"kin":      {"ovenManager.tolerations=Tolerations for the Oven Manager. More", "Affinity for the Oven Manager"},
		"kin in words": {
			"ovenManager.nodeSelector=Set the node labels for pod assignment", "Set the affinity for pod assignment",
		},
		"kin by its key": {"ovenManager.nodeSelector=nodeSelector to apply", "affinity to apply"},
		"kin with words of its own": {
			"ovenManager.tolerations=Tolerations for nodes with taints", "Rules for the oven manager pods",
		},
		"kin with an article": {"ovenManager.nodeSelector=Give a node selector", "Rules for the oven manager pods"},
		"namesake": {
			"server.affinity=Pod affinity for server pods\novenManager.image=Image of the Oven-Manager",
			"Pod affinity for Oven-Manager pods",
		},
		"namesake that starts with its noun": {"server.affinity=Server affinity", "Oven manager affinity"},
		"namesake with a link": {
			"api.affinity=Kubernetes pod [affinity settings](https://example.com/api).",
			"Kubernetes pod [affinity settings](https://example.com/api)",
		},
		"a heading over several keys":  {"affinity=Affinity and tolerations", "Rules for the oven manager pods"},
		"general namesake":             {"affinity=Affinity for pod assignment", "Affinity for pod assignment"},
		"namesake about another thing": {"db.affinity=Affinity for Postgres", "Rules for the oven manager pods"},
		"the noun alone":               {"ovenManager.port=Port of OvenManager", "Rules for the OvenManager pods"},
	} {
		var entries []Entry
		for line := range strings.Lines(c.entries) {
			path, text, _ := strings.Cut(strings.TrimSpace(line), "=")
			entries = append(entries, Entry{change.ParsePath(path), text})
		}
		key := change.Key{Path: change.ParsePath("ovenManager.affinity"), Description: given}
		got := New(entries).Describe([]change.Key{key})[0].Description
		if want := c.want + ". Replaces the default."; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestKeysOfOneSectionReadAlike(t *testing.T) {
	voice := New([]Entry{{change.Path{"affinity"}, "Affinity for pod assignment"}})
	got := voice.Describe([]change.Key{
		{Path: change.Path{"job", "tolerations"}, Description: "Tolerations for the job."},
		{Path: change.Path{"job", "affinity"}, Description: "Rules for the job."},
	})
	if got[0].Description != "Tolerations for pod assignment." || got[1].Description != "Affinity for pod assignment." {
		t.Errorf("got %+v", got)
	}
}
