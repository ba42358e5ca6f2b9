package release

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// Stale returns a warning for each snapshot, package and index that a result's
// files put out of date. Call it after Bump.
func (r *Repository) Stale(result change.Result) []change.Warning {
	if len(result.Files) == 0 {
		return nil
	}
	dir := realPath(result.Dir)
	var warnings []change.Warning
	warn := func(file, problem string) {
		warnings = append(warnings, change.Warning{
			Kind: change.StaleFile, File: relative(dir, file), Message: relative(r.root, file) + " " + problem + ".",
		})
	}

	for _, snapshot := range snapshots(dir) {
		if problem := snapshotProblem(snapshot, result); problem != "" {
			warn(snapshot, problem+". Run helm unittest --update-snapshot")
		}
	}

	shelf := r.shelf()
	bare := strings.TrimPrefix(result.Version, "v")
	for _, name := range []string{result.Name + "-" + bare + ".tgz", result.Name + "-v" + bare + ".tgz"} {
		for _, archive := range shelf.packages[name] {
			if result.NewVersion == "" {
				warn(archive, "holds the chart as it was before this change, under the same version")
			} else {
				warn(archive, "has no package of "+result.NewVersion+" beside it. Run helm package")
			}
		}
		for _, dependent := range r.dependents()[dir] {
			archive := filepath.Join(dependent, "charts", name)
			if _, err := os.Lstat(archive); err == nil {
				warn(archive, "holds the chart as it was before this change. Run helm dependency build")
			}
		}
	}

	version := cmp.Or(result.NewVersion, result.Version)
	for _, index := range shelf.indexes {
		switch {
		case index.fault != nil:
			warn(index.path, fmt.Sprintf("may be out of date, and cannot be read: %v", index.fault))
		case index.lists(result.Name, version):
			warn(index.path, fmt.Sprintf("lists %s %s as it was before this change. Publish the change under a new version", result.Name, version))
		case result.NewVersion != "" && index.lists(result.Name, result.Version):
			warn(index.path, fmt.Sprintf("does not list %s %s. Run helm repo index", result.Name, version))
		}
	}
	return warnings
}

// snapshots returns the paths of a chart's own helm-unittest snapshots.
func snapshots(dir string) []string {
	var found []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the rewrite has reported what cannot be read
		case entry.IsDir() && (name == "charts" || name == "templates" || name == ".git"):
			return fs.SkipDir
		case path.Ext(name) == ".snap" && path.Base(path.Dir(name)) == "__snapshot__":
			found = append(found, filepath.Join(dir, name))
		}
		return nil //nolint:nilerr // see the first case
	})
	return found
}

var checksum = regexp.MustCompile(`\b[0-9a-f]{64}\b`)

// snapshotProblem is "" for most changes: an edit whose effect is none renders
// as before whatever rendered before.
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
	if slices.ContainsFunc(result.Findings, func(f change.Finding) bool { return f.Fixed && f.Effect != change.None }) {
		return "is out of date if its tests set a value that now renders differently"
	}
	return ""
}
