// Package images finds where a chart's templates write images, and lets a registry take the place of their hosts.
package images

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// Registry is the key that charts agree on.
var Registry = change.Path{"global", "imageRegistry"}

// An Image is a place in the source that writes an image.
type Image struct {
	// Sites are the key or the argument, for each caller.
	Sites []*outline.Site
	// Label is what the chart calls it: the key, the variable or the flag.
	Label string
	// Doubtful is set where only that label suggests that it is an image.
	Doubtful bool

	start int // the offset after the label
}

var (
	containerLists = []string{"containers", "initContainers", "ephemeralContainers"}
	imageFlag      = regexp.MustCompile(`^["']?(--?[\w.-]*(?i:image)[\w.-]*)=`)
	endsInImage    = regexp.MustCompile(`(?i)image$`)
	// A default shows an image if it has a tag or a digest, or starts with a host.
	reference = regexp.MustCompile(`^[a-z0-9][\w./-]*(:\w[\w.-]*|@sha256:\w+)$|` +
		`^[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?/[\w/:.-]+$`)
	imagePart = regexp.MustCompile(`(?i)image.*(repository|repo)$|image.*\.name$`)
	tagPart   = regexp.MustCompile(`(?i)(tag|version|release)$`)
)

// Find returns the images that do not read the registry yet.
func Find(pass *rewrite.Pass) []Image {
	var found []Image
	index := map[outline.Place]int{}
	for _, site := range pass.Sites {
		image, ok := imageAt(pass, site)
		if !ok || follows(pass, site) {
			continue
		}
		if i, seen := index[site.Place()]; seen {
			found[i].Sites = append(found[i].Sites, site)
		} else {
			index[site.Place()], found = len(found), append(found, image)
		}
	}
	return found
}

func imageAt(pass *rewrite.Pass, site *outline.Site) (Image, bool) {
	image := Image{Sites: []*outline.Site{site}, Label: site.Key, start: site.KeyEnd + 1}
	switch {
	case site.Kind == outline.Item && !site.Doc.Detached:
		after := site.Offset + 1
		rest := strings.TrimLeft(site.File.Text[after:site.File.LineEnd(site.Offset)], " ")
		flag := imageFlag.FindStringSubmatch(rest)
		if flag == nil {
			return Image{}, false
		}
		image.Label, image.start = flag[1], site.File.LineEnd(site.Offset)-len(rest)+len(flag[0])
	case site.Kind != outline.Key || site.KeyEnd == 0 || !holdsText(site):
		return Image{}, false
	case site.Key == "image" && isContainer(site.Parent):
		return image, !site.Doc.Detached || len(site.Doc.Home.Root.Keys("kind")) > 0
	case site.Doc.Detached || slices.Contains(site.Path(), "metadata"):
		return Image{}, false
	case site.Key == "value" && len(site.Parent.Keys("name")) == 1:
		image.Label = site.Parent.Keys("name")[0].Text()
	}
	if !strings.Contains(strings.ToLower(image.Label), "image") {
		return Image{}, false
	}
	image.Doubtful = !showsImage(pass, site)
	return image, !image.Doubtful || endsInImage.MatchString(image.Label) && mayBeText(pass, site)
}

// holdsText reports whether a key's value is a scalar, on its line or on the next.
func holdsText(key *outline.Site) bool {
	isStructure := func(s *outline.Site) bool {
		return s.Kind == outline.Key || s.Kind == outline.Item || s.Print != nil && s.Print.Indent != nil
	}
	return (!key.Opens() || len(key.Children) > 0) && !slices.ContainsFunc(key.Children, isStructure)
}

// isContainer reports whether a site is an item of a list of containers, or of one that a helper writes by itself.
func isContainer(item *outline.Site) bool {
	if item.Kind != outline.Item {
		return false
	}
	isInHelper := item.Doc.Detached && item.Parent.Kind == outline.Root && len(item.Keys("name")) > 0
	return isInHelper || slices.Contains(containerLists, item.Parent.Key)
}

