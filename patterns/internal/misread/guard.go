package misread

import (
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Mismatch is an `if` that asks for one value, around one action that prints another.
type Mismatch struct {
	Condition, Body outline.Operand
	Site            *outline.Site // of that action
}

func isIf(step *outline.Step) bool { return step.Opens != nil && step.Opens.Branch.Kind == tmpl.If }

// Mismatches returns those that a template has in its own text. The body may also print the top context.
func Mismatches(pass *rewrite.Pass) (all []Mismatch) {
	operands := pass.Operands()
	for i, condition := range operands {
		step := condition.Step
		isPlain := condition.Op == outline.Value && len(condition.Path) > 0 && len(condition.Calls) == 0
		if !isPlain || !isIf(step) || step.File.Name != step.Template || !holdsOneAction(step.Opens.Branch) {
			continue
		}
		body, found := printed(operands[i+1:], step.Opens)
		isOther := found && (body.IsRoot() || !body.Path.Within(condition.Path) && !condition.Path.Within(body.Path))
		if !isOther || slices.Contains(slices.Concat(body.Path, condition.Path), change.Each) {
			continue
		}
		if site := actionSite(pass, body.Step); site != nil {
			all = append(all, Mismatch{condition, body, site})
		}
	}
	return all
}

func holdsOneAction(branch *tmpl.Branch) bool {
	count := 0
	for _, node := range branch.Body {
		if node.Kind != tmpl.Text && node.Kind != tmpl.Comment {
			count++
		}
		if node.Branches != nil {
			return false
		}
	}
	return count == 1 && len(branch.Of.Branches) == 1
}

// printed returns the only value that the first of some operands name under a condition.
// Without any, it returns the top context where that is dumped.
func printed(operands []outline.Operand, guard *outline.Guard) (outline.Operand, bool) {
	var values []outline.Operand
	for _, o := range operands {
		if o.Step.In != guard.Branch {
			break
		}
		isDumpedRoot := o.IsRoot() && (len(o.Calls) == 0 || o.Calls[len(o.Calls)-1].Is("toYaml", "toJson", "quote"))
		if o.Op == outline.Value && len(o.Path) > 0 || isDumpedRoot {
			values = append(values, o)
		}
	}
	if len(values) != 1 {
		return outline.Operand{}, false
	}
	return values[0], true
}

// actionSite returns the site of a step that prints, or nil.
func actionSite(pass *rewrite.Pass, step *outline.Step) *outline.Site {
	site := SiteOf(pass, step)
	// A key that starts the line may get its site only when the action is met.
	for site != nil && site.Print == nil && site.ID+1 < len(pass.Sites) && site.Offset < step.Start {
		site = pass.Sites[site.ID+1]
	}
	if site == nil || site.Print == nil || site.File != step.File || !step.Holds(site.Offset) {
		return nil
	}
	return site
}

// WrongBody returns the misreading where the body should print the value of the condition: that has the same name,
// holds more than a switch, and is printed nowhere.
func (m Mismatch) WrongBody(pass *rewrite.Pass) (Misreading, bool) {
	asked, shown := m.Condition.Path, m.Body.Path
	wrong := Misreading{Read: shown, Meant: asked, Operands: []outline.Operand{m.Body}}
	isNamedAlike := asked.Last() == shown.Last() || asked.Last() == m.Site.Parent.Key && !m.NamesItsField()
	if m.Body.Op != outline.Value || !isNamedAlike || !spells(m.Body, asked) || !holdsContent(pass, asked) {
		return wrong, false
	}
	if !IsEmpty(pass.Default(shown)) {
		wrong.Doubt = "those who set " + shown.String() + " get it here today, and it is never empty"
	}
	return wrong, onlyTested(pass, asked)
}

// NamesItsField reports whether the body's value has the name of the field that it fills.
func (m Mismatch) NamesItsField() bool { return m.Body.Path.Last() == m.Site.Parent.Key }

// holdsContent reports whether values.yaml declares a value as an empty string, map or list.
func holdsContent(pass *rewrite.Pass, path change.Path) bool {
	return pass.Default(path) != nil && IsEmpty(pass.Default(path))
}

// WrongCondition reports whether the condition was copied from a neighbour, and should ask for the body's value:
// that is optional, nothing else asks for it, and the condition is about another field or another object's.
func (m Mismatch) WrongCondition(pass *rewrite.Pass) bool {
	asked, shown := m.Condition.Path, m.Body.Path
	key := m.Site.Parent
	isItsOwnLine := m.Body.Op == outline.Value && m.NamesItsField() && key.Guards == m.Site.Guards &&
		key.Parent.Guards != key.Guards && key.Parent.Type().Has(key.Key)
	if !isItsOwnLine || !holdsContent(pass, shown) || pass.Used(shown, outline.Tested) {
		return false
	}
	if _, _, isWritten := m.Body.Written(); !isWritten || asked.Last() == shown.Last() {
		// The patterns for pods have their own repair for the scheduling keys.
		return isWritten && len(pass.PrintsOf(asked)) > 0 && !slices.Contains(kube.SchedulingFields(), key.Key)
	}
	return slices.ContainsFunc(key.Parent.Children, func(other *outline.Site) bool {
		g := other.Guards
		hasTheSame := g != nil && g.Want && g.Branch != key.Guards.Branch && g.Expr.Op == outline.Value &&
			g.Expr.Path.Equal(asked)
		isAboutIt := other.Key == asked.Last() || len(asked) > 1 && strings.HasPrefix(other.Key, asked.Parent().Last())
		return hasTheSame && other.Kind == outline.Key && isAboutIt && !shown.Within(asked[:max(len(asked)-1, 1)])
	})
}

// PastTheSwitch returns the conditions that ask for a section, in a template that ignores its switch:
//
//	{{- if .Values.ingress.tls }}      # values.yaml has ingress.tls.enabled: false
func PastTheSwitch(pass *rewrite.Pass) (all []outline.Operand) {
	for _, o := range pass.Operands() {
		isAlone := o.Op == outline.Value && !slices.ContainsFunc(o.Calls, func(e *outline.Expr) bool { return !e.Is("and") })
		if !isAlone || !isIf(o.Step) || o.Step.File.Name != o.Step.Template || len(o.Path) == 0 {
			continue
		}
		toggle := o.Path.Child("enabled")
		isOn, isSwitch := pass.Default(toggle).(bool)
		if !isSwitch || pass.InSubchart(toggle) || pass.Used(o.Path, outline.Dumped, outline.Passed) {
			continue
		}
		isInItsTemplate := func(read *outline.Read) bool { return read.Doc.Template == o.Step.Template }
		if !slices.ContainsFunc(pass.ReadsOf(toggle), isInItsTemplate) && (!isOn || pass.NeverRead(toggle)) {
			all = append(all, o)
		}
	}
	return all
}
