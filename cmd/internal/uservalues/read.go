// Package uservalues moves a renamed key in the values files that a user keeps, in all of them or in none.
// Files that are given to Helm together must move together, as an old key wins over a new one in any of them.
package uservalues

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"chartmod/cmd/internal/disk"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// maxSize bounds a file, as this process parses it outside any worker's limits.
const maxSize = 5 << 20

// Files are the files of one run.
type Files struct {
	move      change.Move
	pending   []file   // those that change, and are not written with a chart
	unrelated []string // the names of those that set neither key
	failed    bool     // the pending ones could not be written
}

// A file has the name that the user gave it.
type file struct {
	change.File

	path string // absolute, and free of symlinks
}

// Read works out the move in each file. With mayWrite, it first takes back what a killed run has half written.
func Read(names []string, move change.Move, mayWrite bool) (*Files, error) {
	files := &Files{move: move}
	var seen []string
	for _, name := range names {
		path, err := locate(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(seen, path) {
			continue
		}
		seen = append(seen, path)
		if mayWrite {
			if err := disk.Recover(filepath.Dir(path)); err != nil {
				return nil, err
			}
		}
		if err := files.add(name, path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func locate(name string) (string, error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is no regular file", name)
	case info.Size() > maxSize:
		return "", fmt.Errorf("%s is larger than the limit of %d MB", name, maxSize>>20)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (f *Files) add(name, path string) error {
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	after, err := rewrite.MoveValues(name, string(before), f.move)
	if err != nil {
		return err
	}
	if after != string(before) {
		f.pending = append(f.pending, file{change.File{Name: name, Before: before, After: []byte(after)}, path})
		return nil
	}
	values, err := loader.LoadValues(bytes.NewReader(before))
	if _, movedBefore := f.move.New.In(values); !movedBefore {
		f.unrelated = append(f.unrelated, name)
	}
	return err
}

// Changes returns both texts of each file that changes.
func (f *Files) Changes() (changes []change.File) {
	for _, file := range f.pending {
		changes = append(changes, file.File)
	}
	return changes
}

// Unrelated returns the names of the files that set neither the old key nor the new.
func (f *Files) Unrelated() []string { return f.unrelated }
