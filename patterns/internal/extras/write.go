package extras

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"chartmod/patterns/internal/placement"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Wire is a value that a setting of a pod should take.
type Wire struct {
	Setting kube.PodSetting
	Path    change.Path
	// Container, unless nil, is the item of the container that should take it in place of the first.
	Container *outline.Site
}

// The reasons for which nothing can be written.
var (
	errUnwritten = errors.New("a value or a subchart's helper writes that part of it, or it is in flow style")
	errNoContext = errors.New("the chart's values are out of reach there")
	errNoLine    = errors.New("no line could be found that new ones may follow")
)

// A target is a setting of a pod, with the writer of its value.
type target struct {
	*Planner
	rewrite.Setting
	pod    *rewrite.Pod
	wire   Wire
	anchor *outline.Site // a key of the holder that is always written
	writer *placement.Writer
}

// Candidates returns the ways to make the lines of a pod read values, the best first. The other pods are written by
// the same lines. There are several wires only for the labels and annotations of a pod that has no metadata.
func (p *Planner) Candidates(pods []*rewrite.Pod, wires ...Wire) ([]change.Candidate, error) {
	var targets []target
	var common change.Candidate
	for _, wire := range wires {
		t, err := p.target(pods[0], wire)
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
		t.claim(&common, pods)
	}
	var ways [][]change.Edit
	switch t := targets[0]; {
	case len(t.Holders) == 0:
		ways = withMetadata(targets)
	case len(t.Keys) == 0:
		ways = t.newKey()
	default:
		ways = t.joined()
	}
	if len(ways) == 0 {
		return nil, errNoLine
	}
	var candidates []change.Candidate
	for _, edits := range ways {
		common.Edits = edits
		candidates = append(candidates, common)
	}
	return candidates, nil
}

// DeepestFirst orders the settings of a pod as their lines must stand where they follow one and the same line:
// those of the container before those of the pod, and what joins a key before a new key.
func (p *Planner) DeepestFirst(pod *rewrite.Pod, settings []kube.PodSetting) []kube.PodSetting {
	depth := func(setting kube.PodSetting) int {
		return 2*int(setting.Holder) + min(len(p.pass.Setting(pod, setting).Keys), 1)
	}
	return slices.SortedStableFunc(slices.Values(settings), func(a, b kube.PodSetting) int { return depth(b) - depth(a) })
}

// LacksMetadata reports whether a pod's template spells out its spec, and no metadata for a setting.
func (p *Planner) LacksMetadata(pod *rewrite.Pod, setting kube.PodSetting) bool {
	return setting.Holder == kube.InMetadata && pod.Spec != nil && len(p.pass.Setting(pod, setting).Holders) == 0
}

func (p *Planner) target(pod *rewrite.Pod, wire Wire) (target, error) {
	t := target{Planner: p, Setting: p.pass.Setting(pod, wire.Setting), pod: pod, wire: wire}
	t.anchor = p.anchor(pod, wire.Setting)
	if item := wire.Container; item != nil {
		t.Setting, t.anchor = rewrite.Setting{Holders: []*outline.Site{item}, Keys: item.Keys(wire.Setting.Key)}, Anchor(item)
	}
	if t.anchor == nil || t.Present && len(t.Keys) == 0 {
		return t, errUnwritten
	}
	var ok bool
	if t.writer, ok = t.writerAt(t.anchor); !ok {
		return t, errNoContext
	}
	return t, nil
}

// anchor returns the key beside which a setting goes, or beside which its metadata does.
func (p *Planner) anchor(pod *rewrite.Pod, setting kube.PodSetting) *outline.Site {
	holders := p.pass.Setting(pod, setting).Holders
	switch {
	case pod.Spec == nil || pod.Spec.KeyEnd == 0:
		return nil
	case setting.Holder == kube.InMetadata:
		return pod.Spec
	case setting.Holder == kube.InSpec:
		return pod.Site
	case len(holders) == 0:
		return nil
	}
	return Anchor(holders[0])
}

// Anchor returns the first key of a mapping that has no condition of its own, or nil.
func Anchor(mapping *outline.Site) *outline.Site {
	for _, key := range mapping.Children {
		if key.KeyEnd > 0 && key.Guards == mapping.Guards {
			return key
		}
	}
	return nil
}

// writerAt returns a writer for the setting's key at the column of a site, and in its scope.
func (t target) writerAt(site *outline.Site) (*placement.Writer, bool) {
	at := placement.Place{Shift: site.Shift, Scope: site.Scope}
	w, ok := t.style.Writer(t.pod, at, t.wire.Setting.Key, t.wire.Path, nil)
	operand := w.Operand
	if ref, near := t.ref(site); near {
		operand = ref.Operand(0)
	}
	return w.Part(w.Field, operand, site.Column-site.Shift).Without(t.Selected...), ok
}

