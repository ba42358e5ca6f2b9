package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
)

// outlivesAnUpgrade reports whether the object in which some evidence was seen is still there, under the
// same name, when the next upgrade comes. Only then does it matter that it is immutable.
func (t *try) outlivesAnUpgrade(evidence change.Evidence) bool {
	r, err := t.newRenderer()
	if err != nil {
		return true // What cannot be ruled out is warned of.
	}
	defer r.Close()
	in := r.merged(evidence.Values)
	in.KubeVersion, in.APIVersions = evidence.KubeVersion, evidence.APIVersions
	first := r.Template(r.source, evidence.Template, in)
	in.Upgrade = true
	next := r.Template(r.later(evidence.Template), evidence.Template, in)
	before, after := objectsOfKind(first, evidence.Kind), objectsOfKind(next, evidence.Kind)
	if len(before) == 0 { // It is made only on upgrades, so its name tells nothing here.
		return true
	}
	return slices.ContainsFunc(before, func(old map[string]any) bool {
		hasItsName := func(object map[string]any) bool { return nameOf(object) == nameOf(old) }
		return !isCleanedUp(old) && slices.ContainsFunc(after, hasItsName)
	})
}

var callOfNow = regexp.MustCompile(`([{(\s])now(\s*[|)}]|\s+-})`)

// later returns the templates as they render a day later, and with other random words.
// The engine has a clock that stands still, and draws the same words in every render.
func (r *renderer) later(template string) *render.Source {
	texts := map[string]string{}
	for name, text := range r.texts {
		texts[name] = callOfNow.ReplaceAllString(text, `$1(dateModify "25h1m1s" now)$2`)
	}
	texts[template] = "{{ $_ := randAlpha 1 }}" + strings.TrimPrefix(texts[template], change.BOM)
	return render.NewSource(texts)
}

func objectsOfKind(out *render.Output, kind string) []map[string]any {
	var objects []map[string]any
	for _, object := range out.Objects() {
		if object.Kind() == kind {
			objects = append(objects, object.Body)
		}
	}
	return objects
}

func nameOf(object map[string]any) string {
	name, _ := states.Get(object, change.Path{"metadata", "name"}).(string)
	return name
}

// isCleanedUp reports whether an object goes by itself once it has run, or has a name that the cluster makes up.
func isCleanedUp(object map[string]any) bool {
	return nameOf(object) == "" || states.Get(object, change.Path{"spec", "ttlSecondsAfterFinished"}) != nil
}
