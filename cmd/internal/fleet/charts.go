package fleet

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chartmod/rewrite"
)

// A foundChart is a chart of a clone that is not vendored in another.
type foundChart struct {
	dir        string // from the repository's root, with slashes
	name       string
	deprecated bool
}

func discover(root string) ([]foundChart, error) {
	found, err := rewrite.Discover(root)
	var charts []foundChart
	for _, chart := range found {
		dir, _ := filepath.Rel(root, chart.Dir)
		dir = filepath.ToSlash(dir)
		charts = append(charts, foundChart{dir, cmp.Or(chart.Name, path.Base(dir)), chart.Deprecated})
	}
	return charts, err
}

// inFolder reports whether a file of the repository lies below dir, which may be ".".
func inFolder(dir, file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

func (v *visit) leaveOutDeprecated() {
	for _, chart := range v.charts {
		if chart.deprecated && !v.IncludeDeprecated {
			v.leftOut = append(v.leftOut, chart.dir)
		}
	}
	if len(v.leftOut) > 0 {
		v.warn("left out as deprecated, without --include-deprecated: " + someOf(v.leftOut))
	}
}

func (v *visit) warn(text string) { v.warnings = append(v.warnings, oneLine(text)) }

// someOf lists the first few of names, and counts the rest.
func someOf(names []string) string {
	const few = 10
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// withDependents returns the folder of a chart, and of each that takes it in by file://, at any remove.
func withDependents(root string, charts []foundChart, dir string) []string {
	dirs := []string{dir}
	for i := 0; i < len(dirs); i++ { // The loop adds to dirs.
		for _, chart := range charts {
			dependencies := slices.Concat(
				localDependencies(filepath.Join(root, chart.dir, "Chart.yaml")),
				localDependencies(filepath.Join(root, chart.dir, "requirements.yaml")))
			if !slices.Contains(dirs, chart.dir) && slices.Contains(dependencies, filepath.Join(root, dirs[i])) {
				dirs = append(dirs, chart.dir)
			}
		}
	}
	return dirs
}
