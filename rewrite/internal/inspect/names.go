package inspect

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

// referred maps the last two steps of a field to the kind of object that it names. "" is the kind beside the field.
var referred = map[[2]string]string{
	{"spec", "serviceAccountName"}:         "ServiceAccount",
	{"persistentVolumeClaim", "claimName"}: "PersistentVolumeClaim",

	{"subjects", "name"}: "", {"roleRef", "name"}: "", {"scaleTargetRef", "name"}: "", {"targetRef", "name"}: "",

	{"configMap", "name"}: "ConfigMap", {"configMapRef", "name"}: "ConfigMap", {"configMapKeyRef", "name"}: "ConfigMap",
	{"secret", "secretName"}: "Secret", {"secretRef", "name"}: "Secret", {"secretKeyRef", "name"}: "Secret",
	{"secrets", "name"}: "Secret",

	{"service", "name"}: "Service", {"backend", "serviceName"}: "Service",
}

// A reference is a field that names an object.
type reference struct {
	manifest.Hit
	target identity
}

// An identity is what a reference calls an object by.
type identity struct{ kind, name string }

func (i identity) String() string { return i.kind + " " + i.name }

func (i identity) compare(other identity) int { return strings.Compare(i.String(), other.String()) }

type objectIndex map[identity]*manifest.Object

func identityOf(object *manifest.Object) identity {
	return identity{object.Kind(), object.Text("metadata", "name")}
}

func referencesIn(object *manifest.Object) (all []reference) {
	each := manifest.Field{}.Child(change.Each)
	var walk func(h manifest.Hit, holder string)
	walk = func(h manifest.Hit, holder string) {
		for _, child := range h.Find(each) {
			key := child.Field[len(child.Field)-1].Key
			name, isText := child.Value.(string)
			if kind, refers := referred[[2]string{holder, key}]; refers && isText && kind != "" {
				all = append(all, reference{child, identity{kind, name}})
			} else if refers && isText {
				kind = fmt.Sprint(states.Get(h.Value, change.Path{"kind"}))
				all = append(all, reference{child, identity{kind, name}})
			} else if key == "" {
				walk(child, holder)
			} else if change.TypeOf(child.Value).Collection() {
				walk(child, key)
			}
		}
	}
	walk(manifest.Hit{Object: object, Value: object.Body}, "")
	return all
}

// maxRenamers bounds the values that are tried for the names of one chart's objects.
const maxRenamers = 12

// danglingNames returns the references that keep their name while a value gives their object another.
func (n *Inspection) danglingNames() (problems []Problem) {
	if n.Loaded.Library || len(n.Missing()) > 0 {
		return nil
	}
	base := n.withObjectsOn()
	n.source().Expect(n.templates()...)
	objects, references := objectIndex{}, []reference{}
	for _, template := range n.templates() {
		for _, h := range manifest.Find(n.run(template)(base).Objects()) {
			objects[identityOf(h.Object)], references = h.Object, append(references, referencesIn(h.Object)...)
		}
	}
	problems = n.outliveTheirObjects(references, objects, base)
	tried := map[string]bool{}
	for _, ref := range references {
		target := objects[ref.target]
		if target == nil {
			problems = append(problems, n.missesItsObject(ref, objects, base)...)
			continue
		}
		problems = append(problems, n.leavesItsAccount(ref, target, base)...)
		for _, path := range n.renamers(target, ref) {
			if tried[path.String()] = true; len(tried) > maxRenamers {
				return problems
			}
			if p, dangles := n.dangles(ref, target, n.With(base, path, render.Placeholder), path); dangles {
				problems = append(problems, p)
				break
			}
		}
	}
	return problems
}

// withObjectsOn returns the state with every `enabled` switch on, and each that makes an object, as rbac.create does.
func (n *Inspection) withObjectsOn() states.State {
	state := n.Defaults
	if sets := n.Sets(); len(sets) > 1 && sets[1].Origin == states.FromSwitches {
		state = n.AsSettings(sets[1])
	}
	isNoSwitch := func(s states.Setting) bool { return s.Value != true || states.Get(n.Defaults.Values, s.Path) != false }
	for _, doc := range n.Outline.Documents {
		for _, kind := range doc.Root.Keys("kind") {
			next, found := n.First(state, kind.Guards)
			isOnTheSameCluster := len(states.DescribeCluster(next.Cluster, state.Cluster)) == 0
			if found && isOnTheSameCluster && !slices.ContainsFunc(next.Settings[len(state.Settings):], isNoSwitch) {
				state = next
			}
		}
	}
	return state
}

