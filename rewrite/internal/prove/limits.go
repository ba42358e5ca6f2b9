package prove

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
)

// No claim licenses what follows, unless it drops everything, as a user's own rule may.

func (j *judgement) isUnlimited() bool {
	return slices.ContainsFunc(j.active, func(c *claim) bool {
		return slices.ContainsFunc(c.Drops, func(r change.Region) bool { return len(r.Path) == 0 })
	})
}

// widensAccess refuses a change of a valid NetworkPolicy, Role or security context that may allow more.
func (j *judgement) widensAccess() error {
	for _, d := range j.differences {
		isValid := d.Old != nil && d.Now != nil && len(d.Old.Check()) == 0 && manifest.TypeOf(d.Old.Body).Closed()
		// The server drops a field that it does not know, and refuses the whole object for one of a wrong type.
		isRefused := func(p manifest.Problem) bool { return p.Kind == change.WrongType }
		if !isValid || d.Twice || j.isUnlimited() || slices.ContainsFunc(d.Now.Check(), isRefused) {
			continue
		}
		path := d.Field.Path()
		var widens bool
		switch d.Old.Kind() {
		case "NetworkPolicy":
			widens = path[0] == "spec"
		case "Role", "ClusterRole":
			widens = path[0] != "metadata" && path[0] != "apiVersion" && len(d.Gained()) > 0
		default:
			widens = j.loosensSecurity(d)
		}
		if widens {
			return j.refuse(checkAccess, "%s, which is valid today, and might then allow more", d)
		}
	}
	return nil
}

const securityContext = "securityContext"

// loosensSecurity reports whether a security context loses a setting, or gains one that lets a container do more.
// A user's own value for it is what that user has asked for.
func (j *judgement) loosensSecurity(d manifest.Difference) bool {
	isAsked := func(c *claim) bool { return c.Want.Value != nil && slices.Contains(c.Want.Path, securityContext) }
	if slices.ContainsFunc(j.active, isAsked) {
		return false
	}
	isOnlyIn := func(leaf manifest.Hit, other *manifest.Object) bool {
		name := securitySetting(leaf)
		return name != "" && !slices.ContainsFunc(manifest.Hit{Value: other.Body}.Leaves(), func(h manifest.Hit) bool {
			return securitySetting(h) == name && reflect.DeepEqual(h.Value, leaf.Value)
		})
	}
	isLost := func(leaf manifest.Hit) bool { return !change.TypeOf(leaf.Value).Collection() && isOnlyIn(leaf, d.Now) }
	isLoose := func(leaf manifest.Hit) bool {
		name := securitySetting(leaf)
		loose, known := looseSettings[name]
		return (known && leaf.Value == loose || strings.HasPrefix(name, "capabilities.add")) && isOnlyIn(leaf, d.Old)
	}
	return slices.ContainsFunc(d.Lost(), isLost) || slices.ContainsFunc(d.Gained(), isLoose)
}

var looseSettings = map[string]any{
	"privileged": true, "allowPrivilegeEscalation": true, "runAsUser": 0.0, "seccompProfile.type": "Unconfined",
}

// securitySetting returns the path of a leaf below its security context, or "".
func securitySetting(leaf manifest.Hit) string {
	path := leaf.Field.Path()
	if i := slices.Index(path, securityContext); i >= 0 {
		return path[i+1:].String()
	}
	return ""
}

// keepsNeeds tries the values that could take the place of what a pod needs in order to run.
func (t *pendingProof) keepsNeeds() error {
	for _, c := range t.shown() {
		if c.Want.Value == nil || len(c.Given) == 0 {
			continue
		}
		for _, rival := range states.Rivals(c.Want.Path.Last(), c.old(c.quiet()).Text) {
			if c.Given[0].Form == change.MapText {
				rival = states.YAML(rival)
			}
			state := t.With(c.start, c.Want.Value, rival)
			if err := t.judge(c.template(), state).misplaces(); err != nil {
				return fmt.Errorf("with %s, the edit %w", states.Describe(state, t.Defaults), err)
			}
		}
	}
	return nil
}

