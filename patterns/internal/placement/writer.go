package placement

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Writer writes the lines that read one value into one field of a pod.
type Writer struct {
	Field          string
	Path, Fallback change.Path
	Operand        string // the value, as it is written here
	Margin         string // of the tags around the key

	names     bool // the value is a list of names
	mayBeText bool // the chart takes it as a string of YAML too
	expands   bool // and hands it to tpl
	column    int  // of the key, in the file
	fallback  string
	scope     outline.Scope
	model     model
	loop      loop
	ref       outline.Ref
}

// A Place is where in a pod's spec a writer writes.
type Place struct {
	Shift int // how much of the output's indentation the callers add
	Scope outline.Scope
}

// Writer returns a writer for a place in a pod's spec. It fails where no way is known to get at the value from there.
func (p *Planner) Writer(pod *rewrite.Pod, at Place, field string, path, fallback change.Path) (*Writer, bool) {
	w := &Writer{Field: field, Path: path, scope: at.Scope, column: pod.Site.Column - at.Shift}
	w.names, w.mayBeText = p.pass.NamesOnly(path), p.pass.MayBeText(path)
	w.expands = slices.ContainsFunc(p.pass.PrintsOf(path), func(s *outline.Site) bool { return s.Print.Uses("tpl") })
	w.model, _ = p.modelFor(pod, path)
	w.loop, _ = p.loopFor(path, field)
	w.Margin = w.marginAt(w.column)
	// A helper with several callers gets each one's own section.
	near := slices.ContainsFunc(p.byPlace[pod.Site.Place()], func(other *rewrite.Pod) bool {
		return other != pod && !p.Key(other, field).Equal(path)
	})
	var ok bool
	w.ref, ok = at.Scope.Ref(path, near || len(listedSections(pod, path)) > 0)
	w.Operand = w.ref.Operand(p.optionalSections(pod, path))
	if ref, reachable := at.Scope.Ref(fallback, false); fallback != nil && reachable {
		w.Fallback, w.fallback = fallback, ref.Operand(p.optionalSections(pod, fallback))
	}
	return w, ok
}

// listedSections returns the sections for each of which a template writes a pod, if a value is a key of the first:
//
//	{{- range list .Values.web .Values.worker }}
func listedSections(pod *rewrite.Pod, path change.Path) []change.Path {
	for _, g := range pod.Site.Guards.All() {
		if g.Branch.Kind == tmpl.Range && g.Expr.Is("list", "tuple") {
			if sections := pathsOf(g.Expr); len(path) > 1 && len(sections) > 0 && sections[0].Equal(path.Parent()) {
				return sections
			}
		}
	}
	return nil
}

// marginAt returns the indentation that the chart gives to the tags around a key at a column.
func (w *Writer) marginAt(column int) string {
	g := w.model.guard
	if g == nil {
		return splice.Spaces(column)
	}
	margin, keyColumn := len(g.File.Margin(g.Branch.Tag.Start)), w.model.key.Column-w.model.key.Shift
	if margin == 0 && keyColumn > 0 {
		return ""
	}
	return splice.Spaces(column + margin - keyColumn)
}

// Part returns a writer for a key inside the field, which stands at a column and is read with an operand.
func (w *Writer) Part(key, operand string, column int) *Writer {
	part := *w
	part.Field, part.Operand, part.fallback, part.column = key, operand, "", column
	part.Margin = w.marginAt(column)
	return &part
}

// Without returns a writer for the value less some of its entries.
func (w *Writer) Without(entries ...string) *Writer {
	if len(entries) == 0 {
		return w
	}
	words := []string{"omit (" + w.Condition() + " | default dict)"}
	for _, entry := range entries {
		words = append(words, strconv.Quote(entry))
	}
	return w.Part(w.Field, strings.Join(words, " "), w.column)
}

// Tag returns a line with one control tag.
func (w *Writer) Tag(text string) string { return w.Margin + "{{- " + text + " }}" }

// Condition returns what is true where the field gets a value.
func (w *Writer) Condition() string {
	if w.fallback != "" {
		return w.Operand + " | default " + w.fallback
	}
	return w.Operand
}

// Block returns the key and its value, under a condition that the value is set.
func (w *Writer) Block() string {
	if w.prefersWith() {
		if lines, ok := w.key(".", true); ok {
			return w.Tag("with "+w.Condition()) + "\n" + lines + "\n" + w.Tag("end")
		}
	}
	return w.Tag("if "+w.Condition()) + "\n" + w.Key() + "\n" + w.Tag("end")
}

