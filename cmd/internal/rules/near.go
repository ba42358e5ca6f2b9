package rules

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

const valuesFile = "values.yaml"

func (p *program) nearMiss(file string, offset int, reason, remedy string) change.Proposal {
	message := "this nearly matches " + oneLine(p.Match)
	return change.Proposal{File: file, Offset: offset, Message: message, Reason: reason, Remedy: remedy}
}

// nearMisses returns the places that the rule does not match, although its author has probably meant them too.
func (p *program) nearMisses(file *tmpl.File, content *term) (misses []change.Proposal) {
	seen := p.covered(content)
	add := func(t *term, reason, remedy string) {
		if !seen[t] {
			seen[t], misses = true, append(misses, p.nearMiss(file.Name, t.Start, reason, remedy))
		}
	}
	const asTemplate = "the helper is called with template, and the rule has include"
	const withInclude = "Call it with include, or write a rule for {{ template ... }}."
	for _, m := range p.sites(content, loose) {
		if t := m.terms[0]; !slices.ContainsFunc(m.bindings, func(b binding) bool { return b.found.text == template }) {
			add(t, "its chain of fields is longer than the rule's, or has parentheses", "Write a rule for this form too.")
		} else if t.kind == action {
			add(t.last(), asTemplate, withInclude)
		} else {
			add(t, asTemplate, withInclude)
		}
	}
	retired := p.retired()
	for t := range content.all() {
		switch {
		case t.kind == action && t.text == template && slices.Contains(retired, t.last().helper()):
			add(t.last(), asTemplate, withInclude)
		case t.kind == control && !seen[t]:
			for _, arm := range p.inChain(t) {
				add(arm, "the condition is one of a chain with else if", "Change it by hand.")
			}
		case t.kind == literal && strings.Contains(t.text, "{{"):
			if text, _ := strconv.Unquote(t.text); len(p.inString(text)) > 0 {
				add(t, "it is inside a template string", "Change it by hand.")
			}
		}
	}
	return misses
}

// covered returns the terms that are a part of some match of either side, apart from what the holes hold.
func (p *program) covered(content *term) map[*term]bool {
	matches := search(p.from, content, strict)
	if !p.Lint {
		matches = append(matches, search(p.to, content, strict)...)
	}
	terms := map[*term]bool{}
	for _, m := range matches {
		for _, b := range m.bindings {
			terms[b.found] = terms[b.found] || b.pattern.kind != hole
		}
	}
	return terms
}

// retired returns the helpers that MATCH includes and REPLACE does not call.
func (p *program) retired() (names []string) {
	for t := range p.from.all() {
		if name := t.helper(); name != "" && t.kids[0].text == include && !p.Lint && !slices.Contains(helpers(p.to), name) {
			names = append(names, name)
		}
	}
	return names
}

// inChain returns the branches of an if with an else if that have the condition of MATCH's if.
func (p *program) inChain(t *term) []*term {
	hasCondition := func(arm *term) bool { return len(arm.kids) > 1 }
	if p.from.kind != body || p.from.kids[0].kind != control || !slices.ContainsFunc(t.kids[1:], hasCondition) {
		return nil
	}
	wanted := p.from.kids[0].kids[0]
	return slices.DeleteFunc(slices.Clone(t.kids), func(arm *term) bool {
		isAlike := arm.text == wanted.text && wanted.kids[0].kind != hole
		return !isAlike || !new(matcher).term(wanted.kids[0], arm.kids[0])
	})
}

// inString returns the text of each match in a string that is a template.
func (p *program) inString(text string) (found []string) {
	if !strings.Contains(text, "{{") || !p.mayOccurIn(text) {
		return nil
	}
	file, err := tmpl.Parse("", text)
	if err != nil {
		return nil // It is some other program's template, or none.
	}
	for _, m := range p.sites(read(file), loose) {
		found = append(found, file.Source(m.span()))
	}
	return found
}

// inValues returns the matches in the template strings of values.yaml. They get no edit, as users have copies.
func (p *program) inValues(text string) (misses []change.Proposal) {
	var document yaml.Node
	if !strings.Contains(text, "{{") || !p.mayOccurIn(text) || yaml.Unmarshal([]byte(text), &document) != nil {
		return nil
	}
	file, line, start := tmpl.File{Text: text}, 1, 0
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		for ; line < node.Line; line++ {
			start = file.NextLine(start)
		}
		for _, found := range p.inString(node.Value) {
			misses = append(misses, p.nearMiss(valuesFile, locate(text, start, found, misses),
				"it is inside a template string of values.yaml", "Change it by hand, and tell users who have copied it."))
		}
		for _, child := range node.Content {
			visit(child)
		}
	}
	visit(&document)
	return misses
}

// locate returns where a match is in a scalar whose line starts at an offset, after those that are known.
// Its quotes may be escaped there, and its later lines indented.
func locate(text string, start int, found string, known []change.Proposal) int {
	from := start
	if len(known) > 0 {
		from = min(max(start, known[len(known)-1].Offset+1), len(text))
	}
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(found)
	first := len(text)
	for _, spelling := range []string{found, escaped, strings.ReplaceAll(found, "'", "''")} {
		spelling, _, _ = strings.Cut(spelling, "\n")
		if at := strings.Index(text[from:], spelling); at >= 0 {
			first = min(first, from+at)
		}
	}
	if first == len(text) {
		return start
	}
	return first
}
