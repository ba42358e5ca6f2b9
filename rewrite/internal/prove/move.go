package prove

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/reach"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/outline"
)

// A Moved is a chart in which a value has been moved.
type Moved struct {
	change.Move
	Chart     *chart.Chart      // with its new conditions
	Texts     map[string]string // the files that change
	NewValues map[string]any    // its defaults
	Helper    string            // the file that keeps old keys working
	Earlier   []change.Move     // those that it has made before
	Notice    string            // what NOTES.txt, or a strict failure, says to those who set the old key
	// Prose and Strings say what has become of the old key in a message, and in the strings of some values.
	Prose   func(string) string
	Strings func(map[string]any) map[string]any
}

// A MoveProof says what the renders of a move have seen.
type MoveProof struct {
	Coverage
	Proved int
	Seen   bool          // the old key was seen to change the render
	Unseen []change.Path // the values that are read, and were not
}

// maxPlaces is how many reads of one value in one template get values of their own.
const maxPlaces = 6

type moveProver struct {
	*Prover
	Moved
	MoveProof
	after      *render.Engine
	validators [2]*schema.Validator // before and after
	done       map[string]string    // by trial, what prove returned
}

// ProveMove renders the old chart with the old key, and the new chart with the old
// key, with the new key, and with the old values.yaml. It does so for the chart's
// and the user's sets, and for samples of each value that moves, with values
// that reach its reads. The error is a *Difference.
func (p *Prover) ProveMove(moved Moved) (MoveProof, error) {
	m := &moveProver{Prover: p, Moved: moved, done: map[string]string{}}
	var err error
	if m.after, err = render.New(moved.Chart, p.missing(), p.config.Beat); err != nil {
		return MoveProof{}, err
	}
	defer m.after.Close()
	if data, ok := p.chart.Read(chart.SchemaFile); ok && !p.chart.Hidden(chart.SchemaFile) {
		m.validators[0], _ = schema.Compile(data) // it has been checked
		if text, changed := moved.Texts[chart.SchemaFile]; changed {
			data = []byte(text)
		}
		if m.validators[1], err = schema.Compile(data); err != nil {
			return MoveProof{}, &Difference{Reason: err.Error()}
		}
	}
	leaves := m.leaves()
	if err := m.proveSets(leaves); err != nil {
		return MoveProof{}, err
	}
	for _, leaf := range leaves {
		if err := m.proveLeaf(leaf); err != nil {
			return MoveProof{}, err
		}
	}
	if err := m.proveEarlier(); err != nil {
		return MoveProof{}, err
	}
	m.Untested = append(m.Untested, p.standIns()...)
	return m.MoveProof, nil
}

// leaves returns the values that move: those with a default, and those that are only read.
func (m *moveProver) leaves() []change.Path {
	var leaves []change.Path
	var walk func(change.Path)
	walk = func(path change.Path) {
		value, _ := path.In(m.chart.Defaults())
		section, isSection := value.(map[string]any)
		steps := slices.Collect(maps.Keys(section))
		for _, read := range m.Outline.ReadsBelow(path) {
			if step := read.Path[len(path)]; step != change.Each && (isSection || value == nil) {
				steps = append(steps, step)
			}
		}
		if slices.Sort(steps); len(steps) == 0 {
			leaves = append(leaves, path)
		}
		for _, step := range slices.Compact(steps) {
			walk(path.Child(step))
		}
	}
	walk(m.Old)
	return leaves
}

// samples returns a value that is not empty, the empty one of its type, and null.
func (m *moveProver) samples(leaf change.Path, state reach.State) []any {
	now, full := reach.Get(state.Values, leaf), m.Fill(leaf, state)
	if now == nil {
		now = reach.Get(m.NewValues, m.Path(leaf)) // where a move is made strict
	}
	switch now := now.(type) {
	case string:
		if now != "" && change.TypeOf(full) != change.String {
			full = render.Placeholder
		}
	case bool:
		full = true
	case float64:
		full = int64(now) + 1 // as --set gives it
	}
	empty := map[change.Type]any{change.String: "", change.Boolean: false, change.Number: int64(0), change.Array: []any{}, change.Object: map[string]any{}}
	samples := []any{full, empty[change.TypeOf(full)], nil}
	if now != nil && !slices.ContainsFunc(samples, func(sample any) bool { return reflect.DeepEqual(sample, now) }) {
		samples = append(samples, now)
	}
	return samples
}

