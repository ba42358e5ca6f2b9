package chart

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"chartmod/rewrite/change"
)

// The limits of what is read.
const (
	MaxFileSize  = 16 << 20
	maxChartSize = 100 << 20
	maxFolders   = 40 // deep, which also ends a loop of symlinks
)

// A folder is a chart's files as Helm sees them.
type folder struct {
	names []string // in the order of a walk
	data  map[string][]byte
	size  int64
	rules *ignore.Rules
}

// readFolder reads what .helmignore and keep leave of a chart. Like Helm, it follows symlinks.
func readFolder(dir string, keep func(name string) bool) (*folder, error) {
	rules := ignore.Empty()
	if data, err := readFile(dir, ignore.HelmIgnore); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return nil, &change.Fault{File: ignore.HelmIgnore, Cause: err.Error()}
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules.AddDefaults()
	f := &folder{data: map[string][]byte{}, rules: rules}
	var walk func(sub string) error
	walk = func(sub string) error {
		if strings.Count(sub, "/") >= maxFolders {
			return &change.Fault{File: sub, Cause: fmt.Sprintf("folders nest deeper than the limit of %d", maxFolders)}
		}
		entries, err := os.ReadDir(filepath.Join(dir, sub))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := path.Join(sub, entry.Name())
			if entry.Name() == ".git" || !entry.IsDir() && !keep(name) {
				continue
			}
			info, err := os.Stat(filepath.Join(dir, name))
			switch {
			case err != nil && entry.Type()&fs.ModeSymlink != 0:
				continue // a symlink that leads nowhere holds nothing to render
			case err != nil:
			case rules.Ignore(name, info):
			case info.IsDir():
				err = walk(name)
			default:
				err = f.add(dir, name)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return f, walk("")
}

// Ignores reports whether .helmignore would keep a file from Helm, were it there.
func (c *Chart) Ignores(name string) bool {
	file, err := os.Stat(filepath.Join(c.Dir, MetadataFile)) // the rules ask only whether it is a folder
	return err == nil && c.folder.rules.Ignore(name, file)
}

func (f *folder) add(dir, name string) error {
	data, err := readFile(dir, name)
	if err != nil {
		return err
	}
	if f.size += int64(len(data)); f.size > maxChartSize {
		return &change.Fault{File: name, Cause: fmt.Sprintf("the chart is larger than the limit of %d MB", maxChartSize>>20)}
	}
	f.names, f.data[name] = append(f.names, name), data
	return nil
}

// readFile refuses what would never end, or fill the memory.
func readFile(dir, name string) ([]byte, error) {
	file := filepath.Join(dir, filepath.FromSlash(name))
	switch info, err := os.Stat(file); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &change.Fault{File: name, Cause: "is not a regular file"}
	case info.Size() > MaxFileSize:
		return nil, &change.Fault{File: name, Cause: fmt.Sprintf("is larger than the limit of %d MB", MaxFileSize>>20)}
	}
	return os.ReadFile(file)
}
