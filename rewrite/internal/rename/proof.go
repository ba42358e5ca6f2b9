package rename

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// maxPlaces is how many reads of one value in one template get values of their own.
const maxPlaces = 6

// A proof shows that old(v) = new(v) = new(moved v), and that the old key wins.
type proof struct {
	*prove.Prover
	change.Move
	prove.Coverage
	words   *mentions
	now     *chart.Chart  // as it will be written
	earlier []change.Move // those that it has made before
	twins   states.Twins

	done   map[string]string // by comparison, what check returned
	proved int
	seen   bool          // the old key was seen to change the render
	unseen []change.Path // the values that are read, and were not
}

// run renders the old chart with the old key, and the new chart with the old key, with the new key, and with the old
// values.yaml. It does so for the own sets, and for samples of each value that moves, with values that reach its
// reads. The error is a *prove.Difference.
func (p *proof) run() error {
	leaves := p.leaves()
	if err := p.proveSets(leaves); err != nil {
		return err
	}
	p.twins = states.TwinsAmong(leaves, p.Chart)
	for _, leaf := range slices.DeleteFunc(slices.Clone(leaves), p.twins.IsLater) {
		if err := p.proveLeaf(leaf); err != nil {
			return err
		}
	}
	if err := cmp.Or(p.proveEarlier(), p.proveNullSections(), p.proveTemplateStrings(leaves)); err != nil {
		return err
	}
	parents, err := p.ThroughParents(p.Loaded, p.now)
	p.Sets, p.Untested = append(p.Sets, parents...), append(p.Untested, p.StandIns()...)
	return err
}

