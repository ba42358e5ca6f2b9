// Package release does what a repository's habits ask for after a chart has
// changed: it bumps the version, lists the changes, names the files that are now
// out of date and runs the user's command. It adds edits to results, and writes
// nothing.
package release

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"gopkg.in/yaml.v3"
)

const (
	// shelfDepth is how far below the root packages and indexes are looked for:
	// docs/, docs/charts/.
	shelfDepth = 2
	// maxFileSize bounds what is read. Only an index comes near it.
	maxFileSize = 32 << 20
)

// A Repository is a tree of charts, with the packages and indexes made of them.
// It reads each file when it first needs it, and is safe for concurrent use.
type Repository struct {
	root   string
	charts []string // real paths

	shelf      func() shelf
	dependents func() map[string][]string
	committed  func() map[string]string
}

// Open returns the repository at root. Charts are the folders of all its
// charts, also those that this run does not look at: they may depend on one that
// it does.
func Open(root string, charts []string) *Repository {
	r := &Repository{root: realPath(root)}
	for _, dir := range charts {
		r.charts = append(r.charts, realPath(dir))
	}
	slices.Sort(r.charts)
	r.charts = slices.Compact(r.charts)
	r.shelf = sync.OnceValue(r.readShelf)
	r.dependents = sync.OnceValue(r.findDependents)
	r.committed = sync.OnceValue(r.committedVersions)
	return r
}

// A shelf is what the repository has published.
type shelf struct {
	indexes  []index
	packages map[string][]string // paths, by file name
}

// An index is a chart repository's index.yaml.
type index struct {
	path    string
	fault   error // why it cannot be read
	Entries map[string][]struct{ Version string }
}

func (i index) lists(name, version string) bool {
	return slices.ContainsFunc(i.Entries[name], func(entry struct{ Version string }) bool {
		return sameVersion(entry.Version, version)
	})
}

func (r *Repository) readShelf() shelf {
	found := shelf{packages: map[string][]string{}}
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir) // nothing is published from a folder that cannot be read
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(dir, entry.Name())
			switch {
			case entry.IsDir():
				_, isChart := slices.BinarySearch(r.charts, path)
				neverPublished := name[0] == '.' || name == "testdata" || name == "node_modules"
				if depth < shelfDepth && !isChart && !neverPublished {
					visit(path, depth+1)
				}
			case name == "index.yaml":
				found.indexes = append(found.indexes, readIndex(path))
			case strings.HasSuffix(name, ".tgz"):
				found.packages[name] = append(found.packages[name], path)
			}
		}
	}
	visit(r.root, 0)
	if len(found.indexes) > 0 {
		// An index.yaml that lists none of our charts is some other program's, or a fixture.
		names := make([]string, len(r.charts))
		for i, dir := range r.charts {
			names[i] = readIdentity(dir).Name
		}
		found.indexes = slices.DeleteFunc(found.indexes, func(i index) bool {
			return i.fault == nil && !slices.ContainsFunc(names, func(name string) bool { return len(i.Entries[name]) > 0 })
		})
	}
	return found
}

func readIndex(path string) index {
	read := index{path: path}
	text, err := readFile(path)
	if err == nil {
		err = yaml.Unmarshal([]byte(text), &read)
	}
	if otherShape := new(yaml.TypeError); !errors.As(err, &otherShape) {
		read.fault = err
	}
	return read
}

// An identity is the name and version in a Chart.yaml.
type identity struct{ Name, Version string }

// parseIdentity returns nothing for a broken file, which the rewrite reports.
func parseIdentity(text string) (id identity) {
	_ = yaml.Unmarshal([]byte(text), &id)
	return id
}

func readIdentity(dir string) identity {
	text, _ := readFile(filepath.Join(dir, chartFile))
	return parseIdentity(text)
}

// readFile reads a regular file. A symlink is refused, as an edit would be
// written to wherever it leads.
func readFile(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeType != 0:
		return "", errors.New("not a regular file")
	case info.Size() > maxFileSize:
		return "", fmt.Errorf("larger than %d MB", maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

// realPath gives each folder one name, however it was reached.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

// relative returns path as seen from dir, with slashes.
func relative(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil {
		path = short
	}
	return filepath.ToSlash(path)
}

func sameVersion(a, b string) bool {
	return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v")
}

// before reports whether both are versions, and a is the lower.
func before(a, b string) bool {
	first, err := semver.NewVersion(a)
	if err != nil {
		return false
	}
	second, err := semver.NewVersion(b)
	return err == nil && first.LessThan(second)
}
