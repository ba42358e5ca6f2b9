package run

import "path/filepath"

// Excludes tells whether --exclude or a config leaves a file of a chart alone, or for "." the chart.
// The chart's folder is relative to the repository's root, and the file to that folder.
type Excludes func(chart, file string) bool

// Excludes reads the config of the repository in root.
func (s Settings) Excludes(root string) (Excludes, error) {
	loaded, err := LoadConfig(root)
	if err != nil {
		return nil, err
	}
	excluded := exclusions(loaded.Exclude, s.Exclude, root, root)
	return func(chart, file string) bool { return excluded.match(filepath.Join(root, chart), file) }, nil
}