// prefersWith reports whether nothing speaks for `if`: the model's own is there only for the sake of its `else`.
func (w *Writer) prefersWith() bool {
	g := w.model.guard
	if g == nil || g.Branch.Kind == tmpl.With || w.fallback != "" {
		return true
	}
	p := w.model.action.Print
	return len(g.Branch.Of.Branches) > 1 && len(p.Through) == 2 && p.Calls("toYaml")
}

// Key returns the key and its value, without a condition.
func (w *Writer) Key() string {
	lines, _ := w.key(splice.Argument(w.Condition()), false)
	return lines
}

func (w *Writer) key(operand string, inWith bool) (string, bool) {
	key := splice.Spaces(w.column) + w.Field + ":"
	if field := kube.PodSpec().Field(w.Field); field.Known() && !field.Shape().Collection() {
		return key + " {{ " + operand + " | quote }}", true
	}
	if lines, ok := w.ranged(operand, w.column+2); ok {
		return key + "\n" + lines, true
	}
	step, m := 2, w.model
	if m.action != nil {
		// Another step than the usual one is copied where it is no slip: the model's own key is as deep in its parent.
		own := m.action.Column - m.key.Column
		if own > 0 && own <= 4 && (isScheduling(m.key.Key) || own == m.key.Column-m.key.Parent.Column) {
			step = own
		}
	}
	action, ok := w.action(operand, inWith, w.column+step)
	if m.action != nil && !m.action.File.StartsLine(m.action.Offset) {
		return key + " " + strings.TrimLeft(action, " "), ok
	}
	return key + "\n" + action, ok
}

// ranged returns a loop over the value at a column, if the chart reads the value in one.
func (w *Writer) ranged(operand string, column int) (string, bool) {
	head, line := operand, "- name: {{ . }}"
	if w.loop.entry != "" {
		head, line = w.loop.variables+" := "+operand, w.loop.entry
	} else if !w.names {
		return "", false
	}
	margin := splice.Spaces(column)
	return margin + "{{- range " + head + " }}\n" + margin + line + "\n" + margin + "{{- end }}", true
}

// Entries returns the value's entries or items at a column, to stand beside others.
func (w *Writer) Entries(column int) string {
	if lines, ok := w.ranged(w.Condition(), column); ok {
		return lines
	}
	if action, ok := w.action(".", true, column); ok {
		margin := action[:len(action)-len(strings.TrimLeft(action, " "))]
		if margin == "" {
			margin = w.Margin
		}
		return margin + "{{- with " + w.Condition() + " }}\n" + action + "\n" + margin + "{{- end }}"
	}
	action, _ := w.action(splice.Argument(w.Condition()), false, column)
	return w.Tag("if "+w.Condition()) + "\n" + action + "\n" + w.Tag("end")
}

// action returns the line that prints the value at a column.
// In a `with`, it fails where the model needs a context that is out of reach.
func (w *Writer) action(operand string, inWith bool, column int) (string, bool) {
	dump, model := "toYaml "+operand, w.model.action
	if w.mayBeText {
		dump = fmt.Sprintf(`ternary %[1]s (toYaml %[1]s) (kindIs "string" %[1]s)`, operand)
	}
	if root, ok := w.scope.Root(); ok && w.expands {
		if top, isKept := w.scope.FromTop(root); isKept {
			dump = "tpl (" + dump + ") " + top.Operand(0)
		}
	}
	plain := splice.Spaces(column) + "{{- " + dump + " | nindent " + strconv.Itoa(column) + " }}"
	if model == nil || w.mayBeText && !model.Print.Uses("kindIs", "typeIs") || w.expands && !model.Print.Uses("tpl") {
		return plain, true
	}
	pipeline, ok := splice.Recast(model, model.Node.Tag.Inner, operand, w.root(inWith), splice.Width(model, column))
	margin := len(model.File.Margin(model.Offset))
	isBelowKey := margin > w.model.key.Column-w.model.key.Shift || margin == model.Print.Indent.Width
	switch {
	case !ok:
		return plain, !inWith || model.Print.Only("toYaml", "indent", "nindent")
	case !model.Print.Breaks():
		return "{{ " + pipeline + " }}", true
	case isBelowKey, !model.File.StartsLine(model.Offset):
		return splice.Spaces(column) + "{{- " + pipeline + " }}", true
	case margin == 0:
		return "{{- " + pipeline + " }}", true
	default:
		return splice.Spaces(w.column) + "{{- " + pipeline + " }}", true
	}
}

// root returns how the top context is written in the action, or "" where it is out of reach.
func (w *Writer) root(inWith bool) string {
	ref, ok := w.scope.Root()
	if !ok {
		return ""
	}
	model := w.model.action
	if top, kept := w.scope.FromTop(ref); kept && (inWith || strings.Contains(model.File.Source(model.Node.Span), "$")) {
		return top.Operand(0)
	}
	if inWith {
		return ""
	}
	return ref.Operand(0)
}
