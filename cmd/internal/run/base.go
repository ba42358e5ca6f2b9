package run

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/revision"
	"chartmod/rewrite"
)

// An oldChart is a chart of the base.
type oldChart struct {
	rewrite.Chart

	place, root string // where it would be in the working tree
	asked       bool   // the paths cover that place
}

// bases returns the charts of a folder or, written below scratch, those of a revision.
func (s *selection) bases(ctx context.Context, base string, paths []string, scratch string) ([]oldChart, error) {
	var folders []string
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		if folder := s.folder(path); folder != "" {
			folders = append(folders, folder)
		}
	}
	if folder := s.folder(base); folder != "" {
		if charts, err := rewrite.Discover(folder); err != nil || len(charts) > 0 {
			return s.inFolder(folder, charts, folders), err
		}
	}
	roots := map[string]bool{}
	for _, dir := range slices.Concat(folders, slices.Sorted(maps.Keys(s.charts))) {
		if root := above(dir, ".git"); root != "" {
			roots[root] = true
		} else if s.charts[dir] != nil {
			return nil, fmt.Errorf("%q is no folder with charts, and %s is in no git repository", base, s.shown(dir))
		}
	}
	var all []oldChart
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		olds, err := s.inRevision(ctx, root, base, folders, scratch)
		if err != nil {
			return nil, err
		}
		all = append(all, olds...)
	}
	return all, nil
}

// folder returns the real path of a folder that the user named, or "".
func (s *selection) folder(path string) string {
	path = absolute(s.here, path)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return ""
	}
	path, _ = realPath(path) // The folder has just been found.
	return path
}

// inFolder takes the base for another copy of the folder that was named, or of the root above it.
func (s *selection) inFolder(base string, charts []rewrite.Chart, folders []string) []oldChart {
	if only := slices.Collect(maps.Values(s.charts)); len(only) == 1 && len(charts) == 1 {
		return []oldChart{{charts[0], only[0].Dir, only[0].root, true}}
	}
	twin := s.here
	if len(folders) == 1 {
		twin = folders[0]
	}
	root := s.rootOf(twin, twin)
	matches := func(twin string) (count int) {
		for _, chart := range charts {
			if s.charts[filepath.Join(twin, relative(base, chart.Dir))] != nil {
				count++
			}
		}
		return count
	}
	for dir := twin; holds(root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if matches(dir) > matches(twin) {
			twin = dir
		}
	}
	var olds []oldChart
	for _, chart := range charts {
		place := filepath.Join(twin, relative(base, chart.Dir))
		// Where the layouts have nothing in common, a chart that was named alone says nothing of the others.
		asked := s.covers(folders, place) && (s.charts[twin] == nil || place == twin)
		olds = append(olds, oldChart{chart, place, root, asked})
	}
	return olds
}

func (s *selection) covers(folders []string, place string) bool {
	holdsPlace := func(folder string) bool { return holds(folder, place) }
	return s.charts[place] != nil || slices.ContainsFunc(folders, holdsPlace)
}

func (s *selection) inRevision(
	ctx context.Context, root, ref string, folders []string, scratch string,
) ([]oldChart, error) {
	commit, err := revision.Open(ctx, root, ref)
	if err != nil {
		return nil, err
	}
	// A chart that is not in the working tree any more may have moved to where the paths are.
	dirs := slices.DeleteFunc(commit.Charts(), func(dir string) bool {
		place := filepath.Join(root, dir)
		return s.charts[place] == nil && exists(place, chartFile)
	})
	target, err := os.MkdirTemp(scratch, "")
	if err == nil {
		err = commit.Write(ctx, target, dirs)
	}
	if err != nil {
		return nil, err
	}
	olds, err := discoverOld(target, root, dirs)
	for i, old := range olds {
		olds[i].asked = s.covers(folders, old.place)
	}
	return olds, err
}

// discoverOld returns the charts in some folders of a revision of root, which has been written below target.
func discoverOld(target, root string, dirs []string) ([]oldChart, error) {
	var olds []oldChart
	for _, dir := range dirs {
		charts, err := rewrite.Discover(filepath.Join(target, dir))
		if err != nil {
			return nil, err
		}
		olds = append(olds, oldChart{Chart: charts[0], place: filepath.Join(root, dir), root: root})
	}
	return olds, nil
}

// pair returns the base's folder for each chart that has one: that in the same
// place, or else one of the same name. The rest of the base's charts are gone.
func (s *selection) pair(olds []oldChart) (bases map[string]string, gone []oldChart) {
	bases = map[string]string{}
	var left []oldChart
	for _, old := range olds {
		if s.charts[old.place] != nil {
			bases[old.place] = old.Dir
		} else {
			left = append(left, old)
		}
	}
	dirs := slices.Sorted(maps.Keys(s.charts))
	for _, old := range left {
		i := slices.IndexFunc(dirs, func(dir string) bool {
			return bases[dir] == "" && old.Name != "" && s.charts[dir].Name == old.Name
		})
		if i >= 0 {
			bases[dirs[i]] = old.Dir
		} else if old.asked && !exists(old.place, chartFile) {
			gone = append(gone, old)
		}
	}
	return bases, gone
}
