package outline

import (
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/tmpl"
)

// maxCalls is how many helpers deep the outline follows includes.
const maxCalls = 12

// A walker goes through one template as a render would, but into every branch.
type walker struct {
	*Outline
	cursor
	template string
	home     *Document // that of the manifest, also while a detached helper is walked
	calls    []*Helper
	seen     map[string]bool // detached calls, which are walked once for a document

	expansion *Expansion // collects the outputs of the outermost helper
	foreign   bool       // follow the helpers of subcharts too
}

// A frame is where in the templates a walker is.
type frame struct {
	file   *tmpl.File
	scope  Scope
	guards *Guard
	caller *Site
	shift  int
}

func newWalker(o *Outline, template string) *walker {
	return &walker{Outline: o, template: template}
}

func (w *walker) nodes(nodes []*tmpl.Node, f frame) {
	for i, node := range nodes {
		if w.spent++; w.spent > MaxSites {
			return
		}
		rest := ""
		if i+1 < len(nodes) && nodes[i+1].Kind == tmpl.Text {
			rest, _, _ = strings.Cut(f.file.Source(nodes[i+1].Kept), "\n")
			rest = strings.TrimSuffix(rest, "\r")
		}
		switch node.Kind {
		case tmpl.Text:
			if text := strings.TrimSpace(f.file.Source(node.Kept)); text != "" && w.expansion != nil {
				w.output(&Expr{Op: Literal, Literal: text}, f)
			}
			w.step(node.Span, node.In, nil, f)
			w.text(node, f)
		case tmpl.Comment, tmpl.Jump:
			w.step(node.Span, node.In, nil, f)
		case tmpl.Template, tmpl.Block:
			name := &Expr{Op: Literal, Literal: node.Name}
			w.action(node, &Expr{Op: Call, Func: "include", Args: []*Expr{name, f.scope.pipe(node.Tag.Pipe)}}, rest, f)
		case tmpl.Action:
			e := f.scope.pipe(node.Tag.Pipe)
			if len(node.Tag.Pipe.Decl) == 0 {
				w.eachTarget(node, e, rest, f)
				continue
			}
			step := w.step(node.Span, node.In, e, f)
			step.pipe = node.Tag.Pipe
			w.read(e, Passed, nil, f)
			w.end(step)
			f.scope = bind(node.Tag.Pipe, e, f)
		case tmpl.If, tmpl.With, tmpl.Range:
			w.branches(node, f)
		}
	}
}

func (w *walker) output(e *Expr, f frame) {
	if w.expansion != nil && len(w.calls) == 1 {
		w.expansion.Outputs = append(w.expansion.Outputs, Option{f.guards, e})
	}
}

// bind declares or assigns the last variable of a pipeline.
func bind(pipe *parse.PipeNode, e *Expr, f frame) Scope {
	if len(pipe.Decl) == 0 {
		return f.scope
	}
	name := pipe.Decl[len(pipe.Decl)-1].Ident[0]
	if !pipe.IsAssign {
		return f.scope.declare(name, e)
	}
	v := f.scope.find(name)
	v.expr = &Expr{Op: Choice, Options: []Option{{f.guards, e}, {nil, v.expr}}}
	return f.scope
}

func (w *walker) branches(node *tmpl.Node, f frame) {
	w.settle(false)
	start := w.cursor
	var ends []cursor
	outer, last := f, f.guards
	for _, branch := range node.Branches {
		inner := f
		if pipe := branch.Tag.Pipe; pipe != nil {
			e := f.scope.pipe(pipe)
			step := w.step(branch.Tag.Span, node.In, e, f)
			step.pipe = pipe
			w.read(e, conditionUse(branch), nil, f)
			w.end(step)
			inner.guards = &Guard{e, true, f.file, branch, f.guards}
			step.Opens, last = inner.guards, inner.guards
			f.guards = &Guard{e, false, f.file, branch, f.guards}
			if branch.Kind == tmpl.Range {
				e = e.field("*")
			}
			if len(pipe.Decl) == 2 {
				f.scope = f.scope.declare(pipe.Decl[0].Ident[0], unknown)
			}
			f.scope = bind(pipe, e, f)
			if inner.scope = f.scope; branch.Kind != tmpl.If {
				inner.scope.dot = e
			}
		} else {
			w.step(branch.Tag.Span, node.In, nil, outer).Opens = last
		}
		w.cursor = start
		w.nodes(branch.Body, inner)
		w.settle(false)
		ends = append(ends, w.cursor)
	}
	if node.Branches[len(node.Branches)-1].Kind != tmpl.Else {
		ends = append(ends, start)
	}
	w.join(start, ends)
	w.step(node.Close.Span, node.In, nil, outer).Opens = last
}

func conditionUse(branch *tmpl.Branch) Use {
	switch {
	case branch.Kind != tmpl.Range:
		return Tested
	case len(branch.Tag.Pipe.Decl) == 2 && !isIndex(branch.Tag.Pipe.Decl[0].Ident[0]):
		return Paired
	default:
		return Ranged
	}
}

