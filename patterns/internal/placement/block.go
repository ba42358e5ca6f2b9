package placement

import (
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

// A model is a key that prints one value, whose manner new keys copy.
type model struct {
	key, action *outline.Site
	guard       *outline.Guard // its own condition, or nil
}

func (p *Planner) allModels() []model {
	if p.models != nil {
		return p.models
	}
	p.models = []model{}
	for _, site := range p.pass.Sites {
		key, print := site.Parent, site.Print
		if print == nil || print.Indent == nil || site.Block != nil || key.KeyEnd == 0 || len(key.Children) != 1 || key.File != site.File || !splice.Editable(site) ||
			print.First(site.Shift) != site.Column || site.Column < key.Column || site.Guards != key.Guards || !key.File.StartsLine(key.Offset) ||
			!print.Only("toYaml", "indent", "nindent", "tpl", "include") {
			continue
		}
		m := model{key: key, action: site}
		if own := key.Guards.Beyond(key.Parent.Guards); len(own) > 0 {
			if g := own[len(own)-1]; g.Want && g.File == key.File && g.File.StartsLine(g.Branch.Tag.Start) && g.Branch.Kind != tmpl.Range {
				m.guard = g
			}
		}
		p.models = append(p.models, m)
	}
	return p.models
}

// modelFor returns the block that one for a value should look like, if the chart has any.
func (p *Planner) modelFor(pod *rewrite.Pod, path change.Path) (best model, found bool) {
	top, textOnly := 0, p.pass.TextOnly(path)
	for _, m := range p.allModels() {
		same, print := m.action.Print.Path().Equal(path), m.action.Print
		// An empty default is a collection, which a slot for text would not take.
		if !print.Dumps() && (!same || !textOnly) {
			continue
		}
		if print.Calls("tpl") && !same && !slices.Contains(kube.SchedulingFields(), m.key.Key) {
			continue // that value is a template for reasons of its own
		}
		score := 1
		for weight, holds := range []bool{
			m.key.File == pod.Site.File,
			m.guard != nil,
			m.key.Parent == pod.Spec,
			slices.Contains(kube.SchedulingFields(), m.key.Key),
			same && (!print.Dumps() || print.Uses("tpl")),
		} {
			if holds {
				score += 1 << weight
			}
		}
		if score > top {
			best, top = m, score
		}
	}
	for _, site := range p.pass.PrintsOf(path) {
		if textOnly && (top == 0 || best.action.Print.Dumps()) && site.Print.Indent != nil && splice.Editable(site) {
			best.key, best.action, best.guard, top = site.Parent, site, nil, 1
		}
	}
	return best, top > 0
}

// A Writer writes the lines that read one value into one field of a pod.
type Writer struct {
	Field          string
	Path, Fallback change.Path
	Operand        string // the value, as it is written here
	Margin         string // of the tags around the key

	names    bool // the value is a list of names
	column   int  // of the key, in the file
	fallback string
	scope    outline.Scope
	model    model
	ref      outline.Ref
}

// Writer returns a writer for a place in a pod's spec: where that site is. It
// fails where no way is known to get at the value from there.
func (p *Planner) Writer(pod *rewrite.Pod, at *outline.Site, scope outline.Scope, field string, path, fallback change.Path) (*Writer, bool) {
	w := &Writer{Field: field, Path: path, Fallback: fallback, scope: scope, names: p.pass.NamesOnly(path), column: pod.Site.Column - at.Shift}
	w.model, _ = p.modelFor(pod, path)
	w.Margin = splice.Spaces(w.column)
	if g := w.model.guard; g != nil {
		margin := len(g.File.Margin(g.Branch.Tag.Start))
		if w.Margin = splice.Spaces(w.column + margin - w.model.key.Column + w.model.key.Shift); margin == 0 && w.model.key.Column > w.model.key.Shift {
			w.Margin = ""
		}
	}
	// A helper with several callers gets each one's own section.
	near := slices.ContainsFunc(p.byPlace[pod.Site.Place()], func(other *rewrite.Pod) bool {
		return other != pod && !p.Key(other, field).Equal(path)
	})
	var ok bool
	w.ref, ok = scope.Ref(path, near)
	w.Operand = w.ref.Operand(p.absent(path))
	if ref, reachable := scope.Ref(fallback, false); fallback != nil && reachable {
		w.fallback = ref.Operand(p.absent(fallback))
	} else {
		w.Fallback = nil
	}
	return w, ok
}

// absent counts the sections above a value that the old values.yaml lacks.
func (p *Planner) absent(path change.Path) int {
	count := 0
	for section := path.Parent(); len(section) > 0 && !slices.Contains(section, change.Each) && change.TypeOf(p.pass.Default(section)) != change.Object; section = section.Parent() {
		count++
	}
	return count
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
	if g := w.model.guard; g == nil || g.Branch.Kind == tmpl.With || len(g.Branch.Of.Branches) > 1 && len(w.model.action.Print.Through) == 2 && w.model.action.Print.Calls("toYaml") || w.fallback != "" {
		if lines, ok := w.key(".", true); ok {
			return w.Tag("with "+w.Condition()) + "\n" + lines + "\n" + w.Tag("end")
		}
	}
	return w.Tag("if "+w.Condition()) + "\n" + w.Key() + "\n" + w.Tag("end")
}

// Key returns the key and its value, without a condition.
func (w *Writer) Key() string {
	lines, _ := w.key(splice.Argument(w.Condition()), false)
	return lines
}

func (w *Writer) key(operand string, inWith bool) (string, bool) {
	key := splice.Spaces(w.column) + w.Field + ":"
	if !kube.PodSpec().Field(w.Field).Shape().Collection() {
		return key + " {{ " + operand + " | quote }}", true
	}
	if margin := splice.Spaces(w.column + 2); w.names {
		return key + "\n" + margin + "{{- range " + operand + " }}\n" + margin + "- name: {{ . }}\n" + margin + "{{- end }}", true
	}
	step := 2
	if m := w.model; m.action != nil && m.action.Column > m.key.Column && m.action.Column <= m.key.Column+4 {
		step = m.action.Column - m.key.Column
	}
	action, ok := w.action(operand, inWith, w.column+step)
	if m := w.model; m.action != nil && !m.action.File.StartsLine(m.action.Offset) {
		return key + " " + strings.TrimLeft(action, " "), ok
	}
	return key + "\n" + action, ok
}

// Entries returns the value's entries or items at a column, to stand beside others.
func (w *Writer) Entries(column int) string {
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

// action returns the line that prints the value at a column. In a `with`, it fails where the model needs a context that is out of reach.
func (w *Writer) action(operand string, inWith bool, column int) (string, bool) {
	plain := splice.Spaces(column) + "{{- toYaml " + operand + " | nindent " + strconv.Itoa(column) + " }}"
	model := w.model.action
	if model == nil {
		return plain, true
	}
	root := ""
	if ref, ok := w.scope.Root(); ok {
		if top, kept := w.scope.FromTop(ref); kept && (inWith || strings.Contains(model.File.Source(model.Node.Span), "$")) {
			root = top.Operand(0)
		} else if !inWith {
			root = ref.Operand(0)
		}
	}
	pipeline, ok := splice.Recast(model, model.Node.Tag.Inner, operand, root, splice.Width(model, column))
	switch margin := len(model.File.Margin(model.Offset)); {
	case !ok:
		return plain, !inWith || model.Print.Only("toYaml", "indent", "nindent")
	case !model.Print.Breaks():
		return "{{ " + pipeline + " }}", true
	case model.File.StartsLine(model.Offset) && margin == model.Print.Indent.Width, !model.File.StartsLine(model.Offset):
		return splice.Spaces(column) + "{{- " + pipeline + " }}", true
	case margin == 0:
		return "{{- " + pipeline + " }}", true
	default:
		return splice.Spaces(w.column) + "{{- " + pipeline + " }}", true
	}
}