// ref returns how the value is written at a site, and whether that starts at a section which each caller hands over.
func (t target) ref(site *outline.Site) (ref outline.Ref, near bool) {
	near = slices.ContainsFunc(t.Pods, func(other *rewrite.Pod) bool {
		return other.Site.Place() == t.pod.Site.Place() && !t.home(other).section.Equal(t.home(t.pod).section)
	})
	ref, _ = site.Scope.Ref(t.wire.Path, near)
	return ref, near
}

// claim says that the value arrives in each of the pods, and documents it.
func (t target) claim(candidate *change.Candidate, pods []*rewrite.Pod) {
	setting := t.wire.Setting
	region := change.Region{Path: change.Path{setting.Key}, Beside: true}
	if setting.Holder == kube.InMetadata {
		region.Path = change.Path{"metadata", setting.Key}
	}
	ref, _ := t.ref(t.anchor)
	for _, pod := range pods {
		anchor := t.Planner.anchor(pod, setting)
		if pod == t.pod {
			anchor = t.anchor
		}
		if anchor == nil {
			continue
		}
		path, ok := anchor.Scope.Path(ref)
		if !ok || pod == t.pod {
			path = t.wire.Path
		}
		candidate.Claims = append(candidate.Claims, t.arrivals(anchor, path, region)...)
		if !slices.Contains(path, change.Each) && !t.pass.WasRead(path) {
			candidate.Keys = append(candidate.Keys, describe(pod, setting, path, t.merges() && len(t.Keys) > 0))
		}
	}
}

// arrivals returns the claims that a value arrives in a region: one, or one for each of its hollow entries.
func (t target) arrivals(at *outline.Site, path change.Path, region change.Region) (claims []change.Claim) {
	for _, name := range t.hollowEntries() {
		claim := Arrives(at, path.Child(name), change.Region{Path: region.Path.Child(name), Beside: true})
		claim.May = []change.Region{region}
		claims = append(claims, claim)
	}
	if len(claims) == 0 {
		claims = []change.Claim{Arrives(at, path, region)}
		claims[0].Drops = t.lists()
	}
	return claims
}

// Arrives returns the claim that a value arrives in a region.
func Arrives(at *outline.Site, path change.Path, region change.Region) change.Claim {
	return change.Claim{
		At: at.ID, Given: []change.Setting{{Path: path, Form: change.FieldValue}},
		Want: change.Want{Region: region, Value: path}, Ends: []change.Form{change.Garbled},
	}
}

// isStruct reports whether a setting has fields, which a user's value is merged with at any depth.
func isStruct(setting kube.PodSetting) bool {
	return setting.Shape == change.Object && setting.Holder != kube.InMetadata
}

func (t target) merges() bool { return isStruct(t.wire.Setting) }

// lists returns the lists in a default that the value is merged over. Each is a leaf, which the user's replaces.
func (t target) lists() (regions []change.Region) {
	for _, key := range t.Keys {
		for site := range key.Below() {
			if t.merges() && site.Kind == outline.Key && site.Type().Shape() == change.Array {
				regions = append(regions, change.Region{Path: site.Path()[len(key.Path())-1:], Beside: true})
			}
		}
	}
	return regions
}

// withMetadata writes the metadata of a pod that has none:
//
//	{{- if or .Values.podLabels .Values.podAnnotations }}
//	metadata:
//	  ...
func withMetadata(targets []target) [][]change.Edit {
	spec, outer := targets[0].anchor, targets[0].writer
	column := spec.Column - spec.Shift
	if !spec.File.StartsLine(spec.Offset) {
		return nil
	}
	var operands, blocks []string
	for _, t := range targets {
		inner := t.writer.Part(t.writer.Field, t.writer.Operand, column+2)
		operands = append(operands, splice.Argument(inner.Operand))
		if len(targets) == 1 {
			blocks = append(blocks, inner.Key())
		} else {
			blocks = append(blocks, inner.Block())
		}
	}
	condition := outer.Operand
	if len(operands) > 1 {
		condition = "or " + strings.Join(operands, " ")
	}
	lines := slices.Concat([]string{outer.Tag("if " + condition), splice.Spaces(column) + "metadata:"}, blocks)
	text := strings.Join(append(lines, outer.Tag("end")), "\n")
	return [][]change.Edit{{lineOf(spec).WithComments().Before(text)}}
}

// lineOf returns the line of a site.
func lineOf(site *outline.Site) splice.Lines {
	span := tmpl.Span{Start: site.File.LineStart(site.Offset), End: site.File.LineEnd(site.Offset)}
	return splice.Lines{File: site.File, Span: span}
}

