package verify

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/sentence"
)

// Of a long value, a report shows so many bytes around the first that differs.
const (
	shownBefore = 40
	shownInAll  = 200
)

// shown returns the difference for a report. Hide, unless nil, takes the user's strings out.
func (d difference) shown(hide *strings.Replacer) change.Difference {
	out := change.Difference{Object: d.either().String(), Field: field(d.steps), Before: encode(d.before), After: encode(d.after)}
	switch path := pathOf(d.steps); {
	case len(path) == 0 && d.old == nil:
		out.After = "{…}"
	case len(path) == 0:
		out.Before = "{…}"
	case d.either().kind == "Secret" && (path[0] == "data" || path[0] == "stringData"):
		if d.before != nil {
			out.Before = `"(hidden)"`
		}
		if d.after != nil {
			out.After = `"(hidden)"`
		}
	case hide != nil:
		out.Before, out.After = hide.Replace(out.Before), hide.Replace(out.After)
	}
	start, _ := margins(out.Before, out.After)
	out.Before, out.After = excerpt(out.Before, start), excerpt(out.After, start)
	return out
}

func excerpt(text string, from int) string {
	if len(text) <= shownInAll/2 {
		return text
	}
	cut := func(at int) int {
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at++
		}
		return min(at, len(text))
	}
	if from > shownBefore {
		text = "…" + text[cut(from-shownBefore):]
	}
	if end := cut(shownInAll); end < len(text) {
		text = text[:end] + "…"
	}
	return text
}

// few lists words, and only counts those after the first few.
func few(words []string) string {
	const most = 4
	if len(words) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return sentence.List(words, "and")
}

func paths(all []change.Path) string {
	words := make([]string, len(all))
	for i, path := range all {
		words[i] = path.String()
	}
	return few(words)
}
