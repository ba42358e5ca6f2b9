package rename

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/outline"
)

var conditionLine = regexp.MustCompile(`(?m)^([ \t-]*condition: *["']?)([\w.,-]+)(["']?[ \t]*(?:#.*)?\r?)$`)

// condition returns a dependency's condition with the new key after the old: Helm takes the first that is set.
func (m *mover) condition(text string) string {
	var paths []string
	for name := range strings.SplitSeq(text, ",") {
		old := change.ParsePath(strings.TrimSpace(name))
		if !m.Strict || !old.Within(m.Old) {
			paths = append(paths, name)
		}
		if now := m.Path(old).String(); old.Within(m.Old) && !slices.Contains(strings.Split(text, ","), now) {
			paths = append(paths, now)
		}
	}
	return strings.Join(paths, ",")
}

// moveConditions rewrites the conditions of dependencies, and refuses a value that one imports.
func (m *mover) moveConditions() {
	name := chart.MetadataFile
	if m.text("requirements.yaml") != "" {
		name = "requirements.yaml"
	}
	text := m.text(name)
	at := func(word string) outline.Place {
		return outline.Place{File: name, Offset: max(strings.Index(text, word), 0)}
	}
	written := map[string]int{}
	m.write(name, conditionLine.ReplaceAllStringFunc(text, func(line string) string {
		parts := conditionLine.FindStringSubmatch(line)
		written[parts[2]]++
		return parts[1] + m.condition(parts[2]) + parts[3]
	}))
	for _, w := range m.Wirings() {
		if written[w.Condition]--; written[w.Condition] < 0 && m.condition(w.Condition) != w.Condition {
			m.refuse(at(w.Condition), "Write the condition on a line of its own, without spaces, and try again.",
				"the condition of the dependency %s cannot be rewritten", w.Section)
		}
		for _, key := range []change.Path{m.Old, m.New} {
			overlaps := func(p change.Path) bool { return len(p) > 0 && (p.Within(key) || key.Within(p)) }
			if slices.ContainsFunc(w.Imports, overlaps) {
				m.refuse(at("import-values"), byHand, "%s takes values that are imported from the dependency %s", key, w.Section)
			}
		}
	}
	if lock := strings.TrimSuffix(name, "yaml") + "lock"; m.Texts[name] != "" && m.text(lock) != "" {
		m.warn(change.StaleFile, lock, "Its digest covers the conditions in %s. Run helm dependency update.", name)
	}
}
