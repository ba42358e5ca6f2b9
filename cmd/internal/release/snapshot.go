package release

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// snapshots returns the paths of a chart's own helm-unittest snapshots.
func snapshots(dir string) []string {
	var found []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // The rewrite has reported what cannot be read.
		case entry.IsDir() && (name == "charts" || name == "templates" || name == ".git"):
			return fs.SkipDir
		case path.Ext(name) == ".snap" && path.Base(path.Dir(name)) == "__snapshot__":
			found = append(found, filepath.Join(dir, name))
		}
		return nil //nolint:nilerr // See the first case.
	})
	return found
}

var checksum = regexp.MustCompile(`\b[0-9a-f]{64}\b`)

// snapshotProblem is "" for most changes, as few edits change a render that a suite makes.
func snapshotProblem(snapshot string, result change.Result) string {
	if result.NewVersion != "" {
		text, _ := readFile(snapshot)
		// Labels hold the version with _ for +.
		if strings.Contains(text, result.Name+"-"+strings.ReplaceAll(result.Version, "+", "_")) {
			return "holds the chart's old version"
		}
		if strings.Contains(text, result.Version) || checksum.MatchString(text) {
			return "may hold the chart's old version, or a checksum over it"
		}
	}
	if slices.ContainsFunc(result.Findings, suiteOf(snapshot).maySee) {
		return "may be out of date, as its tests render a template that changes"
	}
	return ""
}

// A suite is what the tests of one file render. The zero suite may render anything.
type suite struct {
	templates    []string // globs; none means all
	onlyDefaults bool
}

// A scope is what a suite, or one of its tests, says of templates and values.
type scope struct {
	Templates []string
	Values    []string
	Set       yaml.Node
	Tests     []scope
}

func (s scope) setsValues() bool { return len(s.Values)+len(s.Set.Content) > 0 || s.Set.Alias != nil }

// suiteOf reads tests/NAME, whose snapshot is tests/__snapshot__/NAME.snap.
func suiteOf(snapshot string) suite {
	name := strings.TrimSuffix(filepath.Base(snapshot), ".snap")
	text, err := readFile(filepath.Join(filepath.Dir(snapshot), "..", name))
	if err != nil {
		return suite{}
	}
	all := suite{onlyDefaults: true}
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var top scope
		if err := documents.Decode(&top); errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			return suite{}
		}
		all.onlyDefaults = all.onlyDefaults && !top.setsValues() && !slices.ContainsFunc(top.Tests, scope.setsValues)
		// A test's own `template` only chooses among those of its suite, which it may see through a checksum.
		if all.templates = append(all.templates, top.Templates...); len(top.Templates) == 0 && len(top.Tests) > 0 {
			all.templates = append(all.templates, "**")
		}
	}
}

// maySee reports whether an edit can change what the suite renders.
func (s suite) maySee(f change.Finding) bool {
	if !f.Fixed || f.Effect == change.None || f.Effect == change.Values && s.onlyDefaults {
		return false
	}
	return len(s.templates) == 0 || s.mayRun(f.File)
}

// mayRun reports whether a file takes part in the suite's renders. Helpers and values are there for every template.
func (s suite) mayRun(file string) bool {
	name, isTemplate := strings.CutPrefix(file, "templates/")
	if !isTemplate || strings.HasPrefix(path.Base(name), "_") {
		return true
	}
	return slices.ContainsFunc(s.templates, func(glob string) bool {
		return doublestar.MatchUnvalidated(strings.TrimPrefix(path.Clean(glob), "templates/"), name)
	})
}
