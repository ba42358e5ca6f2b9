package depth

import (
	"maps"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A guess holds what is known of the lines that one action prints.
type guess struct {
	site     *outline.Site
	name     string      // of the value or helper, in lower case
	shape    change.Type // where the chart shows entries or items
	hint     change.Type // the same, by a default that may be empty
	keys     []string    // where the chart shows them
	itemKeys []string    // the same for the items of a list
	fills    []kube.Type // of the fields that the same value fills elsewhere
}

func newGuess(pass *rewrite.Pass, site *outline.Site) guess {
	g, p := guess{site: site}, site.Print
	switch {
	case p.Value != nil:
		g.name = p.Path().Last()
		g.learnValue(pass, p.Path())
	case p.Helper != nil:
		g.name = p.Helper.Name[strings.LastIndexByte(p.Helper.Name, '.')+1:]
		if key := p.Helper.FirstKey(); key == "-" {
			g.shape = change.Array
		} else if key != "" {
			g.shape, g.keys = change.Object, []string{key}
		}
	}
	g.name = strings.ToLower(g.name)
	return g
}

func (g *guess) learnValue(pass *rewrite.Pass, path change.Path) {
	shown := pass.Shown(path)
	if i := slices.IndexFunc(shown, change.Type.Collection); i >= 0 {
		g.hint = shown[i]
	}
	for _, example := range []any{pass.Default(path), pass.About(path).Example} {
		if HasEntries(example) { // many charts write {} for an empty list, and [] for an empty map
			g.shape = g.hint
		}
		object, _ := example.(map[string]any)
		g.keys = slices.AppendSeq(g.keys, maps.Keys(object))
		items, _ := example.([]any)
		for _, item := range items {
			object, _ := item.(map[string]any)
			g.itemKeys = slices.AppendSeq(g.itemKeys, maps.Keys(object))
		}
	}
	for _, other := range pass.PrintsOf(path) {
		if other.Place() != g.site.Place() && Plain(other) && other.Type().Known() {
			g.fills = append(g.fills, other.Type())
		}
	}
}

// HasEntries reports whether a value is a map or a list that is not empty.
func HasEntries(value any) bool {
	list, _ := value.([]any)
	object, _ := value.(map[string]any)
	return len(list)+len(object) > 0
}

// named reports whether the action is called after the nearest key at or above parent, or after what Kubernetes keeps
// there: extraVolumeMounts, extraEnvVars for a list of EnvVar, and podLabels for the last word of matchLabels.
func (g guess) named(parent *outline.Site) bool {
	if parent.Kind == outline.Item {
		parent = parent.Parent
	}
	key := strings.ToLower(parent.Key)
	if parent.Kind != outline.Key || len(key) <= 2 {
		return false
	}
	names := []string{key, key + "list", key + "s"}
	if item := parent.Type().Field(change.Each); item.Closed() {
		names = append(names, strings.ToLower(item.Name())+"s")
	}
	if words := change.Words(parent.Key); len(words) > 1 && strings.HasSuffix(key, "s") && parent.Type().Known() {
		names = append(names, words[len(words)-1])
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(g.name, name) })
}

// belongs reports whether the action's lines are known to be for a key: by its name, or by the key's type.
func (g guess) belongs(key *outline.Site) bool {
	t := key.Type()
	return g.named(key) || key.Kind == outline.Key && t.Shape() == change.Array && slices.Contains(g.fills, t)
}

// adds reports whether the action prints more items for the list that an item is in, rather than fields of that item.
func (g guess) adds(item *outline.Site) bool {
	if item.Kind != outline.Item || awaits(item, g.site) || g.shape == change.Object {
		return false
	}
	if g.shape == change.Array || g.hint == change.Array && g.named(item) {
		return true
	}
	if !g.belongs(item.Parent) {
		return false
	}
	// An empty map may stand for an empty list, or hold the fields of one item as `tls: {}` does for an IngressTLS.
	if t := item.Type(); t.Closed() {
		return g.hint == "" || !strings.HasSuffix(strings.ToLower(t.Name()), g.name)
	}
	return g.name != strings.ToLower(item.Parent.Key) && strings.HasSuffix(g.name, "s")
}

// isListIn reports whether the action prints a list among the fields of a struct. An empty list may stand for
// an empty map, but hardly under a name in the plural that is not the struct's own.
func (g guess) isListIn(parent *outline.Site) bool {
	isList := g.hint == change.Array && strings.HasSuffix(g.name, "s")
	return isList && parent.Type().Closed() && !g.named(parent) && !awaits(parent, g.site)
}

// A fit is how well an action's lines suit a type.
type fit int

const (
	misfits fit = iota
	mayFit
	fits
)

func (g guess) fit(t kube.Type) fit {
	switch shape := t.Shape(); {
	case shape == "":
		return mayFit
	case !shape.Collection(), g.shape != "" && g.shape != shape:
		return misfits
	case len(g.keys) == 0 || !t.Closed():
		return mayFit
	case slices.ContainsFunc(g.keys, t.Has):
		return fits
	default:
		return misfits
	}
}

// isMapFor reports whether what the action prints for a key is a map, which unlike a list cannot be level with it.
func (g guess) isMapFor(key *outline.Site) bool {
	if g.shape != "" || key.Type().Known() {
		return g.shape == change.Object
	}
	if usual := kube.Usual(key.Key); usual.Known() {
		return usual.Shape() == change.Object && g.hint != change.Array
	}
	// Under a plural key of unknown type, an empty map may stand for an empty list.
	return g.hint == change.Object && !strings.HasSuffix(key.Key, "s")
}
