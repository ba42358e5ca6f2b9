package run

import (
	"cmp"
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
		for _, dir := range localDependencies(dirs[i]) {
			all = append(all, use{filepath.Join(dirs[i], chartFile), dir})
			if holds(repo.root, dir) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return all
}

type dependency struct{ Name, Repository string }

// dependencyList returns the text that lists the dependencies of the chart in dir. As in Helm, requirements.yaml wins.
func dependencyList(dir string) string {
	return cmp.Or(readSmall(filepath.Join(dir, "requirements.yaml")), readSmall(filepath.Join(dir, chartFile)))
}

func parseDependencies(text string) []dependency {
	var list struct{ Dependencies []dependency }
	_ = yaml.Unmarshal([]byte(text), &list) // The chart's own run reports the error.
	return list.Dependencies
}

// localDependencies returns the folders that the file:// dependencies of the chart in dir lead to.
func localDependencies(dir string) []string {
	const scheme = "file://"
	text := dependencyList(dir)
	if !strings.Contains(text, scheme) { // Most charts have none, and every chart of the tree is asked.
		return nil
	}
	var dirs []string
	for _, d := range parseDependencies(text) {
		if path, isLocal := strings.CutPrefix(d.Repository, scheme); isLocal {
			path = absolute(dir, path)
			resolved, _ := realPath(path) // A dependency that was deleted has changed too.
			dirs = append(dirs, cmp.Or(resolved, path))
		}
	}
	return dirs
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
