package rewrite

import (
	"io/fs"
	"os"
	"path/filepath"

	"chartmod/rewrite/internal/chart"

	"sigs.k8s.io/yaml"
)

// Discover returns the charts in and below root, sorted by folder. It does not
// look inside a chart, a .git folder or a symlink.
func Discover(root string) ([]Chart, error) {
	var charts []Chart
	err := filepath.WalkDir(root+string(filepath.Separator), func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == ".git" {
			return filepath.SkipDir
		}
		if _, err := os.Lstat(filepath.Join(dir, chart.MetadataFile)); err != nil {
			return nil //nolint:nilerr // a folder without the file is no chart
		}
		var meta struct {
			Name, Version string
			Deprecated    bool
		}
		if data, err := os.ReadFile(filepath.Join(dir, chart.MetadataFile)); err == nil {
			_ = yaml.Unmarshal(data, &meta) // Run reports a broken Chart.yaml, with its line
		}
		found := Chart{Dir: filepath.Clean(dir), Name: meta.Name, Version: meta.Version, Deprecated: meta.Deprecated}
		charts = append(charts, found)
		return filepath.SkipDir
	})
	return charts, err
}
