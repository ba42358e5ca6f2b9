package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// changedTemplates returns the templates of either version that may render otherwise:
// their text, a helper that they name or a default that they read has changed.
func (v *verifier) changedTemplates() []string {
	defaults := changedPaths(v.old.Defaults.Values, v.now.Defaults.Values, nil)
	old, now := v.old.chart.Parts()[0].Files, v.now.chart.Parts()[0].Files
	everything := v.old.schemaText != v.now.schemaText || v.old.chart.Name != v.now.chart.Name
	var changed []string
	for _, name := range keysOf(v.old.templates, v.now.templates) {
		if outline.IsPartial(name) {
			continue
		}
		text := v.old.withHelpers(v.old.templates[name])
		readsChanged := slices.ContainsFunc(v.old.Outline.ReadsIn(name), func(read *outline.Read) bool {
			return slices.ContainsFunc(defaults, func(path change.Path) bool { return read.Path.Within(path) || path.Within(read.Path) })
		})
		if everything || readsChanged || text != v.now.withHelpers(v.now.templates[name]) || strings.Contains(text, ".Files") && !maps.Equal(old, now) {
			changed = append(changed, name)
		}
	}
	return changed
}

// withHelpers returns a text followed by the helpers that it names, and those that they name.
func (s *side) withHelpers(text string) string {
	texts, seen := []string{text}, map[string]bool{}
	for i := 0; i < len(texts); i++ {
		for quoted := range strings.FieldsFuncSeq(texts[i], func(r rune) bool { return r == '"' || r == '`' }) {
			if h := s.Outline.Helper(quoted); h != nil && !seen[quoted] {
				seen[quoted], texts = true, append(texts, h.File.Source(h.Node.Span))
			}
		}
	}
	return strings.Join(texts, "\x00")
}

// signature is the same for two reads that treat a value alike: by the same line and helpers, into the same fields.
func (s *side) signature(read *outline.Read) string {
	var out strings.Builder
	if node := read.Expr.Node; node != nil {
		out.WriteString(s.withHelpers(onLine(read.File, min(int(node.Position()), len(read.File.Text))).Source))
	}
	for _, site := range s.Outline.PrintsOf(read.Path) {
		if site.Doc == read.Doc && site.Guards == read.Guards {
			fmt.Fprint(&out, site.Path(), site.Column, site.Parent.Inline)
		}
	}
	return fmt.Sprint(read.Use, s.About(read.Path).SchemaTypes, out.String())
}