// follows lists the keys that each setting's key comes after in most charts, the nearest first.
var follows = map[kube.Holder]map[string][]string{
	kube.InMetadata: {"labels": {"name"}, "annotations": {"labels", "name"}},
	kube.InSpec:     {"volumes": {"containers"}, "securityContext": {"serviceAccountName"}},
	kube.InContainer: {
		"securityContext": {"imagePullPolicy", "image"},
		"env":             {"args", "command", "imagePullPolicy", "image"},
		"volumeMounts":    {"resources"},
	},
}

// newKey returns the ways to add the key, under a condition that its value is set.
func (t target) newKey() (ways [][]change.Edit) {
	setting, holder := t.wire.Setting, t.Holders[0]
	model := t.anchor
	if setting.Holder == kube.InMetadata {
		if !holder.Opens() {
			return nil
		}
		if model = Anchor(holder); model == nil {
			return t.inEmpty(holder)
		}
	}
	w, ok := t.writerAt(model)
	if !ok {
		return nil
	}
	block := t.block(w, model)
	if setting.Holder == kube.InSpec && setting.Key == "securityContext" {
		ways = Before(model, block, "initContainers", "containers")
	}
	return append(ways, Beside(model, block, follows[setting.Holder][setting.Key]...)...)
}

// block returns the key and its value, under a condition that the value is set.
func (t target) block(w *placement.Writer, at *outline.Site) string {
	var operands []string
	for _, name := range t.hollowEntries() {
		ref, _ := at.Scope.Ref(t.wire.Path.Child(name), false)
		operands = append(operands, ref.Operand(1))
	}
	if len(operands) == 0 {
		return w.Block()
	}
	// The chart's own manner may take a string too, which has no entries to ask for.
	column := at.Column - at.Shift
	key := splice.Spaces(column) + w.Field + ":" + printing(column+2, "toYaml "+w.Operand)
	return w.Tag("if or "+strings.Join(operands, " ")) + "\n" + key + "\n" + w.Tag("end")
}

// hollowEntries returns the entries of a default such as `{limits: {}, requests: {}}`, or nil. A new key is written
// only where one of them is set, so that nobody's manifests change.
func (t target) hollowEntries() []string {
	entries, _ := t.pass.Default(t.wire.Path).(map[string]any)
	for _, entry := range entries {
		if inner, isMap := entry.(map[string]any); !isMap || len(inner) > 0 {
			return nil
		}
	}
	if len(entries) < 2 || len(t.Keys) > 0 || !t.merges() {
		return nil
	}
	return slices.Sorted(maps.Keys(entries))
}

// inEmpty returns the way to add the key at the start of a mapping that has no key for certain.
func (t target) inEmpty(holder *outline.Site) [][]change.Edit {
	w, ok := t.writerAt(holder)
	if !ok {
		return nil
	}
	block := w.Part(w.Field, w.Operand, holder.Column-holder.Shift+2).Block()
	return [][]change.Edit{{lineOf(holder).After(block)}}
}

// extent returns the lines of some keys that stand beside another, with the conditions that hold only them.
func extent(keys []*outline.Site, beside *outline.Site) (splice.Lines, bool) {
	if len(keys) == 0 || keys[0].File != beside.File || keys[0].Caller != beside.Caller {
		return splice.Lines{}, false
	}
	lines, ok := splice.Extent(keys, keys[0].Guards != beside.Guards)
	return lines, ok && lines.Guards == beside.Guards
}

// Before returns the way to put a block before the first of some keys that a key has beside it.
func Before(anchor *outline.Site, block string, names ...string) [][]change.Edit {
	for _, name := range names {
		if lines, ok := extent(anchor.Parent.Keys(name), anchor); ok {
			return [][]change.Edit{{lines.WithComments().Before(block)}}
		}
	}
	return nil
}

// Beside returns the ways to put a block into the mapping of a key: after the first of some other keys, after
// the last key that allows it, or next to that key itself.
func Beside(anchor *outline.Site, block string, names ...string) (ways [][]change.Edit) {
	mapping := anchor.Parent
	names = slices.Clone(names)
	for _, key := range slices.Backward(mapping.Children) {
		names = append(names, key.Key)
	}
	for _, name := range names {
		lines, ok := extent(mapping.Keys(name), anchor)
		isNew := !slices.ContainsFunc(ways, func(way []change.Edit) bool { return way[0].Start == lines.End })
		if ok && isNew && len(ways) < 2 {
			ways = append(ways, []change.Edit{lines.After(block)})
		}
	}
	if anchor.File.StartsLine(anchor.Offset) {
		return append(ways, []change.Edit{lineOf(anchor).WithComments().Before(block)})
	}
	if !anchor.Opens() && !anchor.OpensBlock() { // - name: web
		ways = append(ways, []change.Edit{lineOf(anchor).After(block)})
	}
	return ways
}
