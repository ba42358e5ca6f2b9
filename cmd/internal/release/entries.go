package release

import (
	"slices"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

// A kind of change has the same name in Artifact Hub and in Keep a Changelog.
type kind string

const (
	added   kind = "added"
	changed kind = "changed"
	fixed   kind = "fixed"
)

// An entry is one line of a list of changes. Only its code spans are markup.
type entry struct {
	kind kind
	text string
}

// describe says what a result changes, for the chart's users.
func describe(result change.Result) []entry {
	if len(result.Findings) == 1 && result.Findings[0].Move != nil {
		move := result.Findings[0].Move
		return []entry{{changed, "Renamed " + sentence.Code(move.Old.String()) + " to " + sentence.Code(move.New.String())}}
	}
	var newKeys, widened, mended, rewritten []string
	for _, key := range result.Keys {
		if key.Widened {
			widened = append(widened, key.Path.String())
		} else {
			newKeys = append(newKeys, key.Path.String())
		}
	}
	for _, finding := range result.Findings {
		if finding.Fixed && finding.ByRule {
			rewritten = append(rewritten, strings.TrimPrefix(finding.File, "templates/"))
		} else if finding.Fixed && (len(result.Keys) == 0 || !finding.AddsKeys) { // The others have an entry by their keys.
			mended = append(mended, strings.TrimPrefix(finding.File, "templates/"))
		}
	}
	var entries []entry
	if len(newKeys) > 0 {
		entries = append(entries, entry{added, "Added support for " + enumerate(newKeys)})
	}
	if len(widened) > 0 {
		sentence := "Changed " + enumerate(widened) + " to accept structured YAML as well as a string"
		entries = append(entries, entry{changed, sentence})
	}
	if len(rewritten) > 0 {
		entries = append(entries, entry{changed, "Changed the template code in " + enumerate(rewritten)})
	}
	if len(mended) > 0 {
		entries = append(entries, entry{fixed, "Fixed how values are rendered in " + enumerate(mended)})
	}
	return entries
}

// enumerate returns "`a`, `b` and `c`".
func enumerate(names []string) string {
	var spans []string
	for _, name := range names {
		if span := sentence.Code(name); !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	return sentence.List(spans, "and")
}
