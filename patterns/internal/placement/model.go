package placement

import (
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A model is a key that prints one value, whose manner new keys copy.
type model struct {
	key, action *outline.Site
	guard       *outline.Guard // its own condition, or nil
}

func (p *Planner) findModels() []model {
	breaking := 0 // how many more actions use nindent than indent
	for _, site := range p.pass.Sites {
		if site.Print != nil && site.Print.Breaks() {
			breaking++
		} else if site.Print != nil && site.Print.Indent != nil {
			breaking--
		}
	}
	var models []model
	for _, site := range p.pass.Sites {
		// An `indent` that the chart has mostly left behind is copied only from the scheduling keys themselves.
		if !isModel(site) || breaking >= 0 && !site.Print.Breaks() && !isScheduling(site.Parent.Key) {
			continue
		}
		key := site.Parent
		m := model{key: key, action: site}
		if own := key.Guards.Beyond(key.Parent.Guards); len(own) > 0 {
			g := own[len(own)-1]
			if g.Want && g.File == key.File && g.File.StartsLine(g.Branch.Tag.Start) && g.Branch.Kind != tmpl.Range {
				m.guard = g
			}
		}
		models = append(models, m)
	}
	return models
}

// isModel reports whether an action is all that its key holds, and prints a value there at the right depth.
func isModel(site *outline.Site) bool {
	key, p := site.Parent, site.Print
	if p == nil || p.Indent == nil || site.Block != nil || !splice.Editable(site) {
		return false
	}
	fillsKey := key.KeyEnd > 0 && len(key.Children) == 1 && key.File == site.File && site.Guards == key.Guards
	isLevel := p.First(site.Shift) == site.Column && site.Column >= key.Column
	return fillsKey && isLevel && key.File.StartsLine(key.Offset) &&
		p.Only("toYaml", "indent", "nindent", "tpl", "include")
}

// modelFor returns the block that one for a value should look like, if the chart has any.
func (p *Planner) modelFor(pod *rewrite.Pod, path change.Path) (best model, found bool) {
	top, textOnly := 0, p.pass.TextOnly(path)
	for _, m := range p.models() {
		same, print := m.action.Print.Path().Equal(path), m.action.Print
		// An empty default is a collection, which a slot for text would not take.
		if !print.Dumps() && (!same || !textOnly) {
			continue
		}
		if print.Calls("tpl") && !same && !isScheduling(m.key.Key) {
			continue // that value is a template for reasons of its own
		}
		score := 1
		for weight, holds := range []bool{
			m.key.File == pod.Site.File,
			m.guard != nil,
			m.key.Parent == pod.Spec,
			isScheduling(m.key.Key),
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
		lacksModel := textOnly && (top == 0 || best.action.Print.Dumps())
		if lacksModel && site.Print.Indent != nil && splice.Editable(site) {
			best.key, best.action, best.guard, top = site.Parent, site, nil, 1
		}
	}
	return best, top > 0
}

// A loop is how the chart prints a map entry by entry:
//
//	{{- range $key, $value := .Values.nodeSelector }}
//	{{ $key }}: {{ $value | quote }}
//	{{- end }}
//
// People write their values to suit it, such as `gpu: true`, so another pod must read them in the same way.
type loop struct {
	variables string // "$key, $value"
	entry     string // the line in it
}

// loopFor returns the loop in which the chart prints a value into a field, if it has one.
func (p *Planner) loopFor(path change.Path, field string) (loop, bool) {
	for _, site := range p.pass.PrintsOf(path.Child(change.Each)) {
		g, entry := site.Guards, site.Parent
		if g == nil || g.Branch.Kind != tmpl.Range || len(g.Branch.Tag.Pipe.Decl) != 2 || entry.Kind != outline.Key {
			continue
		}
		file, variables := site.File, g.Branch.Tag.Pipe.Decl
		line := strings.TrimSpace(file.Text[file.LineStart(site.Offset):file.LineEnd(site.Offset)])
		isWhole := strings.HasPrefix(strings.TrimLeft(line, `"'`), "{{ ") || strings.HasPrefix(line, "{{$")
		if entry.Parent.Key == field && isWhole && site.Print.Only("quote", "squote", "toString", "toJson", "toYaml") {
			return loop{variables[0].String() + ", " + variables[1].String(), line}, true
		}
	}
	return loop{}, false
}

func (p *Planner) schedulesLast() bool {
	lead := 0
	for _, pod := range p.pods {
		containers, keys := specKeys(pod, "containers"), specKeys(pod, "nodeSelector")
		switch {
		case len(containers) == 0 || len(keys) == 0:
		case keys[0].ID > containers[0].ID:
			lead++
		default:
			lead--
		}
	}
	return lead > 0
}
