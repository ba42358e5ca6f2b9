package namespaces

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Spelling is a way in which a chart writes the namespace of the whole release.
type Spelling struct {
	text string // what follows `namespace: `, with top for the top context
	// overridden is set where a value can choose another namespace than the release's,
	// and elsewhere where the chart's defaults do.
	overridden, elsewhere bool
}

// top stands for the top context, which each scope writes in its own way.
const top = "\x01"

// plain has quotes, as a namespace may be called 2024 or no.
var plain = Spelling{text: "{{ " + top + ".Release.Namespace | quote }}"}

// in writes the spelling for a scope in which root is the top context.
func (s Spelling) in(root string) string {
	return strings.NewReplacer(top+".", strings.TrimSuffix(root, ".")+".", top, root).Replace(s.text)
}

// Usual returns the spelling of the chart's objects, and how many of them have it or one that means the same.
// That of the workloads counts first, as the other objects must be where the pods are.
func Usual(pass *rewrite.Pass, objects []*Object) (usual Spelling, count int) {
	usual = plain
	votes := map[Spelling]int{}
	var all []Spelling
	for _, o := range objects {
		s, ok := o.spelling(pass)
		if !ok {
			continue
		}
		if all, votes[s] = append(all, s), votes[s]+1; o.hasPods() {
			votes[s] += len(objects)
		}
		if votes[s] > votes[usual] {
			usual = s
		}
	}
	return usual, len(slices.DeleteFunc(all, func(s Spelling) bool { return s.overridden != usual.overridden }))
}

// Safe returns a spelling for all objects that lack one. It is the usual one, unless that would move objects
// under the defaults, or take pods away from something that cannot follow them.
func Safe(pass *rewrite.Pass, objects []*Object) Spelling {
	usual, _ := Usual(pass, objects)
	movesPods := slices.ContainsFunc(objects, func(o *Object) bool { return o.hasPods() && !o.Names() })
	staysBehind := func(o *Object) bool { return !o.Names() && (o.Scope == Unknown || o.IsHashed(pass)) }
	printsRelease := func(s *outline.Site) bool {
		return !s.Doc.Detached && s.Print != nil && isRelease(bare(s.Print.Expr))
	}
	splits := movesPods && (slices.ContainsFunc(objects, staysBehind) || slices.ContainsFunc(pass.Sites, printsRelease))
	if usual.elsewhere || usual.overridden && splits {
		return plain
	}
	return usual
}

func bare(e *outline.Expr) *outline.Expr {
	if e.Is("quote") && len(e.Args) == 1 {
		return e.Args[0]
	}
	return e
}

func isRelease(e *outline.Expr) bool {
	return e.Op == outline.Context && e.Path.Equal(change.Path{"Release", "Namespace"})
}

// spelling returns how the object names its namespace, if other objects can do the same.
func (o *Object) spelling(pass *rewrite.Pass) (Spelling, bool) {
	keys := o.keys()
	if o.Scope == Cluster || len(keys) != 1 || keys[0].Text() != outline.Hole || len(keys[0].Children) != 1 {
		return Spelling{}, false
	}
	action := keys[0].Children[0]
	if action.Print == nil || action.Guards != o.Metadata.Guards {
		return Spelling{}, false
	}
	s, isChartWide := meaning(pass, action.Print.Expr)
	inner, isPortable := portable(action)
	quote := strings.TrimSpace(action.Print.Before)
	s.text = quote + "{{ " + inner + " }}" + quote
	return s, isChartWide && isPortable
}

// overrideName matches the keys that move a whole release, and not watchNamespace or jobNamespace.
var overrideName = regexp.MustCompile(`^(global\.)?(?i:(force|override)?namespace(Override|Name)?)$`)

// meaning reports whether an expression is the release's namespace, or a key that takes its place for the whole chart.
func meaning(pass *rewrite.Pass, e *outline.Expr) (s Spelling, isChartWide bool) {
	followsRelease, isChartWide := false, true
	visit := func(e *outline.Expr) {
		followsRelease = followsRelease || isRelease(e)
		isSection := len(e.Path) == 0 || e.Path.String() == "global"
		switch {
		case e.Is("printf", "print", "cat") && len(e.Args) > 1:
			isChartWide = false // It makes another name from the namespace.
		case e.Op != outline.Value || isSection:
		case overrideName.MatchString(e.Path.String()):
			text, _ := pass.Default(e.Path).(string)
			s.overridden, s.elsewhere = true, s.elsewhere || text != ""
		default:
			isChartWide = false
		}
	}
	e.Visit(func(e *outline.Expr) {
		visit(e)
		if expansion := pass.Expand(e); expansion != nil {
			for _, step := range expansion.Steps {
				if step.Expr != nil {
					step.Expr.Visit(visit)
				}
			}
		}
	})
	return s, isChartWide && (followsRelease || s.elsewhere)
}

// portable returns an action's pipeline with top for the top context. It fails where that is not all that it needs.
func portable(action *outline.Site) (string, bool) {
	file, ok := action.File, true
	var edits []change.Edit
	replace := func(e *outline.Expr, steps ...string) {
		if _, isChain := e.Node.(*parse.ChainNode); isChain || e.Node == nil {
			ok = false
			return
		}
		edits = append(edits, splice.Replace(file, file.SpanOf(e.Node), strings.Join(append([]string{top}, steps...), ".")))
	}
	var visit func(e *outline.Expr)
	visit = func(e *outline.Expr) {
		switch {
		case e.Op == outline.Context:
			replace(e, e.Path...)
		case e.Op == outline.Value:
			replace(e, change.Path{"Values"}.Child(e.Path...)...)
		case e.Op == outline.Call && !e.Borrowed:
			for _, arg := range e.Args {
				visit(arg)
			}
		case e.Op != outline.Literal || e.Borrowed:
			ok = false
		}
	}
	visit(action.Print.Expr)
	return splice.Edited(file, action.Node.Tag.Inner, edits...), ok && action.Node.Kind != tmpl.Block
}
