package run

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const chartFile = "Chart.yaml"

// above returns the nearest of dir and its parents that has an entry of this name, or "".
func above(dir, name string) string {
	for ; !exists(dir, name); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// enclosingChart does not look beyond the repository, which may be checked out inside a chart.
func enclosingChart(dir string) string {
	chart, root := above(dir, chartFile), above(dir, ".git")
	if chart == "" || root != "" && !holds(root, chart) {
		return ""
	}
	return chart
}

// vendored reports whether path lies in the charts/ folder of a chart.
func vendored(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) == "charts" && exists(filepath.Dir(path), chartFile) {
			return true
		}
	}
	return false
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

func holds(dir, path string) bool { return filepath.IsLocal(relative(dir, path)) }

// relative returns path as seen from dir, with slashes.
func relative(dir, path string) string {
	near, err := filepath.Rel(dir, path)
	if err != nil { // The path is on another drive.
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(near)
}

// filesBelow returns the files in and below path, relative to the chart. The
// worker reports what cannot be read.
func filesBelow(chart, path string) []string {
	var names []string
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		if err == nil && !entry.IsDir() {
			names = append(names, relative(chart, file))
		}
		return nil
	})
	return names
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// absolute returns a path that may be relative to dir.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// fileError names the file of a chart that an error is about.
func fileError(chart, file string, err error) error {
	return fmt.Errorf("%s: %w", filepath.Join(chart, file), err)
}