// misplaces refuses a change that sends a pod to nodes on which it cannot run, or takes it from those that need it.
func (j *judgement) misplaces() error {
	for _, c := range j.active {
		field := c.Want.Path.Last()
		if c.Want.Value == nil || field != "nodeSelector" && field != "affinity" {
			continue
		}
		known := j.Known(c.Want.Value)
		for _, place := range c.places(c.Want.Region, j.state) {
			if why := j.misplacesAt(c, place, known); why != "" {
				return j.refuse(checkPlacement, "lets %s %s", c.Want.Value, why)
			}
		}
	}
	return nil
}

func (j *judgement) misplacesAt(c *claim, at place, known bool) string {
	spec := []place{{at.object, at.field.Parent()}}
	before, after := find(j.before, spec), find(j.after, spec)
	if len(before) == 0 || len(before) != len(after) {
		return ""
	}
	for i, old := range before {
		for _, need := range states.PodNeeds() {
			had, has := states.Get(old.Value, need), states.Get(after[i].Value, need)
			if had != nil && !manifest.Contains(has, had) && (known || has == nil) && c.isHardcoded(need) {
				return "replace " + need.String() + ", which the pod needs in order to run"
			}
		}
		if class := classOf(old); class != "" && known && j.placesAnother(c, class) {
			return "move " + class + ", although users set it today for other pods"
		}
	}
	return ""
}

// isHardcoded reports whether the claim's pod has a need even without the claim's values.
func (c *claim) isHardcoded(need change.Path) bool {
	if c.start.Values == nil {
		return false
	}
	region := change.Region{Path: c.Want.Path.Parent().Child(need...), Beside: c.Want.Beside}
	return len(find(c.old(c.quiet()), c.places(region, c.quiet()))) > 0
}

// classOf names a pod that must not share its nodes with the others, or returns "".
func classOf(spec manifest.Hit) string {
	isWindows := func(h manifest.Hit) bool {
		path := h.Field.Path()
		return h.Value == "windows" && (slices.Contains(path, "nodeSelector") || slices.Contains(path, "os"))
	}
	switch {
	case slices.ContainsFunc(spec.Leaves(), isWindows):
		return "a Windows pod"
	case spec.Kind() == "DaemonSet":
		return "a DaemonSet"
	}
	return ""
}

// placesAnother reports whether a claim's value reaches a workload of another class in the same state.
// Jobs, CronJobs and bare Pods do not count, as nobody picks nodes for what runs only briefly.
func (j *judgement) placesAnother(c *claim, class string) bool {
	wanted := c.wanted(j.state)
	for _, read := range j.FirstOutline.ReadsOf(c.Want.Value) {
		out := j.In(j.Original, read.Doc.Template)(j.state)
		for _, spec := range manifest.Find(out.Objects(), "spec", "template", "spec") {
			field := states.Get(spec.Value, change.Path{c.Want.Path.Last()})
			takes := slices.ContainsFunc(wanted, func(want any) bool { return manifest.Contains(field, want) })
			if takes && spec.Kind() != "Job" && classOf(spec) != class {
				return true
			}
		}
	}
	return false
}

// strandsAMount refuses an edit after which a mount lacks the volume that it had.
func (j *judgement) strandsAMount() error {
	// Nothing is known of what a removed API has demanded.
	if !j.worked() || j.isUnlimited() || slices.ContainsFunc(j.differences, movesAnAPI) {
		return nil
	}
	for _, mount := range strandedMounts(j.after) {
		isItself := func(hit manifest.Hit) bool { return hit.Value == mount.Value }
		hasItsName := func(old manifest.Problem) bool { return old.Value == mount.Value }
		wasThere := slices.ContainsFunc(manifest.Find(j.before.Objects(), mount.Field.Path()...), isItself)
		if wasThere && !slices.ContainsFunc(strandedMounts(j.before), hasItsName) {
			return j.refuse(checkMounts, "leaves the mount %v without its volume", mount.Value)
		}
	}
	return nil
}

func strandedMounts(out *render.Output) (mounts []manifest.Problem) {
	for _, object := range out.Objects() {
		for _, problem := range object.Demands() {
			if _, isNamed := problem.Value.(string); isNamed && problem.Kind == change.Dangling {
				mounts = append(mounts, problem)
			}
		}
	}
	return mounts
}
