package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// Pattern returns the rule as a pattern. A version of Kubernetes, unless "", is the only one that counts in its proofs.
func (r Rule) Pattern(kubeVersion string) (*rewrite.Pattern, error) {
	p, err := compile(r)
	if err != nil {
		return nil, err
	}
	var model change.Candidate
	onTarget := kubeVersion != ""
	if r.AllowChanges {
		model.Claims = []change.Claim{{At: change.Edited, Drops: []change.Region{{}}, OnTarget: onTarget}}
	} else if onTarget {
		model.Claims = []change.Claim{{At: change.Edited, Steady: true, OnTarget: true}}
	}
	find := func(pass *rewrite.Pass) (proposals []change.Proposal) {
		model := model
		if onTarget {
			model.Warnings = otherVersions(pass.KubeVersions(), kubeVersion)
		}
		for _, file := range pass.Files {
			proposals = append(proposals, p.propose(file, model)...)
		}
		return append(proposals, p.inValues(pass.ValuesText())...)
	}
	return &rewrite.Pattern{Name: r.ID, Doc: r.Doc(), Find: find}, nil
}

// propose returns a proposal for each site in a file, and one without an edit for each near miss. Of two sites
// that overlap, the inner one comes first; the driver's next round takes the other.
func (p *program) propose(file *tmpl.File, model change.Candidate) (proposals []change.Proposal) {
	if !p.mayOccurIn(file.Text) {
		return nil
	}
	content := read(file)
	for _, m := range p.sites(content, strict) {
		f := filler{p, m, file}
		proposal := change.Proposal{File: file.Name, Offset: m.span().Start, Message: f.message()}
		if proposal.Reason, proposal.Remedy = f.obstacle(); proposal.Reason != "" {
			proposals = append(proposals, proposal)
			continue
		}
		for _, edit := range f.edits() {
			model.Edits = []change.Edit{edit}
			proposal.Candidates = append(proposal.Candidates, model)
		}
		proposal.Remedy = "Narrow the rule, or make this change by hand."
		if !p.AllowChanges {
			proposal.Remedy += " A rule that allows changes applies a difference that is meant."
		}
		if len(proposal.Candidates) > 0 {
			proposals = append(proposals, proposal)
		}
	}
	return append(proposals, p.nearMisses(file, content)...)
}

var plainWord = regexp.MustCompile(`\w+`)

// mayOccurIn spares most files a search: it reports whether a text has each name that MATCH has.
func (p *program) mayOccurIn(text string) bool {
	for t := range p.from.all() {
		isName := t.kind == field || t.kind == function && t.text != include
		if isName && !strings.Contains(text, t.text) || !strings.Contains(text, plainWord.FindString(t.helper())) {
			return false
		}
	}
	return true
}

// sites returns the matches that are not the rule's own result.
func (p *program) sites(in *term, how manner) []*match {
	done := p.results(in)
	return slices.DeleteFunc(search(p.from, in, how), func(m *match) bool { return done[m.terms[0]] })
}

// edits returns the ways to write the replacement, the tidiest first. There is none where it is what is there.
func (f filler) edits() []change.Edit {
	var edits []change.Edit
	switch {
	case f.from.kind != body:
		edits = []change.Edit{f.expressionEdit()}
	case f.AllowChanges: // The proof would not stop a tidy edit from changing a script, or a checksum.
		edits = []change.Edit{f.tagsEdit(true)}
	default:
		edits = slices.Compact([]change.Edit{f.tagsEdit(false), f.tagsEdit(true)})
	}
	return slices.DeleteFunc(edits, func(e change.Edit) bool { return e.Text == f.file.Text[e.Start:e.End] })
}

// obstacle says why a site gets no edit, and what the user can do.
func (f filler) obstacle() (reason, remedy string) {
	switch site := f.terms[0]; {
	case f.Lint:
		return "the rule has no replacement", "Change it by hand."
	case site.role == callee && !f.written().isOperand():
		return "it has arguments here, which the replacement cannot take", "Give MATCH a hole for each argument."
	}
	for _, define := range f.file.Defines {
		if define.Holds(f.span().Start) && slices.Contains(helpers(f.to), define.Name) && !f.callsItself(define.Name) {
			return "the replacement would make the helper " + define.Name + " call itself",
				"Leave it, and put {{- /* chartmod:ignore " + f.ID + ": this is the helper */}} above the line."
		}
	}
	return "", ""
}

// callsItself reports whether the site is a call of the helper that holds it already.
func (f filler) callsItself(name string) bool { return slices.Contains(helpers(f.from), name) }

// helpers returns the names of those that a term calls.
func helpers(in *term) (names []string) {
	for t := range in.all() {
		if name := t.helper(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// message says what the rule does at a site, in the chart's words where those are short.
func (f filler) message() string {
	switch {
	case f.Message != "":
		return oneLine(f.Message)
	case f.Lint:
		return "this matches " + f.String()
	case f.from.kind == body:
		return oneLine(f.Match) + " becomes " + cmp.Or(oneLine(f.Replace), "nothing")
	}
	return oneLine(f.file.Source(f.span())) + " becomes " + oneLine(f.piping(f.to))
}
