package outline

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// maxTips is how many of the sites that may come last are remembered.
const maxTips = 8

// A cursor is where in the output a walker is. Each branch starts from a copy.
type cursor struct {
	doc  *Document
	tips []*Site // the sites that may be the last one printed
	line line
}

// A line is the line of output that is being printed.
type line struct {
	width   int
	pending string // text that is not yet known to be a key or a scalar
	from    origin // where pending starts
	site    *Site  // the last key, dash, scalar or dump on the line
	valued  bool   // site's key is complete, and what follows is its value
	value   string
	comment bool
}

type origin struct {
	frame
	node           *tmpl.Node
	offset, column int
}

func (l line) blank() bool { return l.site == nil && l.pending == "" && !l.comment }

func (w *walker) startDocument(file *tmpl.File, detached bool) {
	doc := &Document{Template: w.template, Detached: detached}
	doc.Root = &Site{Kind: Root, File: file, Doc: doc, Column: -1}
	w.Documents = append(w.Documents, doc)
	w.cursor = cursor{doc: doc, tips: []*Site{doc.Root}}
	if !detached || w.home == nil {
		w.home, w.seen = doc, map[string]bool{}
	}
	doc.Home = w.home
}

// join goes on after a control structure, from where its first branch that prints has ended.
func (w *walker) join(start cursor, ends []cursor) {
	hasMoved := func(end cursor) bool { return end.tips[0] != start.tips[0] || end.line != start.line }
	w.cursor = ends[max(0, slices.IndexFunc(ends, hasMoved))]
	tips := slices.Clone(w.tips)
	for _, end := range ends {
		for _, tip := range end.tips {
			if tip.Doc == w.doc && !slices.Contains(tips, tip) {
				tips = append(tips, tip)
			}
		}
	}
	if len(tips) > maxTips {
		tips = append(tips[:maxTips-1], tips[len(tips)-1])
	}
	w.tips = tips
}

func (w *walker) text(node *tmpl.Node, f frame) {
	offset := node.Kept.Start
	if offset == 0 && strings.HasPrefix(f.file.Source(node.Kept), change.BOM) {
		offset = len(change.BOM)
	}
	for piece := range strings.Lines(f.file.Text[offset:node.Kept.End]) {
		w.spent++
		w.write(strings.TrimRight(piece, "\r\n"), origin{frame: f, node: node, offset: offset})
		if strings.HasSuffix(piece, "\n") {
			w.endLine()
			w.line.width = f.shift
		}
		offset += len(piece)
	}
}

func (w *walker) write(text string, from origin) {
	l := &w.line
	switch {
	case l.valued:
		l.value += text
		if l.site.Kind != Action {
			l.site.Inline = l.value
		}
	case l.pending != "":
		l.pending += text
	case !l.comment:
		l.pending = strings.TrimLeft(text, " \t")
		margin := len(text) - len(l.pending)
		l.from = from
		l.from.offset, l.from.column = from.offset+margin, l.width+margin
	}
	l.width += len(text)
}

func (w *walker) endLine() {
	w.settle(true)
	w.line = line{}
}

// settle turns the pending text into sites, as far as it is clear what it is.
func (w *walker) settle(whole bool) {
	l := &w.line
	for l.pending != "" {
		text, from := l.pending, l.from
		colon := keyEnd(text)
		switch {
		case from.column == 0 && strings.HasPrefix(text, "---"):
			w.startDocument(from.file, w.doc.Detached)
		case text[0] == '#':
			l.pending, l.comment = "", true
		case text == "-" || strings.HasPrefix(text, "- "):
			l.site = w.add(&Site{Kind: Item}, from)
			l.pending = strings.TrimLeft(text[1:], " ")
			l.from.offset += len(text) - len(l.pending)
			l.from.column += len(text) - len(l.pending)
		case colon > 0:
			key := &Site{Kind: Key, Key: strings.Trim(strings.TrimSpace(text[:colon]), `"'`), Inline: text[colon+1:]}
			if key.Key == text[:colon] && !strings.Contains(key.Key, Hole) {
				key.KeyEnd = from.offset + colon
			}
			l.site, l.pending, l.valued, l.value = w.add(key, from), "", true, key.Inline
		case whole:
			if l.site == nil {
				l.site = w.add(&Site{Kind: Scalar}, from)
			}
			l.site.Inline, l.pending, l.valued, l.value = text, "", true, text
		default:
			return
		}
	}
}

// keyEnd returns where the colon of the key that starts text is, or -1.
func keyEnd(text string) int {
	from := 0
	switch text[0] {
	case '[', '{', '|', '>':
		return -1
	case '"', '\'':
		if from = 1 + strings.IndexByte(text[1:], text[0]); from == 0 {
			return -1
		}
	}
	for i := from; i < len(text); i++ {
		if text[i] == ':' && (i+1 == len(text) || text[i+1] == ' ' || text[i+1] == '\t') {
			return i
		}
	}
	return -1
}

var (
	keyRest     = regexp.MustCompile(`^[^\s:]*\s?:(\s|$)`)
	commentRest = regexp.MustCompile(`^[ \t]+#`)
)