func (m *moveProver) proveSets(leaves []change.Path) error {
	for i, set := range m.sets {
		user, own := set.Values, i < len(m.sets)-len(m.config.Values)
		if _, _, err := m.engine.Whole(nil, nil, user, m.config.Cluster); err != nil {
			user = m.repairWhole(set.Name)
		}
		before, err := m.prove(trialOfMove{name: set.Name, user: user, own: own, cluster: m.config.Cluster})
		if err != nil {
			return err
		}
		if before == "" {
			m.Untested = append(m.Untested, fmt.Sprintf("With %s the whole chart does not render, so its templates were compared one by one.", set.Name))
			for _, template := range m.manifestTemplates() {
				if _, err := m.prove(trialOfMove{name: set.Name, user: user, own: own, cluster: m.config.Cluster, template: template}); err != nil {
					return err
				}
			}
			continue
		}
		m.Sets = append(m.Sets, set.Name)
		// Whole renders with every value changed would show a read that no outline has seen.
		for form, how := range []string{"set", "empty"} {
			all := user
			for _, leaf := range leaves {
				all = leaf.Set(all, m.samples(leaf, m.Defaults)[form])
			}
			other, err := m.prove(trialOfMove{name: fmt.Sprintf("%s and %s %s", set.Name, m.Old, how), user: all, own: own, cluster: m.config.Cluster})
			if err != nil {
				return err
			}
			m.Seen = m.Seen || other != "" && other != before
		}
	}
	return nil
}

