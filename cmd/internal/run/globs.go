package run

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// globs match files and folders much as .gitignore does: a glob that matches a
// folder matches all that is in it, and one without a slash matches at any depth.
type globs []glob

type glob struct {
	base    string // the folder that it is relative to; "" for each chart's own
	pattern string
}

func newGlobs(patterns []string, bases ...string) globs {
	var all globs
	for _, pattern := range patterns {
		if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") && pattern != "." {
			pattern = "**/" + pattern
		}
		for _, base := range bases {
			all = append(all, glob{base, strings.TrimPrefix(path.Clean(pattern), "/")})
		}
	}
	return all
}

// match reports whether a glob covers a file of the chart in dir, or for "." the chart.
func (all globs) match(dir, file string) bool {
	return slices.ContainsFunc(all, func(g glob) bool {
		name := file
		if g.base != "" {
			name = relative(g.base, filepath.Join(dir, file))
		}
		if !filepath.IsLocal(name) && !strings.HasPrefix(g.pattern, "../") {
			return false
		}
		if g.pattern == "." {
			return g.base != ""
		}
		for ; name != "." && name != "/"; name = path.Dir(name) {
			if doublestar.MatchUnvalidated(g.pattern, name) {
				return true
			}
		}
		return false
	})
}

// exclusions returns the globs of a config's `exclude` and of --exclude. Both are read relative to the root and to each
// chart. The flag is also read from the current folder, or as an absolute path: whichever the user meant is left alone.
func exclusions(ofConfig, ofFlag []string, here, root string) globs {
	all := append(newGlobs(ofConfig, root, ""), newGlobs(ofFlag, here, root, "")...)
	for _, pattern := range ofFlag {
		if filepath.IsAbs(pattern) {
			all = append(all, glob{root, relative(root, pattern)})
		}
	}
	return all
}