// renamers returns the values that an object's name is made from, and that the template of a reference to it
// does not read for its field.
func (n *Inspection) renamers(target *manifest.Object, ref reference) (paths []change.Path) {
	theirs := n.inputsOf(ref.Template, func(key *outline.Site) bool { return key.Path().Equal(ref.Field.Path()) })
	for _, inputs := range n.inputsOf(target.Template, isTheName) {
		for _, path := range inputs {
			lacksIt := func(read []change.Path) bool { return !slices.ContainsFunc(read, path.Equal) }
			isAName := strings.Contains(strings.ToLower(path.Last()), "name") && !slices.Contains(path, change.Each)
			about := n.About(path)
			isFree := !states.Truthy(states.Get(n.Defaults.Values, path)) && (about.Declared || about.Commented)
			if isAName && slices.ContainsFunc(theirs, lacksIt) && isFree && !slices.ContainsFunc(paths, path.Equal) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func isTheName(key *outline.Site) bool { return key.Path().Equal(change.Path{"metadata", "name"}) }

// inputsOf returns, for each matching key of a template, the values that the actions on its line read.
func (n *Inspection) inputsOf(template string, matches func(*outline.Site) bool) (all [][]change.Path) {
	for _, doc := range n.Outline.Documents {
		for i := 0; doc.Template == template && !doc.Detached && i < len(doc.Sites); i++ {
			key := doc.Sites[i]
			if key.Kind == outline.Key && strings.HasSuffix(strings.ToLower(key.Key), "name") && matches(key) {
				all = append(all, n.Outline.Inputs(key))
			}
		}
	}
	return all
}

// dangles reports whether, in a state that renames an object, a reference to it stays as it was.
func (n *Inspection) dangles(
	ref reference, target *manifest.Object, state states.State, renamer change.Path,
) (Problem, bool) {
	var renamed string
	shows := func(state states.State) bool {
		theirs := n.run(target.Template)(state).Objects()
		i := slices.IndexFunc(theirs, func(o *manifest.Object) bool {
			return o.Kind() == target.Kind() && states.IsMadeUp(identityOf(o))
		})
		if i < 0 || slices.ContainsFunc(theirs, func(o *manifest.Object) bool { return identityOf(o) == ref.target }) {
			return false
		}
		renamed = theirs[i].Text("metadata", "name")
		return n.refersTo(ref, state)
	}
	if !shows(state) {
		return Problem{}, false
	}
	state = n.Fewest(state, shows)
	shows(state)
	for _, object := range n.run(ref.Template)(state).Objects() {
		for _, now := range referencesIn(object) {
			if now.target != ref.target {
				continue
			}
			if _, isAccepted := n.accepted(ref.Template, state); !isAccepted {
				continue
			}
			dangling := manifest.Problem{Kind: change.Dangling, Field: now.Field, Value: now.Value}
			p := n.problem(ref.Template, symptom{Problem: dangling, object: object}, state)
			p.Message = fmt.Sprintf("%s: %s names the %s, which is called %s", object.Kind(), now.Field, ref.target, renamed)
			name := symptom{Problem: manifest.Problem{Field: manifest.Field{}.Child("metadata", "name")}, object: target}
			p.Renamer, p.other = renamer, n.problem(target.Template, name, state).Place
			return p, true
		}
	}
	return Problem{}, false
}

// refersTo reports whether a reference's template has it in a state too.
func (n *Inspection) refersTo(ref reference, state states.State) bool {
	return slices.ContainsFunc(n.run(ref.Template)(state).Objects(), func(o *manifest.Object) bool {
		return slices.ContainsFunc(referencesIn(o), func(r reference) bool { return r.target == ref.target })
	})
}