func isIndex(name string) bool {
	lower := strings.ToLower(name)
	isSpeltOut := lower == "$ind" || strings.Contains(lower, "index") || strings.Contains(lower, "idx")
	return len(name) == 2 && name != "$k" || isSpeltOut
}

func (w *walker) action(node *tmpl.Node, e *Expr, rest string, f frame) {
	step := w.step(node.Tag.Span, node.In, e, f)
	step.pipe = node.Tag.Pipe
	defer w.end(step)
	w.output(e, f)
	p := w.describe(e)
	p.Rest = rest
	var inlined *Expr
	if h := p.Helper; h != nil && w.follows(h) && h.Structured() && p.Direct {
		last := len(p.Through) - 1
		around := Print{Through: p.Through[:last]}
		keepsIndent := p.Indent != nil || !p.Calls("indent", "nindent")
		if p.Through[last].Is("include") && around.Only("indent", "nindent", "trim") && keepsIndent {
			inlined, p.Inlined = p.Through[last], true
		}
	}
	w.read(e, Dumped, inlined, f)
	if p.Value != nil && p.Helper != nil && p.Dumps() && !p.Helper.Own {
		w.note(p.Value, Dumped, f)
	}
	if p.Helper != nil && p.Only("include") && p.Helper.silent() {
		return
	}
	site := w.print(node, p, f)
	if inlined == nil {
		return
	}
	inner := frame{p.Helper.File, newScope(inlined.Args[1]), f.guards, site, f.shift}
	if p.Indent != nil {
		inner.shift += p.Indent.Width
	}
	w.enter(p.Helper, inner)
	w.settle(false)
}

func (w *walker) follows(h *Helper) bool {
	return (h.Own || w.foreign) && len(w.calls) < maxCalls && !slices.Contains(w.calls, h)
}

// detach walks a helper whose output does not become lines of the document.
func (w *walker) detach(h *Helper, dot *Expr, f frame) {
	key := h.Name + " " + dot.identity()
	if w.seen[key] {
		return
	}
	outside := w.cursor
	w.startDocument(h.File, true)
	w.seen[key] = true
	w.enter(h, frame{file: h.File, scope: newScope(dot), guards: f.guards})
	w.endLine()
	w.cursor = outside
}

func (w *walker) note(value *Expr, use Use, f frame) {
	w.Reads = append(w.Reads, &Read{value.Path, use, w.home, f.guards, f.file, value})
}

// read records what an expression does with values, and walks the helpers that it includes.
func (w *walker) read(e *Expr, use Use, inlined *Expr, f frame) {
	w.noteDefaults(e)
	if e.Op == Value {
		w.note(e, use, f)
		return
	}
	if e.Op == Context && strings.HasPrefix(e.Path.Last(), "Is") && e.Path[0] == "Release" {
		w.AsksForUpgrade = true
	}
	if e.Borrowed || e.Op != Call {
		// Its reads were recorded where it was bound; only this use of them is new.
		if p := w.describe(e); use != Passed && p.Value != nil && p.Helper == nil {
			w.note(p.Value, use, f)
		}
		return
	}
	for i, arg := range e.Args {
		w.read(arg, argumentUse(e, i, use), inlined, f)
		if arg.Op == Value && e.Is("concat", "uniq", "compact", "sortAlpha") {
			w.note(arg, Ranged, f)
		}
	}
	switch {
	case e.Is("hasKey") && len(e.Args) == 2:
		if probed := e.Args[0].index(e.Args[1]); probed.Op == Value {
			w.note(probed, Probed, f)
		}
	case e.Is("until", "untilStep", "seq", "repeat", "randAlphaNum", "randAlpha", "randNumeric", "randAscii"):
		for _, value := range e.Values() {
			w.counted = append(w.counted, value.Path)
		}
	case e.Is("fail"):
		w.Demands[w.template] = append(w.Demands[w.template], Demand{f.guards, nil})
	case e.Is("required") && len(e.Args) == 2:
		w.Demands[w.template] = append(w.Demands[w.template], Demand{f.guards, e.Args[1]})
	case e != inlined:
		name, ok := e.Included()
		if h := w.Helper(name); ok && h != nil && w.follows(h) {
			w.detach(h, e.Args[1], f)
		} else if ok && h != nil && !h.Own {
			w.callBack(e.Args[1], f)
		} else if ok && h == nil && !strings.Contains(name, "/templates/") && !slices.Contains(w.Missing, name) {
			w.Missing = append(w.Missing, name)
		}
	}
}

func argumentUse(call *Expr, i int, use Use) Use {
	switch call.Func {
	case "toYaml", "mustToYaml", "toYamlPretty", "toJson", "mustToJson", "toPrettyJson", "toRawJson", "toToml",
		"toString", "keys", "values", "len", "join":
		return Dumped
	case "eq", "ne":
		return Compared
	case "not", "empty":
		return Tested
	case "tpl":
		if i == 0 {
			return Dumped
		}
	case "and", "or", "default", "coalesce", "required", "omit", "merge", "mergeOverwrite", "deepCopy", "concat",
		"indent", "nindent", "quote", "b64enc", "trim":
		return use
	}
	return Passed
}