// leaves returns the values that move: those with a default, and those that are only read.
func (p *proof) leaves() []change.Path {
	var leaves []change.Path
	var walk func(change.Path)
	walk = func(path change.Path) {
		value, _ := path.In(p.Loaded.Defaults())
		section, isSection := value.(map[string]any)
		steps := slices.Collect(maps.Keys(section))
		for _, read := range p.Outline.ReadsBelow(path) {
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
	walk(p.Old)
	return leaves
}

// samples returns a value that is not empty, the empty one of its type, and null.
func (p *proof) samples(leaf change.Path, state states.State) []any {
	now, full := states.Get(state.Values, leaf), p.Fill(leaf, state)
	if now == nil {
		now = states.Get(p.now.Defaults(), p.Path(leaf)) // where a move is made strict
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
	empty := map[change.Type]any{
		change.String: "", change.Boolean: false, change.Number: int64(0),
		change.Array: []any{}, change.Object: map[string]any{},
	}
	samples := []any{full, empty[change.TypeOf(full)], nil}
	if now != nil && !slices.ContainsFunc(samples, func(sample any) bool { return reflect.DeepEqual(sample, now) }) {
		samples = append(samples, now)
	}
	return samples
}

func (p *proof) proveSets(leaves []change.Path) error {
	for _, set := range p.Chart.Sets() {
		t := comparison{name: set.Name, user: set.Values, own: set.Origin != states.FromUser, cluster: p.Cluster}
		if p.Engine.Whole(p.Loaded, t.user, p.Cluster).Err != nil {
			t.user = p.Completed(set)
		}
		before, err := p.check(t)
		if err == nil && before == "" {
			err = p.proveOneByOne(t)
		} else if err == nil {
			p.Sets = append(p.Sets, set.Name)
			err = p.proveAllAtOnce(t, leaves, before)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *proof) proveOneByOne(t comparison) error {
	const format = "With %s the whole chart does not render, so its templates were compared one by one."
	p.Untested = append(p.Untested, fmt.Sprintf(format, t.name))
	for _, t.template = range p.Templates() {
		if _, err := p.check(t); err != nil {
			return err
		}
	}
	return nil
}

// proveAllAtOnce changes every value that moves, which would show a read that no outline has seen.
func (p *proof) proveAllAtOnce(set comparison, leaves []change.Path, before string) error {
	for form, how := range []string{"set", "empty"} {
		t := set
		t.name = fmt.Sprintf("%s and %s %s", set.name, p.Old, how)
		for _, leaf := range leaves {
			t.user = leaf.Set(t.user, p.samples(leaf, p.Defaults)[form])
		}
		other, err := p.check(t)
		if err != nil {
			return err
		}
		p.seen = p.seen || other != "" && other != before
	}
	return nil
}

// proveNullSections sets each section that the key moves into to null, as users do to turn a feature off.
func (p *proof) proveNullSections() error {
	for section := p.New.Parent(); !p.Old.Within(section); section = section.Parent() {
		isRead := len(p.Outline.ReadsOf(section))+len(p.Outline.ReadsBelow(section)) > 0
		// The helper of an earlier move puts an empty section in the place of a null.
		isFilledIn := slices.ContainsFunc(p.earlier, func(earlier change.Move) bool { return earlier.New.Within(section) })
		if !isRead || isFilledIn {
			continue
		}
		t := comparison{name: section.String() + ": null", user: section.Set(nil, nil), cluster: p.Cluster}
		if _, err := p.check(t); err != nil {
			return err
		}
	}
	return nil
}

// proveTemplateStrings has each template that calls tpl run the helpers which read the old key, as a user's string may.
func (p *proof) proveTemplateStrings(leaves []change.Path) error {
	var calls string
	for _, step := range p.Outline.Steps {
		readsIt := func(value *outline.Expr) bool { return value.Path.Within(p.Old) }
		if step.Expr == nil || step.File.Name == shimFile || !slices.ContainsFunc(step.Expr.Values(), readsIt) {
			continue
		}
		for _, define := range step.File.Defines {
			call := fmt.Sprintf("\n# {{ include %q . | toJson | sha256sum }}", define.Name)
			if define.Holds(step.Start) && !strings.Contains(calls, call) {
				calls += call
			}
		}
	}
	for _, step := range p.Outline.Steps {
		if calls == "" || step.Expr == nil || !step.Expr.Calls("tpl") || p.Strict {
			continue
		}
		t := comparison{name: "a template string that calls the chart's helpers", template: step.Template, calls: calls}
		t.cluster, t.user = p.Cluster, leaves[0].Set(nil, p.samples(leaves[0], p.Defaults)[0])
		if _, err := p.check(t); err != nil {
			return err
		}
	}
	return nil
}

// proveEarlier sets each key that was moved to, into or around the old key before.
func (p *proof) proveEarlier() error {
	for _, earlier := range p.earlier {
		leaf := earlier.New
		switch {
		case earlier.Strict:
			continue
		case earlier.New.Within(p.Old):
		case p.Old.Within(earlier.New) && !p.Strict:
			leaf = p.Old
		default:
			continue
		}
		key := earlier.Old.Child(leaf[len(earlier.New):]...)
		for _, sample := range p.samples(leaf, p.Defaults) {
			t := comparison{name: key.String() + " set", user: key.Set(nil, sample), earlier: true, cluster: p.Cluster}
			if _, err := p.check(t); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *proof) proveLeaf(leaf change.Path) error {
	reads := slices.Concat(p.Outline.ReadsOf(leaf), p.Outline.ReadsBelow(leaf))
	for path := leaf.Parent(); path.Within(p.Old); path = path.Parent() {
		reads = append(reads, p.Outline.ReadsOf(path)...)
	}
	reads = slices.DeleteFunc(reads, func(read *outline.Read) bool { return read.File.Name == shimFile })
	seen := false
	tried, places := map[*outline.Guard]bool{}, map[string]int{}
	for _, read := range reads {
		template := read.Doc.Template
		for _, guards := range p.around(read) {
			if guards != nil && tried[guards] || places[template] == maxPlaces {
				continue
			}
			tried[guards] = true
			places[template]++
			matters, err := p.proveAt(leaf, template, guards)
			if err != nil {
				return err
			}
			seen = seen || matters
		}
	}
	if p.seen = p.seen || seen; !seen && len(reads) > 0 {
		p.unseen = append(p.unseen, p.twins.Of(leaf)...)
	}
	return nil
}

// around returns the guards of a read and, where it is part of a condition, those
// of that branch: in `and a b`, b matters only while a holds.
func (p *proof) around(read *outline.Read) []*outline.Guard {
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
func (p *proof) proveAt(leaf change.Path, template string, guards *outline.Guard) (bool, error) {
	search := states.Search{Template: template, Run: p.In(p.Source, template), Guards: []*outline.Guard{guards}}
	state, _, found := p.Find(p.Defaults, search)
	if !found {
		return false, nil
	}
	digests := map[string]bool{}
	for _, sample := range p.samples(leaf, state) {
		user := states.Over(p.Defaults.Values, state.Values)
		for _, twin := range p.twins.Of(leaf) {
			user = twin.Set(user, sample)
		}
		name := fmt.Sprintf("%s: %s", leaf, strings.Join(strings.Fields(states.YAML(sample)), " "))
		digest, err := p.check(comparison{name: name, user: user, own: true, cluster: state.Cluster, template: template})
		if err != nil {
			return false, err
		}
		digests[digest] = true
	}
	delete(digests, "")
	return len(digests) > 1, nil
}

// A comparison is one set of values, written with the old key.
type comparison struct {
	name     string
	user     map[string]any
	own      bool // its template strings are the chart's, and are rewritten with it
	earlier  bool // it sets an earlier key, whose notice is another
	cluster  render.Cluster
	template string // the only one to render, or ""
	calls    string // lines to add to that template, which stand for what a user's template string may call
}

// check returns a digest of what the old chart renders, or "" where it does not.
func (p *proof) check(t comparison) (string, error) {
	key := fmt.Sprintf("%s %v %#v %s", t.template, t.cluster, t.user, t.calls)
	if digest, done := p.done[key]; done {
		return digest, nil
	}
	old := p.narrowed(p.Loaded, t)
	before := p.Engine.Whole(old, t.user, t.cluster)
	if p.done[key] = ""; before.Err != nil {
		return "", nil //nolint:nilerr // Nobody has installed the chart with these values.
	}
	for _, side := range p.sides(t) {
		if difference := p.compareSide(t, side, old, before); difference != nil {
			difference.Reason = "with " + t.name + side.how + ", " + difference.Reason
			return "", difference
		}
	}
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(before.Outputs)) {
		_, _ = fmt.Fprintln(digest, name, before.Outputs[name].Text) // A hash takes all.
	}
	p.done[key] = string(digest.Sum(fmt.Append(nil, before.Bypassed)))
	p.proved++
	return p.done[key], nil
}

// narrowed returns a chart with only the template that a comparison is about, if it is about one.
func (p *proof) narrowed(c *chart.Chart, t comparison) *chart.Chart {
	if t.template == "" {
		return c
	}
	texts, needed := map[string]string{}, p.Source.Includes(append(p.Source.Shared(), t.template)...)
	for _, name := range p.Source.Names() {
		if !slices.Contains(needed, name) {
			texts[name] = ""
		}
	}
	if t.calls != "" {
		texts[t.template] = c.Parts()[0].Templates[t.template] + "\n---\ncalls: |" + strings.ReplaceAll(t.calls, "\n", "\n ")
	}
	return c.With(texts, nil)
}

func (p *proof) compareSide(t comparison, side side, old *chart.Chart, before *render.Release) *prove.Difference {
	value, uses := p.Old.In(states.Overlay(side.defaults, side.user))
	_, names := p.Old.In(side.user)
	told := uses && value != nil && t.template == "" && !t.earlier
	now := p.narrowed(p.now, t).With(nil, side.defaults)
	after := p.Engine.Whole(now, side.user, t.cluster)
	switch {
	case p.Strict && told && after.Err == nil && !slices.Contains(after.Bypassed, message(p.Move)):
		return &prove.Difference{Reason: "the chart does not fail"}
	case p.Strict && (uses || names || side.reused):
	case after.Err != nil:
		return &prove.Difference{Reason: "the chart no longer renders: " + after.Err.Error()}
	case !slices.EqualFunc(before.Bypassed, after.Bypassed, p.alike):
		return &prove.Difference{Reason: "the chart's own checks refuse the values in another way"}
	default:
		if difference := p.compare(before, after, told); difference != nil {
			return difference
		}
	}
	if why := prove.SchemaRefuses(old, now, before, after); why != "" {
		return &prove.Difference{Reason: why}
	}
	return nil
}

// A side is one way in which a user gives a comparison's values to the new chart.
type side struct {
	how            string
	defaults, user map[string]any
	reused         bool
}

func (p *proof) sides(t comparison) []side {
	reworded := func(values map[string]any) map[string]any { return p.words.inValues(values).(map[string]any) }
	user := t.user
	if t.own {
		user = reworded(user)
	}
	sides := []side{{defaults: p.now.Defaults(), user: user}}
	if _, sets := p.Old.In(user); sets {
		sides = append(sides, side{" under its new name", p.now.Defaults(), p.Values(reworded(user)), false})
	}
	return append(sides, side{" and the old values.yaml, as under --reuse-values", p.Loaded.Defaults(), t.user, true})
}

func (p *proof) alike(a, b string) bool { return p.words.inProse(a) == p.words.inProse(b) }

// compare takes manifests that are the same, and notes that only gain notices.
func (p *proof) compare(before, after *render.Release, notifies bool) *prove.Difference {
	for _, name := range slices.Sorted(maps.Keys(after.Outputs)) {
		switch old, now := before.Outputs[name], after.Outputs[name]; {
		case name == notesFile && notifies && !strings.Contains(now.Text, message(p.Move)):
			return &prove.Difference{Template: name, Reason: "NOTES.txt does not tell of the new key"}
		case old == nil || old.Text == now.Text:
		case name == notesFile && p.alike(withoutNotices(old.Text), withoutNotices(now.Text)):
		case outline.IsNotes(name) || old.Failure() != nil:
			return &prove.Difference{Template: name, Reason: name + " prints another text"}
		}
	}
	after.Bypassed = before.Bypassed // They have been compared, with the key's new name in them.
	if template, why := prove.ReleaseDiffers(before, after); why != "" {
		return &prove.Difference{Template: template, Reason: "the chart " + why}
	}
	return nil
}

func withoutNotices(notes string) string {
	lines := slices.DeleteFunc(strings.Split(notes, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.Contains(line, " has been renamed to ")
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
