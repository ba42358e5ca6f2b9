package relevel

import (
	"cmp"
	"slices"
	"strings"

	"chartmod/patterns/internal/depth"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// An evidence is how strongly the chart says that a line belongs in a mapping or a list.
type evidence int

const (
	none    evidence = iota
	untyped          // nothing is known of what may stand there
	label            // any key may, as among labels
	typed            // Kubernetes has the field there
)

// A move takes a block to the level of another parent.
type move struct {
	block
	parent   *outline.Site
	step     int
	evidence evidence
}

func (m move) distance() int { return max(m.step, -m.step) }

// maxMoves bounds the candidates of one problem.
const maxMoves = 10

// Candidates returns the moves that may mend a problem, the likeliest first.
func Candidates(problem rewrite.Problem) (candidates []change.Candidate) {
	if problem.Kind != change.Fails && slices.Contains(kube.SchedulingFields(), problem.Site.Key) {
		return nil // Their own pattern knows which pods they may move.
	}
	var moves []move
	for _, site := range suspects(problem) {
		moves = append(moves, movesOf(site, problem.Kind)...)
	}
	slices.SortStableFunc(moves, func(a, b move) int {
		return cmp.Or(cmp.Compare(b.evidence, a.evidence), cmp.Compare(a.distance(), b.distance()))
	})
	moves = moves[:min(len(moves), maxMoves)]
	for i, m := range moves {
		candidates = append(candidates, change.Candidate{
			Edits: m.shift(m.lines(), m.step), Claims: []change.Claim{m.claim(problem)},
			Tied: i > 0 && m.rivals(moves[i-1]),
		})
	}
	if problem.Kind == change.UnknownField {
		candidates = append(candidates, relocations(problem)...)
	}
	return candidates
}

// rivals reports whether a move is as likely as another. A line is nearer to its level than to others,
// but any width may be written for another.
func (m move) rivals(other move) bool {
	return m.evidence == other.evidence && (m.distance() == other.distance() || m.block[0].Kind == outline.Action)
}

// suspects returns the lines that may have caused a problem. YAML breaks at a wrong line, or soon after it.
func suspects(problem rewrite.Problem) (sites []*outline.Site) {
	const before = 2
	site := firstOnLine(problem.Site)
	if problem.Kind != change.Fails {
		sites = []*outline.Site{site}
	}
	for i := 0; problem.Kind == change.Fails && site != nil && i <= before; i++ {
		if sites = append(sites, site); site.Parent.Kind != outline.Root && isOffLevel(site.Parent) {
			sites = append(sites, firstOnLine(site.Parent))
		}
		if len(site.After) == 0 {
			break
		}
		site = firstOnLine(site.After[0])
	}
	var movable []*outline.Site
	for _, s := range sites {
		if s != nil && isMovable(s) && !slices.Contains(movable, s) {
			movable = append(movable, s)
		}
	}
	return movable
}

// firstOnLine returns the first site of the line of output that a site is on.
func firstOnLine(site *outline.Site) *outline.Site {
	for site != nil && site.Parent != nil && site.Parent.Kind != outline.Root && site.Parent.File == site.File {
		startsALine := site.Print != nil && site.Print.Breaks()
		if startsALine || site.File.LineStart(site.Parent.Offset) != site.File.LineStart(site.Offset) {
			break
		}
		site = site.Parent
	}
	if site == nil || site.Kind == outline.Root {
		return nil
	}
	return site
}

// isOffLevel reports whether a key stands where its parent has no such field, or between two levels.
func isOffLevel(key *outline.Site) bool {
	isStray := key.Kind == outline.Key && key.Parent.Type().Closed() && !key.Parent.Type().Has(key.Key)
	return isStray || len(key.Parent.Children) > 0 && key.Parent.Children[0].Column != key.Column
}

func isMovable(site *outline.Site) bool {
	if p := site.Print; p != nil {
		return p.Indent != nil && site.Block == nil && (p.Breaks() || p.First(site.Shift) == site.Column)
	}
	isLine := site.Kind == outline.Key || site.Kind == outline.Item
	return isLine && site.Block == nil && site.File.StartsLine(site.Offset)
}

// movesOf returns the moves of a line to each mapping or list that is open where it stands.
func movesOf(site *outline.Site, kind change.ProblemKind) (moves []move) {
	var seen []*outline.Site
	for _, tip := range site.After {
		for parent := tip; parent != nil && !slices.Contains(seen, parent); parent = parent.Parent {
			seen = append(seen, parent)
			column, isOpen := levelIn(parent, site)
			found := evidenceFor(parent, site)
			if kind != change.Fails && (found < label || found == label && parent.Parent != site.Parent) {
				continue // What renders is moved only for a good reason.
			}
			for _, b := range blocks(site) {
				if isOpen && found != none && column != site.Column && column >= site.Shift {
					moves = append(moves, move{b, parent, column - site.Column, found})
				}
			}
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(a.awkwardness(), b.awkwardness()) })
	return moves
}

// awkwardness is 0 where the lines that a move leaves behind are one step below the moved key, as is usual.
func (m move) awkwardness() int {
	whole := following(m.block[0], false)
	next := slices.IndexFunc(whole, func(s *outline.Site) bool { return firstOnLine(s) != whole[0] })
	if len(m.block) == 1 && next > 0 && whole[next].Column == whole[0].Column+m.step+2 {
		return 0
	}
	return 1
}

// levelIn returns the column of the lines that a parent holds before a site, or would hold.
func levelIn(parent, site *outline.Site) (column int, isOpen bool) {
	for _, child := range parent.Children {
		isLine := child.Print == nil || child.Print.Indent != nil
		if child.ID < site.ID && isLine && child.Kind != outline.Scalar && !depth.Exclusive(child, site) {
			return child.Column, parent.Opens() || child.Print != nil || parent.Kind == outline.Item
		}
	}
	if parent.Kind == outline.Root {
		return 0, true
	}
	// The lines after it show the level of a key's first line.
	for _, child := range parent.Children {
		if child.ID > site.ID && child.Kind == site.Kind && child.Column != site.Column {
			return child.Column, parent.Opens()
		}
	}
	return parent.Column + 2, parent.Opens()
}

func evidenceFor(parent, site *outline.Site) evidence {
	t := parent.Type()
	isOther := func(kind outline.Kind) bool {
		return slices.ContainsFunc(parent.Children, func(s *outline.Site) bool { return s.Kind == kind && s.ID < site.ID })
	}
	isTwice := slices.ContainsFunc(parent.Keys(site.Key), func(s *outline.Site) bool {
		return s != site && !depth.Exclusive(s, site) && s.Column != site.Column
	})
	switch {
	case site.Kind == outline.Action:
		return untyped
	case site.Kind == outline.Item && (parent.Kind != outline.Key || isOther(outline.Key)):
		return none
	case site.Kind == outline.Key && (isTwice || isOther(outline.Item)):
		return none
	case t.Shape() == "":
		return untyped
	case site.Kind == outline.Item && slices.ContainsFunc(site.Children, isForeignTo(t.Field(change.Each))):
		return none
	case site.Kind == outline.Item && t.Shape() == change.Array, site.Kind == outline.Key && t.Has(site.Key):
		return typed
	case site.Kind == outline.Key && t.Free() && !site.Opens() && !strings.Contains(site.Key, outline.Hole):
		return label
	default:
		return none
	}
}

func isForeignTo(t kube.Type) func(*outline.Site) bool {
	return func(key *outline.Site) bool { return key.KeyEnd > 0 && t.Closed() && !t.Has(key.Key) }
}

// claim says that the problem goes, and that what the block's keys held is in their new parent.
func (m move) claim(problem rewrite.Problem) change.Claim {
	claim := change.Claim{At: problem.Site.ID, Want: change.Want{Gone: problem.Kind}}
	if problem.Kind == change.Fails {
		return claim
	}
	for _, key := range m.heads() {
		from, to := problem.Field.Parent().Child(key.Key), m.parent.Path().Child(key.Key)
		claim.Moves = append(claim.Moves, change.Shift{From: change.Region{Path: from}, To: change.Region{Path: to}})
	}
	return claim
}
