package release

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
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
			warn(index.path, "lists "+result.Name+" "+version+
				" as it was before this change. Publish the change under a new version")
		case result.NewVersion != "" && index.lists(result.Name, result.Version):
			warn(index.path, fmt.Sprintf("does not list %s %s. Run helm repo index", result.Name, version))
		}
	}
	return warnings
}
