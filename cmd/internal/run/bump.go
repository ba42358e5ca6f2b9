package run

import (
	"fmt"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/release"
	"chartmod/cmd/internal/report"
	"chartmod/rewrite/change"
)

func (repo *repository) bumps() bool { return repo.Bump != "none" }

// announce tells the tree which versions the targets will have if they change,
// for the notes that name the version that a dependency must reach.
func (repo *repository) announce(targets []Target) {
	dirs := make([]string, len(targets))
	for i, target := range targets {
		dirs[i] = target.Chart.Dir
	}
	bumper := repo.releases.Bumper(release.Level(repo.Bump), dirs, repo.excluded.match)
	for i, chart := range repo.tree {
		if _, found := slices.BinarySearch(dirs, chart.Dir); found {
			repo.tree[i].Next = bumper.Next(chart.Dir)
		}
	}
}

// bump adds the edits of --bump to a repository's charts. A bump reaches from one
// chart into those that depend on it, so it waits until all are done; it has the
// files of only one such group in memory at a time.
func (p *plan) bump(repo *repository, charts []report.Chart) {
	byDir := map[string]*report.Chart{}
	var sound, changed []string
	for i, chart := range charts {
		dir := filepath.Join(p.report.Root, chart.Dir)
		if chart.Broken() {
			continue
		}
		byDir[dir], sound = &charts[i], append(sound, dir)
		if len(chart.Patches) > 0 {
			changed = append(changed, dir)
		}
	}
	bumper := repo.releases.Bumper(release.Level(repo.Bump), sound, repo.excluded.match)
	for _, dirs := range repo.releases.Groups(changed) {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return byDir[dir] == nil })
		results, err := bumpGroup(repo, bumper, dirs, byDir)
		for i, dir := range dirs {
			chart := byDir[dir]
			if err != nil {
				chart.Withdraw(untouched("cannot bump the version: " + err.Error()))
				chart.Failed = true
				continue
			}
			*chart = report.NewChart(results[i], chart.Dir, chart.Path)
			chart.Group, chart.Rank = byDir[dirs[0]].Dir, i
		}
	}
}

func bumpGroup(repo *repository, bumper *release.Bumper, dirs []string, charts map[string]*report.Chart) ([]change.Result, error) {
	results := make([]change.Result, len(dirs))
	for i, dir := range dirs {
		results[i] = charts[dir].Result
		results[i].Dir = dir
		for _, patch := range charts[dir].Patches {
			file, err := patch.Read(dir)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", filepath.Join(charts[dir].Path, file.Name), err)
			}
			results[i].Files = append(results[i].Files, file)
		}
	}
	results, err := bumper.Bump(results)
	if err != nil {
		return nil, err
	}
	for i := range results {
		if err := repo.admit(&results[i]); err != nil {
			return nil, err
		}
		results[i].Warnings = slices.Concat(results[i].Warnings, repo.releases.Stale(results[i]))
	}
	return results, nil
}
