package outline

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/tmpl"
)

// A Helper is a named template.
type Helper struct {
	Name string
	File *tmpl.File
	Node *tmpl.Node
	Own  bool // the chart's own, not a subchart's

	outline *Outline
	traits  *traits
	text    string
}

type traits struct {
	funcs      map[string]bool
	structured bool
	firstKey   string
	silent     *bool // nil until it is asked
}

var keyLine = regexp.MustCompile(`(?m)^[ \t]*(?:- |([\w./-]*)["']?:(?:\s|$))`)

func (h *Helper) body() []*tmpl.Node { return h.Node.Branches[0].Body }

// Text returns the helper as it is written, with hashes of those that it calls. One that is not there has none.
func (h *Helper) Text() string {
	if h == nil {
		return ""
	}
	if h.text == "" {
		h.text = h.File.Source(h.Node.Span) // It is set first, as helpers may include each other.
		_, quoted := tmpl.Definitions(h.text)
		for _, name := range quoted {
			if other := h.outline.Helper(name); other != h {
				h.text += fmt.Sprintf("%x", sha256.Sum256([]byte(other.Text())))
			}
		}
	}
	return h.text
}

// Uses reports whether the helper, or one that it includes, calls one of the functions.
func (h *Helper) Uses(funcs ...string) bool {
	return slices.ContainsFunc(funcs, func(name string) bool { return h.learn().funcs[name] })
}

// Structured reports whether the helper writes YAML of its own, rather than a
// scalar or just the value that it is given.
func (h *Helper) Structured() bool { return h.learn().structured }

// FirstKey returns the first key that the helper writes, "-" for an item, or "".
func (h *Helper) FirstKey() string { return h.learn().firstKey }

func (h *Helper) learn() *traits {
	if h.traits != nil {
		return h.traits
	}
	t := &traits{funcs: map[string]bool{}}
	h.traits = t // set first: helpers may include each other
	for node := range tmpl.Walk(h.body()) {
		prints := node.Kind == tmpl.Template || node.Kind == tmpl.Action && len(node.Tag.Pipe.Decl) == 0
		switch node.Kind {
		case tmpl.Text:
			t.noteText(h.File.Source(node.Kept))
		case tmpl.Template:
			t.absorb(h.outline.Helper(node.Name), true)
		}
		for _, pipe := range node.Pipes() {
			for command := range tmpl.Commands(pipe) {
				h.learnCommand(command, prints)
			}
		}
	}
	// Two dumps in a row make a mapping, though no key is written.
	t.structured = t.structured || t.funcs["nindent"] || t.funcs["indent"] || t.funcs["toYaml"] && mostPrints(h.body()) > 1
	return t
}

// learnCommand notes the function that a command calls, and what an `include` or `printf` of a literal writes.
func (h *Helper) learnCommand(command *parse.CommandNode, prints bool) {
	function, named := command.Args[0].(*parse.IdentifierNode)
	if !named {
		return
	}
	h.traits.funcs[function.Ident] = true
	if len(command.Args) < 2 {
		return
	}
	if literal, ok := command.Args[1].(*parse.StringNode); ok && function.Ident == "include" {
		h.traits.absorb(h.outline.Helper(literal.Text), prints)
	} else if ok && prints && function.Ident == "printf" {
		h.traits.noteText(literal.Text)
	}
}

// noteText notes the first key or item that the helper writes.
func (t *traits) noteText(text string) {
	if t.structured || !strings.ContainsAny(text, ":-") {
		return
	}
	if m := keyLine.FindStringSubmatch(text); m != nil {
		t.structured, t.firstKey = true, m[1]
		if strings.HasSuffix(m[0], "- ") {
			t.firstKey = "-"
		}
	}
}

func (t *traits) absorb(other *Helper, printed bool) {
	if other == nil {
		return
	}
	theirs := other.learn()
	for name := range theirs.funcs {
		t.funcs[name] = true
	}
	if printed && theirs.structured && !t.structured {
		t.structured, t.firstKey = true, theirs.firstKey
	}
}