// print adds the site of an action.
func (w *walker) print(node *tmpl.Node, p *Print, f frame) *Site {
	from := origin{frame: f, node: node, offset: node.Start, column: f.shift}
	inKey := (!w.line.valued || p.Breaks()) && !p.Inlined && (p.Indent == nil || !p.Dumps()) && keyRest.MatchString(p.Rest)
	if inKey && p.Indent != nil { // {{ $name | indent 2 }}: |
		if p.Breaks() {
			w.endLine()
			w.line.width = f.shift
		}
		w.line.width += p.Indent.Width
	}
	w.settle(!inKey)
	l := &w.line
	p.Lead, p.Before = l.width, l.value
	// Only a trim marker has taken it to the end of a comment.
	belowComment := l.comment && p.Indent != nil && f.file.StartsLine(node.Start)
	switch {
	case belowComment:
		p.Position = AfterText
	case l.comment:
		p.Position = InComment
	case inKey && !l.valued:
		p.Position = InKey
	case l.blank():
		p.Position = Alone
	case strings.TrimSpace(l.value) != "" || l.site.Kind == Action:
		p.Position = AfterText
	case l.site.Kind == Item:
		p.Position = AfterDash
	default:
		p.Position = AfterKey
	}
	if p.Indent != nil {
		from.column += p.Indent.Width
	}
	site := &Site{Kind: Action, Print: p}
	ownLine := p.Position != InKey && (p.Breaks() || p.Position == Alone)
	switch {
	case ownLine && !p.Inlined:
		if !p.Breaks() && !p.Dumps() && p.Indent == nil {
			from.column = l.width
		}
		// The first line decides what the rest was meant to be part of.
		later := from.column
		from.column = p.First(f.shift)
		w.add(site, from).Column = later
		w.line = line{width: from.column + 1, site: site, valued: true, value: Hole}
	case p.Inlined:
		// The helper's own lines take their places; the action only marks where they start.
		tips := w.tips
		later := from.column
		if ownLine {
			from.column = p.First(f.shift)
			w.add(site, from).Column = later
		} else {
			w.beside(site, from)
		}
		site.Parent.Children = slices.DeleteFunc(site.Parent.Children, func(s *Site) bool { return s == site })
		if w.tips = tips; p.Breaks() {
			w.line = line{}
		}
		w.line.width = p.First(f.shift)
	default:
		w.beside(site, from)
		if p.Position == AfterDash {
			l.valued = true
		}
		w.write(Hole, from)
	}
	if p.Indent != nil && site.Block == nil && commentRest.MatchString(p.Rest) {
		p.Rest = ""
	}
	return site
}

// beside adds an action that goes on in the line before it.
func (w *walker) beside(site *Site, from origin) {
	parent := w.line.site
	if parent == nil && w.line.comment && site.Print.Position == AfterText {
		parent, _ = fit(w.tips[0], from.column, Action, from.guards)
	} else if parent == nil {
		parent, _ = fit(w.tips[0], w.line.width, Key, from.guards)
	} else if parent.Kind == Action {
		parent = parent.Parent
	}
	w.adopt(site, parent, from)
}

// add puts a site that starts a line, or follows a dash, below its parent.
func (w *walker) add(site *Site, from origin) *Site {
	var parent *Site
	best := -1
	for _, tip := range w.tips {
		if candidate, score := fit(tip, from.column, site.Kind, from.guards); score > best {
			parent, best = candidate, score
		}
	}
	w.adopt(site, parent, from)
	w.tips = []*Site{site}
	return site
}

func (w *walker) adopt(site, parent *Site, from origin) {
	site.ID, site.Doc, site.Parent, site.After = len(w.Sites), w.doc, parent, w.tips
	site.File, site.Node, site.Offset, site.Caller = from.file, from.node, from.offset, from.caller
	site.Guards, site.Scope, site.Column, site.Shift = from.guards, from.scope, from.column, from.shift
	if site.Block = parent.Block; site.Block == nil && parent.OpensBlock() {
		site.Block = parent
	}
	parent.Children = append(parent.Children, site)
	w.doc.Sites = append(w.doc.Sites, site)
	w.Sites = append(w.Sites, site)
}

// fit returns the parent that a line at a column has if it follows tip, and how
// likely that is. A conditional block at a wrong depth must not take the lines after it.
func fit(tip *Site, column int, kind Kind, guards *Guard) (parent *Site, score int) {
	var sibling *Site
	for parent = tip; !holds(parent, column, kind); parent = parent.Parent {
		sibling = parent
	}
	switch {
	case sibling == nil && parent.Kind == Root && column > 0:
	case sibling == nil && (parent.Opens() || parent.OpensBlock()):
		// A branch that was not taken may have shown where the parent's children stand.
		if score = 4; len(parent.Children) > 0 && parent.Children[0].Kind != Action && parent.Children[0].Column != column {
			score = 2
		}
	case sibling == nil || sibling.Column != column:
	case sibling.Kind == kind && kind != Action || kind == Action && sibling.Kind != Action:
		score = 4
	default:
		score = 2
	}
	if guards.Within(parent.Guards) {
		score++
	}
	return parent, score
}

func holds(site *Site, column int, kind Kind) bool {
	switch {
	case site.Kind == Root:
		return true
	case site.Kind == Scalar, site.Kind == Action:
		return false
	case site.Kind == Key && site.Column == column && site.Opens():
		// A list may be level with its key, and so may an action that prints one.
		return kind == Item ||
			kind == Action && !slices.ContainsFunc(site.Children, func(s *Site) bool { return s.Column > column })
	default:
		return site.Column < column
	}
}
