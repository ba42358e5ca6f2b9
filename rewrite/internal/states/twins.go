package states

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Twins are values that a chart treats alike, by the name of each. A state gives all of them the same form at once,
// as a state for each would make the work grow with the square of a template's size:
//
//	a: {{ .Values.a | quote }}
//	b: {{ .Values.b | quote }}
type Twins map[string][]change.Path

// FewestAlike is how many values or proposals must be alike to be tried as one. Fewer are cheap to try one by one.
const FewestAlike = 12

// Add makes twins of some values.
func (t Twins) Add(paths []change.Path) {
	for _, path := range paths {
		t[path.String()] = paths
	}
}

// Of returns a value's twins, itself among them, or else the value alone.
func (t Twins) Of(path change.Path) []change.Path {
	if len(t) > 0 && t[path.String()] != nil {
		return t[path.String()]
	}
	return []change.Path{path}
}

// IsLater reports whether another twin stands for a value.
func (t Twins) IsLater(path change.Path) bool { return !t.Of(path)[0].Equal(path) }

// leading drops the steps that read a twin other than the first, as the first stands for all.
func (t Twins) leading(steps []*outline.Step) []*outline.Step {
	if len(t) == 0 {
		return steps
	}
	readsALater := func(e *outline.Expr) bool {
		return e != nil && slices.ContainsFunc(e.Values(), func(value *outline.Expr) bool { return t.IsLater(value.Path) })
	}
	asksForALater := func(g *outline.Guard) bool { return g != nil && readsALater(g.Expr) }
	return slices.DeleteFunc(slices.Clone(steps), func(step *outline.Step) bool {
		return readsALater(step.Expr) || asksForALater(step.Opens) || asksForALater(step.Guards)
	})
}

// TwinsAmong returns the twins among some values, as each of some versions of a chart treats them.
func TwinsAmong(paths []change.Path, versions ...*Chart) Twins {
	twins := Twins{}
	if len(paths) < FewestAlike {
		return twins
	}
	alike, seen := map[string][]change.Path{}, map[string]bool{}
	for _, path := range paths {
		if seen[path.String()] {
			continue
		}
		seen[path.String()] = true
		var likeness strings.Builder
		for _, c := range versions {
			likeness.WriteString(c.Likeness(path))
		}
		alike[likeness.String()] = append(alike[likeness.String()], path)
	}
	for _, group := range alike {
		isMoved := func(c *Chart) bool { return c.placesOf(group) != versions[0].placesOf(group) }
		if len(group) >= FewestAlike && !slices.ContainsFunc(versions, isMoved) {
			twins.Add(group)
		}
	}
	return twins
}

// placesOf lists the reads of some values in order, each with the keys of its lines.
// Twins that had changed places would render alike.
func (c *Chart) placesOf(paths []change.Path) string {
	wanted := Twins{}
	wanted.Add(paths)
	var places strings.Builder
	for _, read := range c.Outline.Reads {
		if wanted[read.Path.String()] != nil {
			text, _ := sourceOf(read)
			fmt.Fprintln(&places, read.Path, lineKey.FindAllString(text, -1))
		}
	}
	return places.String()
}

// Likeness is the same for two values that the same lines read, but for their names, and of which the chart's
// own values and its docs say the same.
func (c *Chart) Likeness(path change.Path) string {
	reads := c.Outline.ReadsOf(path)
	if len(reads) == 0 || len(c.Outline.ReadsBelow(path)) > 0 || slices.Contains(path, change.Each) {
		return path.String()
	}
	about := c.About(path)
	words := []any{about.Declared, about.SchemaTypes, shapeOf(about.Example), c.Schema().Choices(path)}
	for section := path.Parent(); len(section) > 0; section = section.Parent() {
		if len(c.Outline.ReadsOf(section)) > 0 {
			words = append(words, section)
		}
	}
	for _, set := range c.Sets() {
		words = append(words, shapeOf(Get(c.Of(set).Values, path)))
	}
	for _, read := range reads {
		text, isLocal := sourceOf(read)
		if !isLocal {
			return path.String()
		}
		words = append(words, read.Doc.Template, read.Use, Unnamed(text, path), Conditions(read.Guards, path))
	}
	for _, site := range c.Outline.PrintsOf(path) {
		words = append(words, site.Block != nil, site.Path().Parent(), site.Type().Shape())
	}
	return fmt.Sprintln(words...)
}

// sourceOf returns the line of a read, or the whole block of which it is the condition.
// A read that goes into a variable is not local, as it may matter anywhere.
func sourceOf(read *outline.Read) (text string, isLocal bool) {
	if read.Expr.Node == nil {
		return "", false
	}
	file, at := read.File, int(read.Expr.Node.Position())
	span, nodes := tmpl.Span{Start: at, End: at}, file.Nodes
	for len(nodes) > 0 {
		i, _ := slices.BinarySearchFunc(nodes, at+1, func(node *tmpl.Node, end int) int { return node.End - end })
		node := nodes[min(i, len(nodes)-1)]
		span, nodes = node.Span, nil
		for _, branch := range node.Branches {
			if len(branch.Body) > 0 && branch.Body[0].Start <= at && at < branch.Body[len(branch.Body)-1].End {
				nodes = branch.Body
			}
		}
	}
	text = file.Text[file.LineStart(span.Start):file.LineEnd(span.End)]
	return text, !assigns.MatchString(text)
}

var (
	assigns = regexp.MustCompile(`\$\w*\s*:?=`)
	lineKey = regexp.MustCompile(`(?m)^([ \t-]*)[\w./-]+:`)
	digits  = regexp.MustCompile(`\d+`)
	letters = regexp.MustCompile(`\pL+`)
)

// Unnamed returns some lines of a template without their keys, and without the names of some values.
func Unnamed(text string, paths ...change.Path) string {
	for _, path := range paths {
		text = strings.ReplaceAll(text, "."+path.String(), ".*")
	}
	return lineKey.ReplaceAllString(text, "$1*:")
}

// Conditions returns the guards as they are written, without the names of some values.
func Conditions(guards *outline.Guard, paths ...change.Path) (text string) {
	for g := guards; g != nil; g = g.Outer {
		text += fmt.Sprintln(g.Want, Unnamed(g.File.Source(g.Branch.Tag.Span), paths...))
	}
	return text
}

// shapeOf is the same for two values that differ only in their words and digits, such as `["a"]` and `["b"]`.
func shapeOf(value any) string {
	text, isText := value.(string)
	if !isText {
		return manifest.Encode(value)
	}
	bare, _ := manifest.Decode(text) // Without quotes, `no` is a boolean and `8080` a number.
	return string(change.TypeOf(bare)) + letters.ReplaceAllString(digits.ReplaceAllString(text, "0"), "a")
}

// setAll gives a value and its twins the same value. If that is the asked one's default, each gets its own.
func (s *Solver) setAll(values map[string]any, asked change.Path, twins []change.Path, value any) map[string]any {
	values = s.set(values, asked, 0, value).(map[string]any)
	if len(twins) == 1 {
		return values
	}
	isReset := manifest.Equal(value, Get(s.Defaults.Values, asked))
	for _, twin := range twins {
		if isReset {
			value = Get(s.Defaults.Values, twin)
		}
		if section, isCopy := Get(values, twin.Parent()).(map[string]any); isCopy && twin.Parent().Equal(asked.Parent()) {
			put(section, twin.Last(), value)
		} else {
			values = s.set(values, twin, 0, value).(map[string]any)
		}
	}
	return values
}