// proveEarlier sets each key that was moved to, into or around the old key before.
func (m *moveProver) proveEarlier() error {
	for _, earlier := range m.Earlier {
		leaf := earlier.New
		switch {
		case earlier.Strict:
			continue
		case earlier.New.Within(m.Old):
		case m.Old.Within(earlier.New) && !m.Strict:
			leaf = m.Old
		default:
			continue
		}
		key := earlier.Old.Child(leaf[len(earlier.New):]...)
		for _, sample := range m.samples(leaf, m.Defaults) {
			if _, err := m.prove(trialOfMove{name: key.String() + " set", user: key.Set(nil, sample), earlier: true, cluster: m.config.Cluster}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *moveProver) proveLeaf(leaf change.Path) error {
	reads := slices.Concat(m.Outline.ReadsOf(leaf), m.Outline.ReadsBelow(leaf))
	for path := leaf.Parent(); path.Within(m.Old); path = path.Parent() {
		reads = append(reads, m.Outline.ReadsOf(path)...)
	}
	reads = slices.DeleteFunc(reads, func(read *outline.Read) bool { return read.File.Name == m.Helper })
	seen := false
	tried, places := map[*outline.Guard]bool{}, map[string]int{}
	for _, read := range reads {
		template := read.Doc.Template
		for _, guards := range m.around(read) {
			if guards != nil && tried[guards] || places[template] == maxPlaces {
				continue
			}
			tried[guards] = true
			places[template]++
			matters, err := m.proveAt(leaf, template, guards)
			if err != nil {
				return err
			}
			seen = seen || matters
		}
	}
	if m.Seen = m.Seen || seen; !seen && len(reads) > 0 {
		m.Unseen = append(m.Unseen, leaf)
	}
	return nil
}

// around returns the guards of a read and, where it is part of a condition, those
// of that branch: in `and a b`, b matters only while a holds.
func (m *moveProver) around(read *outline.Read) []*outline.Guard {
	if read.Expr.Node != nil && read.Use != outline.Dumped {
		for _, site := range read.Doc.Sites {
			for g := site.Guards; g != nil; g = g.Outer {
				if g.Want && g.File == read.File && g.Branch.Tag.Holds(int(read.Expr.Node.Position())) {
					return []*outline.Guard{read.Guards, g}
				}
			}
		}
	}
	return []*outline.Guard{read.Guards}
}

// proveAt tries the samples of a value while some guards hold, and reports whether they render differently.
func (m *moveProver) proveAt(leaf change.Path, template string, guards *outline.Guard) (bool, error) {
	state, _, found := m.find(m.Defaults, template, m.in(m.source, template), func(*render.Output) bool { return true }, guards)
	if !found {
		return false, nil
	}
	digests := map[string]bool{}
	for _, sample := range m.samples(leaf, state) {
		user := leaf.Set(reach.Over(m.Defaults.Values, state.Values), sample)
		name := fmt.Sprintf("%s: %s", leaf, strings.Join(strings.Fields(reach.YAML(sample)), " "))
		digest, err := m.prove(trialOfMove{name: name, user: user, own: true, cluster: state.Cluster, template: template})
		if err != nil {
			return false, err
		}
		digests[digest] = true
	}
	delete(digests, "")
	return len(digests) > 1, nil
}

// A trialOfMove is one set of values, written with the old key.
type trialOfMove struct {
	name     string
	user     map[string]any
	own      bool // its template strings are the chart's, and are rewritten with it
	earlier  bool // it sets an earlier key, whose notice is another
	cluster  render.Cluster
	template string // the only one to render, or ""
}

// prove returns a digest of what the old chart renders, or "" where it does not.
func (m *moveProver) prove(t trialOfMove) (string, error) {
	key := fmt.Sprintf("%s %v %#v", t.template, t.cluster, t.user)
	if digest, done := m.done[key]; done {
		return digest, nil
	}
	blanks := map[string]string{}
	if t.template != "" {
		needed := m.source.Includes(append(m.source.Shared(), t.template)...)
		for _, name := range m.source.Names() {
			if !slices.Contains(needed, name) {
				blanks[name] = ""
			}
		}
	}
	before, refusals, err := m.engine.Whole(blanks, nil, t.user, t.cluster)
	if m.done[key] = ""; err != nil {
		return "", nil //nolint:nilerr // nobody has installed the chart with these values
	}
	texts := maps.Clone(m.Texts)
	maps.Copy(texts, blanks)
	valid := len(m.validators[0].Violations(Merged(m.chart.Defaults(), t.user))) == 0
	for _, side := range m.sides(t) {
		merged := Merged(side.defaults, side.user)
		_, uses := m.Old.In(merged)
		_, nulls := m.Old.In(side.user)
		told := uses && t.template == "" && !t.earlier
		after, newRefusals, err := m.after.Whole(texts, side.defaults, side.user, t.cluster)
		var difference *Difference
		switch {
		case m.Strict && told && err == nil && !slices.Contains(newRefusals, m.Notice):
			difference = &Difference{Reason: "the chart does not fail"}
		case m.Strict && (uses || nulls || side.reused):
		case err != nil:
			difference = &Difference{Reason: "the chart no longer renders: " + err.Error()}
		case !slices.EqualFunc(refusals, newRefusals, m.alike):
			difference = &Difference{Reason: "the chart's own checks refuse the values in another way"}
		default:
			difference = m.compare(before, after, told)
		}
		if violations := m.validators[1].Violations(merged); difference == nil && valid && len(violations) > 0 {
			difference = &Difference{Reason: chart.SchemaFile + " would refuse the values: " + violations[0]}
		}
		if difference != nil {
			difference.Reason = "with " + t.name + side.how + ", " + difference.Reason
			return "", difference
		}
	}
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		_, _ = fmt.Fprintln(digest, name, before[name].Text) // a hash takes all
	}
	m.done[key] = string(digest.Sum(fmt.Append(nil, refusals)))
	m.Proved++
	return m.done[key], nil
}

// A side is one way in which a user gives a trial's values to the new chart.
type side struct {
	how            string
	defaults, user map[string]any
	reused         bool
}

func (m *moveProver) sides(t trialOfMove) []side {
	user := t.user
	if t.own {
		user = m.Strings(user)
	}
	sides := []side{{defaults: m.NewValues, user: user}}
	if _, sets := m.Old.In(user); sets {
		sides = append(sides, side{" under its new name", m.NewValues, m.Values(m.Strings(user)), false})
	}
	return append(sides, side{" and the old values.yaml, as under --reuse-values", m.chart.Defaults(), t.user, true})
}

func (m *moveProver) alike(a, b string) bool { return m.Prose(a) == m.Prose(b) }

// compare takes manifests that are the same, and notes that only gain notices.
func (m *moveProver) compare(before, after map[string]*render.Output, notifies bool) *Difference {
	const notes = "templates/NOTES.txt"
	for _, name := range slices.Sorted(maps.Keys(after)) {
		switch old, now := before[name], after[name]; {
		case name == notes && notifies && !strings.Contains(now.Text, m.Notice):
			return &Difference{name, "NOTES.txt does not tell of the new key"}
		case name == notes && (old == nil || m.alike(withoutNotices(old.Text), withoutNotices(now.Text))):
		case old == nil:
			return &Difference{name, name + " renders, and did not"}
		case old.Text == now.Text:
		case strings.HasSuffix(name, "NOTES.txt") || old.Failure() != nil:
			return &Difference{name, name + " prints another text"}
		case differs(old, now) != "":
			return &Difference{name, "the chart " + differs(old, now)}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == nil {
			return &Difference{name, name + " no longer renders"}
		}
	}
	return nil
}

func withoutNotices(notes string) string {
	lines := slices.DeleteFunc(strings.Split(notes, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.Contains(line, " has been renamed to ")
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