// actionsIn returns the actions that print a site's value.
func actionsIn(site *outline.Site) (actions []*outline.Site) {
	for below := range site.Below() {
		if below.Print != nil {
			actions = append(actions, below)
		}
	}
	return actions
}

// valuesOf returns the values that an expression reads, those in helpers too.
func valuesOf(pass *rewrite.Pass, e *outline.Expr) (paths []change.Path) {
	e.Visit(func(e *outline.Expr) {
		if e.Op == outline.Value {
			paths = append(paths, e.Path)
		}
		if expansion := pass.Expand(e); expansion != nil {
			for _, read := range expansion.Reads {
				paths = append(paths, read.Path)
			}
		}
	})
	return paths
}

func valuesIn(pass *rewrite.Pass, site *outline.Site) (paths []change.Path) {
	for _, action := range actionsIn(site) {
		paths = append(paths, valuesOf(pass, action.Print.Expr)...)
	}
	return paths
}

// showsImage reports whether a site's value is an image by more than its label: it is a repository and a tag,
// or its text or default has the form of one.
func showsImage(pass *rewrite.Pass, site *outline.Site) bool {
	_, text, hasFlag := strings.Cut(site.Text(), "=")
	if !hasFlag {
		text = site.Text()
	}
	paths := valuesIn(pass, site)
	isTagged := strings.Contains(text, ":"+outline.Hole) && !strings.Contains(text, "://") &&
		slices.ContainsFunc(paths, func(path change.Path) bool { return tagPart.MatchString(path.Last()) })
	return isTagged || reference.MatchString(text) || slices.ContainsFunc(paths, func(path change.Path) bool {
		byDefault, _ := pass.Default(path).(string)
		return reference.MatchString(byDefault) && !strings.Contains(text, "://") || imagePart.MatchString(path.String())
	})
}

// mayBeText reports whether a site prints some value that is no switch, number or collection.
func mayBeText(pass *rewrite.Pass, site *outline.Site) bool {
	return slices.ContainsFunc(valuesIn(pass, site), func(path change.Path) bool {
		return pass.Default(path) == nil || change.TypeOf(pass.Default(path)) == change.String
	})
}

// follows reports whether a site's value, or a condition that picks the site, reads the registry. A helper that is
// handed the globals and is not at hand, as that of an absent library, is taken to read it.
func follows(pass *rewrite.Pass, site *outline.Site) bool {
	paths := valuesIn(pass, site)
	for _, s := range append(actionsIn(site), site) {
		for _, g := range s.Guards.Beyond(site.Parent.Guards) {
			paths = append(paths, valuesOf(pass, g.Expr)...)
		}
	}
	return slices.ContainsFunc(paths, func(path change.Path) bool {
		return path.Equal(Registry) || len(pass.Missing) > 0 && path.Equal(Registry.Parent())
	})
}

// Dumped returns the actions that print containers whose images stand in the defaults of some value.
func Dumped(pass *rewrite.Pass) (actions []*outline.Site) {
	for _, site := range pass.Sites {
		if site.Print.Path() == nil || site.Doc.Detached {
			continue
		}
		isList := func(key string) bool { return slices.Contains(containerLists, key) }
		printsWhole := site.Print.Dumps() || site.Print.Indent != nil
		if printsWhole && slices.ContainsFunc(site.Path(), isList) && hasOwnImage(pass.Default(site.Print.Path())) {
			actions = append(actions, site)
		}
	}
	return actions
}

var imageLine = regexp.MustCompile(`(?m)^[ -]*image: `)

// hasOwnImage reports whether a value holds a container with an image that does not read the registry.
func hasOwnImage(value any) bool {
	switch value := value.(type) {
	case string:
		return imageLine.MatchString(value) && !strings.Contains(value, Registry.Last())
	case []any:
		return slices.ContainsFunc(value, hasOwnImage)
	case map[string]any:
		if image, isText := value["image"].(string); isText {
			return !strings.Contains(image, Registry.Last())
		}
		for _, entry := range value {
			if hasOwnImage(entry) {
				return true
			}
		}
	}
	return false
}
