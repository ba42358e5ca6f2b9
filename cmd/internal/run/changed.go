package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/revision"
)

// keepChanged opens the repository's base for --since, and drops the charts that no change reaches from the selection.
func (p *plan) keepChanged(ctx context.Context, repo *repository) (err error) {
	if p.Since == "" {
		return nil
	}
	if !exists(repo.root, ".git") {
		return fmt.Errorf("%s is in no git repository", p.selected.shown(repo.root))
	}
	if repo.base, err = revision.MergeBase(ctx, repo.root, p.Since); err != nil {
		return err
	}
	names, err := repo.base.Changed(ctx)
	if err != nil {
		return err
	}
	changes := changes{changed: map[string]bool{}, holding: map[string]bool{}}
	for _, name := range names {
		changes.add(filepath.Join(repo.root, name))
	}
	repo.uses = repo.findUses()
	changes.spread(repo.uses)
	for _, chart := range p.selected.in(repo.root) {
		if !slices.ContainsFunc(repo.inputs(chart.Dir), changes.touch) {
			delete(p.selected.charts, chart.Dir)
		}
	}
	return nil
}

// inputs returns the paths that a chart's findings come from: its folder, the config and its values files.
func (repo *repository) inputs(dir string) []string {
	paths := []string{dir, filepath.Join(repo.root, config.Name)}
	for _, set := range repo.valuesFor(dir) {
		for _, file := range set.written {
			if filepath.IsAbs(file.Path) {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// changes are the files and folders that differ from the base, by their absolute paths.
type changes struct {
	changed map[string]bool
	holding map[string]bool // the changed paths, and the folders above them
}

func (c changes) add(path string) {
	for c.changed[path] = true; !c.holding[path]; path = filepath.Dir(path) {
		c.holding[path] = true
	}
}

// touch reports whether a path has changed, holds one that has, or lies in one.
func (c changes) touch(path string) bool {
	touched := c.holding[path]
	for ; !touched && path != filepath.Dir(path); path = filepath.Dir(path) {
		touched = c.changed[path]
	}
	return touched
}

// A use is a symlink or a Chart.yaml, and a path that it draws in.
type use struct{ user, used string }

// spread counts as changed whatever uses a changed path, at any remove.
func (c changes) spread(uses []use) {
	for grown := true; grown; {
		grown = false
		for _, u := range uses {
			if !c.changed[u.user] && c.touch(u.used) {
				c.add(u.user)
				grown = true
			}
		}
	}
}

// findUses returns the repository's symlinks and file:// dependencies.
func (repo *repository) findUses() []use {
	var all []use
	for _, name := range repo.base.Links() {
		link := filepath.Join(repo.root, name)
		if target, err := realPath(link); err == nil {
			all = append(all, use{link, target})
		}
	}
	dirs := repo.dirs()
	for i := 0; i < len(dirs); i++ { // A dependency may lie where the tree does not look, as in another's charts/.
		for _, d := range dependencies(dirs[i]) {
			if d.dir == "" || !holds(repo.root, d.dir) {
				continue
			}
			all = append(all, use{filepath.Join(dirs[i], chartFile), d.dir})
			if !slices.Contains(dirs, d.dir) {
				dirs = append(dirs, d.dir)
			}
		}
	}
	return all
}

type dependency struct {
	Name, Repository string
	dir              string // where a file:// repository leads
}

// dependencies returns those of the chart in dir. The chart's own run reports what cannot be read.
func dependencies(dir string) []dependency {
	var list struct{ Dependencies []dependency }
	for _, name := range []string{chartFile, "requirements.yaml"} {
		_ = yaml.Unmarshal([]byte(readSmall(filepath.Join(dir, name))), &list)
	}
	for i, d := range list.Dependencies {
		if path, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal {
			list.Dependencies[i].dir, _ = realPath(absolute(dir, path))
		}
	}
	return list.Dependencies
}

// maxFileSize is that of the largest file that a chart may have.
const maxFileSize = 16 << 20

// readSmall returns the text of a regular file that a chart may have, or else "".
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}
