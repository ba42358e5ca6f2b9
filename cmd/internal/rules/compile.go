package rules

import (
	"slices"
	"strings"

	"chartmod/rewrite/tmpl"
)

// A program is a rule that is ready to be matched.
type program struct {
	Rule

	match, replace *side // a lint has no replace
	// from and to are two expressions, or two bodies where the rule is about whole tags.
	from, to *term
	// echoes are the terms of the replacement at which the rule would match again.
	echoes []*term
}

func compile(rule Rule) (p *program, err error) {
	p = &program{Rule: rule}
	if strings.TrimSpace(rule.Match) == "" {
		return nil, &Error{Match, rule.Match, 0, "MATCH is empty"}
	}
	hasTags := func(text string) bool { return slices.Contains(token.FindAllString(text, -1), "{{") }
	isBare := !hasTags(rule.Match)
	if p.match, err = parseSide(Match, rule.Match, isBare); err != nil {
		return nil, err
	}
	switch {
	case rule.Lint:
	case isBare && strings.TrimSpace(rule.Replace) == "":
		return nil, &Error{Replace, rule.Replace, len(rule.Replace), "REPLACE is empty; to delete tags, put MATCH in {{ }}"}
	case isBare && hasTags(rule.Replace):
		return nil, &Error{Replace, rule.Replace, strings.Index(rule.Replace, "{{"), "REPLACE has {{ }}, so MATCH needs them"}
	default:
		if p.replace, err = parseSide(Replace, rule.Replace, isBare); err != nil {
			return nil, err
		}
	}
	p.chooseTerms()
	for _, check := range []func() error{p.checkMatch, p.checkTerms, p.findEchoes} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *program) sides() []*side {
	if p.Lint {
		return []*side{p.match}
	}
	return []*side{p.match, p.replace}
}

// chooseTerms decides whether the rule is about an expression or about whole tags.
func (p *program) chooseTerms() {
	choose := (*side).expression
	if slices.ContainsFunc(p.sides(), func(s *side) bool { return s.expression() == nil }) {
		choose = func(s *side) *term { return s.content }
		p.findBodyHoles()
	}
	if p.from = choose(p.match); !p.Lint {
		p.to = choose(p.replace)
	}
}

// findBodyHoles marks the holes that stand for the body of a branch. In MATCH such a hole is all of a branch, and in
// REPLACE all of an action. Any other use makes it an expression, as X is in `{{ if X }}{{ X }}{{ end }}`.
func (p *program) findBodyHoles() {
	uses, actions := map[string]int{}, map[string][]*term{}
	for _, s := range p.sides() {
		for t := range s.content.all() {
			if t.kind == hole {
				uses[t.text]++
			}
			mayHoldOne := t.kind == body && (s == p.replace || t.branch != nil && len(t.kids) == 1)
			for _, item := range t.kids {
				if mayHoldOne && item.kind == action && item.last().kind == hole {
					actions[item.last().text] = append(actions[item.last().text], item)
				}
			}
		}
	}
	for name, items := range actions {
		for _, item := range items {
			if len(items) == uses[name] {
				item.kind, item.text, item.Span, item.kids = bodyHole, name, item.last().Span, nil
			}
		}
	}
}

// checkMatch refuses a MATCH that finds text or comments, or just anything.
func (p *program) checkMatch() error {
	items := p.match.content.kids
	for _, item := range items {
		if item.kind == word {
			return p.match.mistake(item.Start, "text never matches; MATCH can have it only inside a branch")
		}
	}
	for t := range p.from.all() {
		if t.kind == comment && t.node.Kind == tmpl.Comment {
			return p.match.mistake(t.Start, "comments never match")
		}
	}
	if first := items[0]; len(items) == 1 && first.kind == action && first.last().kind == hole {
		return p.match.mistake(first.last().Start, "a hole by itself would match everything")
	}
	return nil
}

// checkTerms refuses a hole that is called or that MATCH lacks, and a definition.
func (p *program) checkTerms() error {
	known := map[string]bool{}
	for _, s := range p.sides() {
		for t := range s.content.all() {
			isHole := t.kind == hole || t.kind == bodyHole
			switch {
			case t.kind == control && (t.node.Kind == tmpl.Define || t.node.Kind == tmpl.Block):
				return s.mistake(t.Start, "a rule cannot hold a define or a block")
			case isHole && t.role == callee:
				return s.mistake(t.Start, "the hole %s cannot stand for a function", t.text)
			case isHole && s == p.match:
				known[t.text] = true
			case isHole && !known[t.text]:
				return s.mistake(t.Start, "MATCH has no hole %s", t.text)
			}
		}
	}
	return nil
}

// findEchoes notes where REPLACE contains MATCH, so that the rule can leave its own result alone. It refuses a rule
// such as `eq A B -> eq B A`, all of whose sites look like that result.
func (p *program) findEchoes() error {
	if p.Lint {
		return nil
	}
	for _, again := range search(p.from, p.to, strict) {
		p.echoes = append(p.echoes, again.terms[0])
	}
	if len(p.echoes) == 0 {
		return nil
	}
	if own := search(p.from, p.from, strict); p.results(p.from)[own[len(own)-1].terms[0]] {
		start := p.replace.content.kids[0].Start
		return p.replace.mistake(max(start, p.replace.start+len(p.Replace)-len(strings.TrimLeft(p.Replace, spaces))),
			"all that MATCH finds looks like REPLACE already, so the rule could not tell when it is done")
	}
	return nil
}

// results returns the terms that match only as a part of what the rule writes.
func (p *program) results(in *term) map[*term]bool {
	done := map[*term]bool{}
	if len(p.echoes) == 0 {
		return done
	}
	for _, result := range search(p.to, in, strict) {
		for _, b := range result.bindings {
			if slices.Contains(p.echoes, b.pattern) {
				done[b.found] = true
			}
		}
	}
	return done
}
