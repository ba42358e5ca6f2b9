package release

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"gopkg.in/yaml.v3"
	helmyaml "sigs.k8s.io/yaml"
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
			continue // it resolves nothing as it is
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
		// One entry at a time, since entries may share a version through an anchor.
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

func admits(constraint, version string) bool {
	allowed, err := semver.NewConstraint(constraint)
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && allowed.Check(parsed)
}

var simpleConstraint = regexp.MustCompile(`^((?:[=~^]|~>)?\s*v?)(\d+(?:\.[\dxX*]+){0,2})([-+][0-9A-Za-z.+-]+)?$`)

// moveConstraint returns a constraint of the same form that admits version:
// "~1.2.3" becomes "~1.3.0", and "1.2.x" becomes "1.3.x". A range gains an alternative.
func moveConstraint(constraint, version string) string {
	if parts := simpleConstraint.FindStringSubmatch(constraint); parts != nil {
		next := versionParts.FindStringSubmatch(version)
		numbers := strings.Split(parts[2], ".")
		for i, number := range numbers {
			if !strings.ContainsAny(number, "xX*") {
				numbers[i] = next[2+i]
			}
		}
		// Unquoted, 1.10 would be the number 1.1.
		if moved := parts[1] + strings.Join(numbers, ".") + next[5]; admits(moved, version) && !isNumber(moved) {
			return moved
		}
		return parts[1] + strings.TrimPrefix(version, "v")
	}
	return constraint + " || " + version
}

func isNumber(text string) bool {
	return strings.Trim(text, "0123456789.") == "" && strings.Count(text, ".") < 2
}

// A requirement is a dependency as Helm encodes it for a lock file's digest.
// The order of the fields is part of that.
type requirement struct {
	Name         string            `json:"name"`
	Version      string            `json:"version,omitempty"`
	Repository   string            `json:"repository"`
	Condition    string            `json:"condition,omitempty"`
	Tags         []string          `json:"tags,omitempty"`
	Enabled      bool              `json:"enabled,omitempty"`
	ImportValues []json.RawMessage `json:"import-values,omitempty"`
	Alias        string            `json:"alias,omitempty"`
}

type requirements struct {
	Dependencies []requirement `json:"dependencies"`
}

// A lockHash returns the bytes that a lock file's digest is taken of.
type lockHash func(listed, locked requirements) ([]byte, error)

var lockHashes = []lockHash{
	func(listed, locked requirements) ([]byte, error) { // since Helm 3
		return json.Marshal([2][]requirement{listed.Dependencies, locked.Dependencies})
	},
	func(listed, _ requirements) ([]byte, error) { return json.Marshal(listed) }, // Helm 2
}

// hashOf returns the hash that gives the lock file's present digest. There is
// none where the lock is out of date already, which a new digest would hide, or
// where Helm hashed the address that a repository's alias has on someone's machine.
func hashOf(files *draft, list, lock place) lockHash {
	locked, err := files.document(lock)
	if err != nil {
		return nil
	}
	for _, hash := range lockHashes {
		if sum := digest(hash, files, list, lock); sum != "" && sum == field(locked.root, "digest") {
			return hash
		}
	}
	return nil
}

// digest returns "" for files that Helm would not load.
func digest(hash lockHash, files *draft, list, lock place) string {
	var decoded [2]requirements
	for i, file := range []place{list, lock} {
		text, err := files.read(file)
		if err != nil || helmyaml.Unmarshal([]byte(text), &decoded[i]) != nil {
			return ""
		}
	}
	data, err := hash(decoded[0], decoded[1])
	if err != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
