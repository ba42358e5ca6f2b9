package migrate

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

// A source is the text that gives an object its apiVersion on the target.
type source struct {
	file *tmpl.File // nil where no template of the chart spells it
	tmpl.Span
	prefix string // what the key's line puts before it, as in `scheduling.k8s.io/{{ include ... }}`

	helper  *outline.Helper // that holds it, if any
	chooser *tmpl.Node      // the condition about the cluster that picks it, if any
	branch  *tmpl.Branch    // of the chooser
}

// findSource follows an object's apiVersion to one of these, and returns "" for the version where it is none.
//
//	apiVersion: apps/v1beta1
//	apiVersion: {{ if CLUSTER }}A{{ else }}B{{ end }}
//	apiVersion: {{ include "app.apiVersion" . }}
//	{{ if CLUSTER }}⏎apiVersion: A⏎{{ else }}⏎apiVersion: B⏎{{ end }}
func (o Object) findSource(pass *rewrite.Pass) (found source, version string) {
	key, line := o.Key, rest(o.Key)
	written, _, _ := strings.Cut(key.File.Source(line), " #")
	before, _, isComputed := strings.Cut(written, "{{")
	if !isComputed {
		found = spelt(key.File, line, key.Text())
		if len(key.Parent.Keys(key.Key)) > 1 {
			found.choose(pass, key.Guards.All())
		}
		return found, key.Text()
	}
	steps, helper := o.stepsOfVersion(pass)
	for _, step := range steps {
		text := printedBy(step)
		if text == "" || !pass.RunsOnTarget(key.Guards, step.Guards) {
			continue
		}
		if found.file != nil {
			return source{}, "" // The values choose too.
		}
		found = spelt(step.File, step.Span, text)
		found.prefix, found.helper = strings.TrimLeft(before, ` "'`), helper
		found.choose(pass, step.Guards.Beyond(key.Guards))
		version = found.prefix + text
	}
	return found, version
}

func spelt(file *tmpl.File, in tmpl.Span, text string) source {
	start := in.Start + max(strings.Index(file.Source(in), text), 0)
	return source{file: file, Span: tmpl.Span{Start: start, End: start + len(text)}}
}

// stepsOfVersion returns the steps of the chart's own helper that prints the version, or of a condition on its line.
func (o Object) stepsOfVersion(pass *rewrite.Pass) ([]*outline.Step, *outline.Helper) {
	if actions := actionsOf(o.Key); len(actions) == 1 {
		p := actions[0].Print
		if p.Helper == nil || !p.Helper.Own || !p.Only("include", "trim", "quote") {
			return nil, nil
		}
		call := p.Through[len(p.Through)-1]
		if !call.Is("include") || !call.Args[1].IsRoot() {
			return nil, nil
		}
		return within(pass.Expand(call).Steps, p.Helper.File, p.Helper.Node.Span), p.Helper
	}
	for node := range tmpl.Walk(o.Key.File.Nodes) {
		if node.Kind == tmpl.If && rest(o.Key).Holds(node.Start) {
			isElsewhere := func(step *outline.Step) bool { return !step.Guards.Within(o.Key.Guards) }
			return slices.DeleteFunc(within(pass.Steps, o.Key.File, node.Span), isElsewhere), nil
		}
	}
	return nil, nil
}

func within(steps []*outline.Step, file *tmpl.File, span tmpl.Span) (inside []*outline.Step) {
	for _, step := range steps {
		if step.File == file && span.Holds(step.Start) {
			inside = append(inside, step)
		}
	}
	return inside
}

// printedBy returns the constant that a step prints: its text, or that of `{{ print "apps/v1" }}`.
func printedBy(step *outline.Step) string {
	written, e := step.File.Source(step.Span), step.Expr
	switch {
	case !strings.HasPrefix(written, "{{"):
		return strings.Trim(written, " \t\r\n\"'")
	case e == nil || step.Opens != nil || strings.Contains(written, "="):
		return ""
	case e.Is("print", "printf") && len(e.Args) == 1:
		e = e.Args[0]
	}
	text, _ := e.Text()
	return text
}

// choose notes the innermost of some conditions that asks about the cluster.
func (s *source) choose(pass *rewrite.Pass, guards []*outline.Guard) {
	for _, g := range guards {
		if g.File == s.file && g.Branch.Kind == tmpl.If && pass.AsksCluster(g.Expr) {
			s.chooser = g.Branch.Of
		}
	}
	if s.chooser != nil {
		for _, branch := range s.chooser.Branches {
			if branch.Tag.End <= s.Start {
				s.branch = branch
			}
		}
	}
}

// respell returns the edit that writes another version in the place of this one.
func (s source) respell(version string) change.Edit {
	return splice.Replace(s.file, s.Span, strings.TrimPrefix(version, s.prefix))
}

// extend returns the edit that gives the chooser a first branch, written like the one that runs on the target.
// It fails where that branch holds more than the version.
func (s source) extend(condition, version string) (change.Edit, bool) {
	branches, next := s.chooser.Branches, s.chooser.Close
	if i := slices.Index(branches, s.branch); i+1 < len(branches) {
		next = branches[i+1].Tag
	}
	first, model := branches[0].Tag, s.branch.Tag
	body := tmpl.Span{Start: model.End, End: next.Start}
	opening := func(tag tmpl.Tag) tmpl.Span { return tmpl.Span{Start: tag.Start, End: tag.Inner.Start} }
	text := "if " + condition + s.file.Text[model.Inner.End:model.End] +
		splice.Edited(s.file, body, s.respell(version)) + s.file.Source(opening(next)) + "else "
	isOneLine := !strings.Contains(strings.TrimSpace(s.file.Source(body)), "\n")
	return splice.Insert(s.file, first.Inner.Start, text), isOneLine
}

// newCondition returns the test for the new API, in the manner of the chooser: by the version or by what is listed.
func (s source) newCondition(to kube.API, root string) string {
	for command := range tmpl.Commands(s.chooser.Branches[0].Tag.Pipe) {
		if len(command.Args) == 3 && command.Args[0].String() == "semverCompare" {
			return fmt.Sprintf(`semverCompare ">=%s-0" %s`, to.Introduced, s.file.Source(s.file.SpanOf(command.Args[2])))
		}
	}
	// Plain `helm template` lists no kinds, so an old version needs a cluster that lists it and lacks the new one.
	var old []string
	for _, api := range kube.Predecessors(to) {
		old = append(old, "("+lists(root, api)+")")
	}
	listsOld := strings.Join(old, " ")
	if len(old) > 1 {
		listsOld = "(or " + listsOld + ")"
	}
	return "or (" + lists(root, to) + ") (not " + listsOld + ")"
}

// lists writes the test whether the cluster serves a kind.
func lists(root string, api kube.API) string {
	return strings.TrimSuffix(root, ".") + ".Capabilities.APIVersions.Has " + strconv.Quote(api.APIVersion+"/"+api.Kind)
}

// rootAt writes the top context as a site has it.
func rootAt(site *outline.Site) (string, bool) {
	ref, ok := site.Scope.Root()
	return ref.Operand(0), ok
}
