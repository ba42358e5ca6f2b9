package release

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// dependencyFiles returns the names of the file that lists a chart's
// dependencies and of its lock file. As in Helm, requirements.yaml wins.
func dependencyFiles(dir string) (list, lock string) {
	if _, err := os.Lstat(filepath.Join(dir, "requirements.yaml")); err == nil {
		return "requirements.yaml", "requirements.lock"
	}
	return chartFile, "Chart.lock"
}

func dependencies(file document) []*yaml.Node {
	return resolve(child(file.root, "dependencies")).Content
}

// target returns the folder that a file:// dependency of the chart in dir names, or "".
func target(dir string, dependency *yaml.Node) string {
	path, ok := strings.CutPrefix(field(dependency, "repository"), "file://")
	if !ok {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return realPath(path)
}

// findDependents returns, for each folder, the charts that name it in a file:// dependency.
func (r *Repository) findDependents() map[string][]string {
	dependents := map[string][]string{}
	for _, dir := range r.charts {
		name, _ := dependencyFiles(dir)
		text, _ := os.ReadFile(filepath.Join(dir, name))
		list, err := parseDocument(name, string(text))
		if err != nil {
			continue // Helm cannot resolve the dependencies of a broken file, so no bump can harm them.
		}
		for _, dependency := range dependencies(list) {
			if to := target(dir, dependency); to != "" && !slices.Contains(dependents[to], dir) {
				dependents[to] = append(dependents[to], dir)
			}
		}
	}
	return dependents
}

// A follower is a dependent chart, after its dependency's bump.
type follower struct {
	dir       string
	changed   bool
	staleLock string    // the lock file, where its digest no longer fits
	mentions  []mention // the rows that helm-docs prints for the edited dependencies
}

// follow keeps the chart in dir able to resolve the one in bumped. It leaves
// what admits the new version already, and what did not admit the old one.
func follow(files *draft, dir, bumped, old, next string) (follower, error) {
	listName, lockName := dependencyFiles(dir)
	list, lock := place{dir, listName}, place{dir, lockName}
	result := follower{dir: dir}
	hash := hashOf(files, list, lock)

	for _, file := range []place{list, lock} {
		parsed, err := files.document(file)
		if err != nil {
			return result, err
		}
		// The file is parsed anew for each entry, since entries may share a version through an anchor.
		for i := range dependencies(parsed) {
			dependency := dependencies(parsed)[i]
			constraint := field(dependency, "version")
			if target(dir, dependency) != bumped || !admits(constraint, old) || admits(constraint, next) {
				continue
			}
			moved := moveConstraint(constraint, next)
			if file == lock {
				moved = next
			}
			if parsed, err = setScalar(files, file, parsed, child(dependency, "version"), moved); err != nil {
				return result, err
			}
			result.changed = true
			if file == list {
				result.mentions = append(result.mentions, dependencyRow(dependency, constraint, moved))
			}
		}
	}

	locked, err := files.document(lock)
	if err != nil || !result.changed || locked.text == "" {
		return result, err
	}
	if hash == nil {
		result.staleLock = lockName
		return result, nil
	}
	_, err = setScalar(files, lock, locked, child(locked.root, "digest"), digest(hash, files, list, lock))
	return result, err
}

// setScalar edits one scalar of a file, and returns the file parsed anew.
func setScalar(files *draft, file place, parsed document, node *yaml.Node, value string) (document, error) {
	edits, err := parsed.set(node, value)
	if err == nil {
		err = files.edit(file, edits)
	}
	if err != nil {
		return document{}, err
	}
	return files.document(file)
}
