package patterns

import (
	"slices"

	"chartmod/internal/sentence"
	"chartmod/patterns/internal/depth"
	"chartmod/patterns/internal/placement"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A spec is the lines of one pod spec. Where a helper holds them, they write a pod for each caller.
type spec struct {
	*rewrite.Pod // the first
	pods         []*rewrite.Pod
	pass         *rewrite.Pass
	planner      *placement.Planner
}

// specs returns the chart's pod specs, those that renders have reached apart from the others.
func specs(pass *rewrite.Pass) (reached []spec, unreached []*rewrite.Pod) {
	planner := placement.New(pass)
	var pods []*rewrite.Pod
	for _, pod := range pass.Pods() {
		if pod.Unreached == "" {
			pods = append(pods, pod)
		} else {
			unreached = append(unreached, pod)
		}
	}
	for _, group := range outline.ByPlace(pods, func(pod *rewrite.Pod) *outline.Site { return pod.Site }) {
		reached = append(reached, spec{group[0], group, pass, planner})
	}
	return reached, unreached
}

// missing returns the fields that no value reaches.
func (s spec) missing() []string {
	return slices.DeleteFunc(s.pass.Fields(), func(field string) bool { return !s.Place.Takes(field) || s.takes(field) })
}

// takes reports whether some value arrives in a field.
func (s spec) takes(field string) bool { return len(s.Fields[field].Takes) > 0 }

// takesFreely reports whether a value arrives in a field without any other being set.
func (s spec) takesFreely(field string) bool { return s.takes(field) && !s.Fields[field].Gated }

// owns reports whether a site is one of the spec's keys for a field.
func (s spec) owns(field string, key *outline.Site) bool { return slices.Contains(s.keys(field), key) }

// keys returns the spec's keys for a field.
func (s spec) keys(field string) []*outline.Site {
	if s.Spec == nil {
		return nil
	}
	return slices.DeleteFunc(s.Spec.Keys(field), func(key *outline.Site) bool {
		return key.Column != s.Site.Column || depth.Exclusive(key, s.Site) || s.planner.IsElsewhere(s.Pod, key.Guards)
	})
}

// callers returns the sites that a line is for each caller of its helper, less those that are only hashed or parsed.
func (s spec) callers(line *outline.Site) []*outline.Site {
	if line.Caller == nil {
		return []*outline.Site{line}
	}
	return slices.DeleteFunc(slices.Clone(s.pass.Sites), func(site *outline.Site) bool {
		return site.Place() != line.Place() || site.Kind != line.Kind || site.Doc.Detached && site != line
	})
}

// isHardcoded reports whether the spec has a field, and reads no value of that name into it.
func (s spec) isHardcoded(field string) bool {
	for _, key := range s.keys(field) {
		if len(s.strayReads(key)) > 0 {
			return false
		}
		for site := range key.Below() {
			if s.isFed(key, site) {
				return false
			}
		}
	}
	return len(s.keys(field)) > 0 && !s.isMisindented(field)
}

// isFed reports whether a line below a key comes from a value for that field.
// People set such a value today, in the form that the lines take.
func (s spec) isFed(key, site *outline.Site) bool {
	for _, guard := range site.Guards.Beyond(s.Site.Guards) {
		path := guard.Expr.Path
		isRanged := guard.Expr.Op == outline.Value && s.pass.Used(path, outline.Ranged, outline.Paired)
		if isRanged && placement.Named(path, key.Key) {
			return true
		}
	}
	path := site.Print.Path()
	if site == soleAction(key) && path == nil && site.Print.Helper == nil && site.Print.Dumps() {
		return true // it is some value, though the outline has lost track of which
	}
	for i := range path {
		if placement.Named(path[:i+1], key.Key) || s.isSlip(path[:i+1], key.Key) {
			return true
		}
	}
	return site.Parent == key && namedField(path) != ""
}

// isMisindented reports whether a value is printed for a field, and misses it only by its indentation.
func (s spec) isMisindented(field string) bool {
	keys := s.keys(field)
	return len(keys) > 0 && slices.ContainsFunc(s.Site.Doc.Sites, func(site *outline.Site) bool {
		if site.Print.Path() == nil || len(site.After) == 0 {
			return false
		}
		if !slices.Contains(keys, site.Parent) && !slices.Contains(keys, site.After[0]) {
			return false
		}
		if ragged(site) != "" {
			return printsLines(s.pass, site)
		}
		_, fault := depth.Meant(s.pass, site)
		return isLevel(site) && fault != ""
	})
}

// place returns where the spec's own keys are written.
func (s spec) place() placement.Place {
	return placement.Place{Shift: s.Site.Shift, Scope: s.Site.Scope}
}

// writer returns a writer that reads a value into a field of the spec.
func (s spec) writer(field string, path change.Path) (*placement.Writer, bool) {
	return s.planner.Writer(s.Pod, s.place(), field, path, nil)
}

// namedField returns the scheduling field that a value is called after, or "".
func namedField(path change.Path) string {
	for _, field := range kube.SchedulingFields() {
		if placement.Named(path, field) {
			return field
		}
	}
	return ""
}

// propose starts a proposal about the spec.
func (s spec) propose(at *outline.Site, message string) change.Proposal {
	proposal := change.Proposal{File: at.File.Name, Offset: at.Offset, Message: message}
	for _, pod := range s.pods {
		proposal.Pods = append(proposal.Pods, pod.Site.ID)
	}
	return proposal
}

// wire adds a writer's witnesses and keys to a candidate.
func (s spec) wire(candidate *change.Candidate, w *placement.Writer, replaces bool) {
	witnesses, keys := s.planner.Witnesses(w, s.pods, replaces)
	if len(keys) > 0 {
		keys = append(keys, s.planner.Undeclared(s.Pod, w.Path)...)
	}
	candidate.Witnesses, candidate.Keys = append(candidate.Witnesses, witnesses...), append(candidate.Keys, keys...)
}

// An opening is a place between two keys of a spec.
type opening struct {
	insert func(text string) change.Edit
}

// openings returns where new keys may go, the best first: beside a field's neighbours,
// at the end where the chart's other pods have them there, or before the containers.
func (s spec) openings(field string) []opening {
	var all []opening
	add := func(keys []*outline.Site, after bool) {
		if len(keys) == 0 || keys[0].File != s.Site.File || keys[0].Caller != s.Site.Caller {
			return
		}
		switch lines, ok := splice.Extent(keys, keys[0] != s.Site); {
		case !ok || lines.Guards != s.Site.Guards:
		case after:
			all = append(all, opening{lines.After})
		default:
			all = append(all, opening{lines.WithComments().Before})
		}
	}
	fields := s.pass.Fields()
	at := slices.Index(fields, field)
	for _, other := range slices.Backward(fields[:at]) {
		add(s.keys(other), true)
	}
	for _, other := range fields[at+1:] {
		add(s.keys(other), false)
	}
	if last := s.Spec.Children[len(s.Spec.Children)-1]; last.Kind == outline.Key && s.planner.SchedulesLast() {
		add(s.keys(last.Key), true)
	}
	all = all[:min(len(all), 1)]
	if i := slices.Index(s.Spec.Children, s.Site); i > 0 && s.Spec.Children[i-1].Key == "initContainers" {
		add(s.keys("initContainers"), false)
	}
	file := s.Site.File
	if start := file.LineStart(s.Site.Offset); file.StartsLine(s.Site.Offset) {
		all = append(all, opening{splice.Lines{File: file, Span: tmpl.Span{Start: start, End: start}}.WithComments().Before})
	}
	return all
}

// kindWord names a pod by its object.
func kindWord(pod *rewrite.Pod) string {
	if pod.Kind == "" {
		return "this pod"
	}
	if pod.Kind == "Pod" {
		return "this Pod"
	}
	return "the pod of this " + pod.Kind
}

func orList(words []string) string { return sentence.List(words, "or") }