// silent reports whether the helper prints nothing, as one that only sets or checks values.
func (h *Helper) silent() bool {
	if t := h.learn(); t.silent == nil {
		t.silent = new(false) // set first: helpers may include each other
		for node := range tmpl.Walk(h.body()) {
			switch {
			case node.Kind == tmpl.Text && h.File.Source(node.Kept) != "", node.Kind == tmpl.Template, node.Kind == tmpl.Block:
				return false
			case node.Kind == tmpl.Action && len(node.Tag.Pipe.Decl) == 0:
				p := h.outline.describe(newScope(unknown).pipe(node.Tag.Pipe))
				if !p.Expr.Is("fail") && (p.Helper == nil || !p.Only("include") || !p.Helper.silent()) {
					return false
				}
			}
		}
		*t.silent = true
	}
	return *h.traits.silent
}

// mostPrints counts the actions that can print in one run through the nodes.
func mostPrints(nodes []*tmpl.Node) int {
	count := 0
	for _, node := range nodes {
		most := 0
		if node.Kind == tmpl.Template || node.Kind == tmpl.Action && len(node.Tag.Pipe.Decl) == 0 {
			most = 1
		}
		for _, branch := range node.Branches {
			most = max(most, mostPrints(branch.Body))
		}
		count += most
	}
	return count
}

// An Expansion is what a call of a helper may print, and what it reads.
type Expansion struct {
	Outputs []Option // each piece of text or action, with its conditions inside the helper
	Reads   []*Read
	Steps   []*Step
}

// Expand returns the expansion of an include, or nil where its helper is not known.
// Unlike the outline itself, it also follows the helpers of subcharts.
func (o *Outline) Expand(include *Expr) *Expansion {
	name, _ := include.Included()
	helper := o.Helper(name)
	if helper == nil {
		return nil
	}
	if include.expansion == nil {
		include.expansion = o.expand(helper, include.Args[1])
	}
	return include.expansion
}

func (o *Outline) expand(helper *Helper, dot *Expr) *Expansion {
	key := helper.Name + " " + dot.identity()
	if known, ok := o.expansions[key]; ok {
		return known
	}
	aside := o.aside()
	w := newWalker(aside, "")
	w.expansion, w.foreign = &Expansion{}, true
	w.detach(helper, dot, frame{})
	w.expansion.Reads, w.expansion.Steps = aside.Reads, aside.Steps
	o.expansions[key] = w.expansion
	return w.expansion
}

// Breaks reports whether whatever the helper prints starts with a newline.
func (h *Helper) Breaks() bool {
	breaks, _ := h.startsLine(h.body(), maxCalls)
	return breaks
}

// startsLine reports whether the first output of the nodes is a newline, and whether there always is one.
func (h *Helper) startsLine(nodes []*tmpl.Node, calls int) (breaks, prints bool) {
	for _, node := range nodes {
		switch node.Kind {
		case tmpl.Text:
			if text := h.File.Source(node.Kept); text != "" {
				return strings.HasPrefix(strings.TrimLeft(text, " \r"), "\n"), true
			}
		case tmpl.Action, tmpl.Template:
			if breaks, prints := h.actionStartsLine(node, calls); !breaks || prints {
				return breaks, prints
			}
		default:
			for _, branch := range node.Branches {
				if breaks, _ := h.startsLine(branch.Body, calls); !breaks {
					return false, true
				}
			}
		}
	}
	return true, false
}

// actionStartsLine is startsLine for one action or `template` call.
func (h *Helper) actionStartsLine(node *tmpl.Node, calls int) (breaks, prints bool) {
	if node.Kind == tmpl.Action && len(node.Tag.Pipe.Decl) > 0 {
		return true, false
	}
	p := h.outline.describe(newScope(unknown).pipe(node.Tag.Pipe))
	if node.Kind == tmpl.Template {
		p = &Print{Helper: h.outline.Helper(node.Name)}
	}
	if p.Breaks() {
		return true, true
	}
	if p.Helper == nil || calls == 0 || !p.Only("include", "indent") {
		return false, true
	}
	return p.Helper.startsLine(p.Helper.body(), calls-1)
}
