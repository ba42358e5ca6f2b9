package images

import (
	"slices"
	"strings"

	"chartmod/rewrite/tmpl"
)

// A piece is a run of text, or an action, in an image.
type piece struct {
	node *tmpl.Node
	tmpl.Span
}

func (p piece) isText() bool { return p.node.Kind == tmpl.Text }

// A name is the pieces of an image before its tag or digest. They decide what its host is.
type name []piece

// A reader reads images in the source of one file.
type reader struct{ *tmpl.File }

// enders are the characters that end an image in a manifest.
const enders = " \t\r\n\"',}"

// names returns the name that some nodes write from an offset on, or one for each branch where a condition picks it.
// It returns nil where a name is put together across a condition. Closed says that no name goes on after the nodes.
func (r reader) names(nodes []*tmpl.Node, from int, closed bool) []name {
	for i, node := range nodes {
		switch {
		case node.Kind == tmpl.Text:
			kept := r.Text[min(max(node.Kept.Start, from), node.Kept.End):node.Kept.End]
			if rest := strings.TrimLeft(kept, " \t\r\n\"'"); rest != "" {
				return r.name(nodes[i:], node.Kept.End-len(rest), closed)
			}
		case r.isSilent(node):
		case node.Branches == nil:
			return r.name(nodes[i:], node.Start, closed)
		default:
			return r.branches(node, r.endsName(nodes[i+1:], closed))
		}
	}
	return nil
}

func (r reader) branches(node *tmpl.Node, closed bool) (all []name) {
	if node.Kind == tmpl.Range || node.Branches[len(node.Branches)-1].Kind != tmpl.Else {
		return nil
	}
	for _, branch := range node.Branches {
		names := r.names(branch.Body, 0, closed)
		if names == nil {
			return nil
		}
		all = append(all, names...)
	}
	return all
}

// name reads one image, and returns its name unless that goes on where it cannot be followed.
func (r reader) name(nodes []*tmpl.Node, from int, closed bool) []name {
	pieces, isWhole := r.pieces(nodes, from, closed)
	isAllText := isWhole && !slices.ContainsFunc(pieces, func(p piece) bool { return !p.isText() })
	if len(pieces) == 0 || strings.ContainsAny(r.Source(pieces[0].Span)[:1], "|>&*[") {
		return nil
	}
	if short, hasTag := r.beforeTag(pieces); hasTag && !isAllText {
		pieces, isWhole = short, len(short) > 0
	}
	if !isWhole {
		return nil
	}
	return []name{pieces}
}

// pieces returns the text and the actions up to the end of an image or to a condition, and whether a name ends there.
func (r reader) pieces(nodes []*tmpl.Node, from int, closed bool) (pieces name, isWhole bool) {
	for i, node := range nodes {
		if node.Kind != tmpl.Text {
			if node.Branches != nil || r.isSilent(node) {
				return pieces, r.endsName(nodes[i:], closed)
			}
			pieces = append(pieces, piece{node, node.Span})
			continue
		}
		span := tmpl.Span{Start: max(node.Kept.Start, from), End: node.Kept.End}
		end := strings.IndexAny(r.Source(span), enders)
		if end >= 0 {
			span.End = span.Start + end
		}
		if span.Start < span.End {
			pieces = append(pieces, piece{node, span})
		}
		if end >= 0 {
			return pieces, true
		}
	}
	return pieces, closed
}

// beforeTag cuts pieces at the first colon or @ after their last slash. An earlier colon is that of a port.
func (r reader) beforeTag(pieces name) (short name, hasTag bool) {
	for i, p := range slices.Backward(pieces) {
		if !p.isText() {
			continue
		}
		text := r.Source(p.Span)
		path := strings.LastIndexByte(text, '/') + 1
		if at := strings.IndexAny(text[path:], ":@"); at >= 0 {
			if short, hasTag = slices.Clone(pieces[:i]), true; path+at > 0 {
				short = append(short, piece{p.node, tmpl.Span{Start: p.Start, End: p.Start + path + at}})
			}
		}
		if path > 0 {
			break
		}
	}
	return short, hasTag
}

// endsName reports whether all that some nodes may print first is a tag, a digest or the end of the image.
func (r reader) endsName(nodes []*tmpl.Node, closed bool) bool {
	for i, node := range nodes {
		switch {
		case r.isSilent(node):
		case node.Kind == tmpl.Text:
			return strings.ContainsAny(r.Source(node.Kept)[:1], ":@"+enders)
		case node.Branches == nil:
			return false
		default:
			after := r.endsName(nodes[i+1:], closed)
			goesOn := func(b *tmpl.Branch) bool { return !r.endsName(b.Body, after) }
			hasElse := node.Branches[len(node.Branches)-1].Kind == tmpl.Else
			return (hasElse || after) && !slices.ContainsFunc(node.Branches, goesOn)
		}
	}
	return closed
}

// isSilent reports whether a node prints nothing.
func (r reader) isSilent(node *tmpl.Node) bool {
	for inner := range tmpl.Walk([]*tmpl.Node{node}) {
		switch {
		case inner.Kind == tmpl.Text && inner.Kept.Start < inner.Kept.End,
			inner.Kind == tmpl.Action && len(inner.Tag.Pipe.Decl) == 0,
			inner.Kind == tmpl.Template, inner.Kind == tmpl.Block:
			return false
		}
	}
	return true
}
