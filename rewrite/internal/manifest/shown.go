package manifest

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"chartmod/rewrite/change"
)

// Of a long value, a report shows so many bytes around the first that differs.
const (
	shownBefore = 40
	shownInAll  = 200
)

// Shown returns the difference for a report. Hide, unless nil, takes the user's strings out.
func (d Difference) Shown(hide *strings.Replacer) change.Difference {
	out := change.Difference{Object: d.Either().String(), Field: d.Field.String()}
	out.Before, out.After = Encode(d.Before), Encode(d.After)
	switch path := d.Field.Path(); {
	case len(path) == 0 && d.Old == nil:
		out.After = "{…}"
	case len(path) == 0:
		out.Before = "{…}"
	case d.Either().Kind() == "Secret" && (path[0] == "data" || path[0] == "stringData"):
		if d.Before != nil {
			out.Before = `"(hidden)"`
		}
		if d.After != nil {
			out.After = `"(hidden)"`
		}
	case hide != nil:
		out.Before, out.After = hide.Replace(out.Before), hide.Replace(out.After)
	}
	start, _ := Margins(out.Before, out.After)
	out.Before, out.After = Excerpt(out.Before, start), Excerpt(out.After, start)
	return out
}

// Encode writes a value as JSON, and nil as nothing.
func Encode(value any) string {
	if value == nil {
		return ""
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is decoded YAML.
	return strings.TrimSuffix(out.String(), "\n")
}

// Margins returns how many bytes two texts share at their start and at their end.
func Margins(a, b string) (start, end int) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// Excerpt cuts a long text to the part around an offset.
func Excerpt(text string, from int) string {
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
