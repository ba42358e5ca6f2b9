package run

import (
	"slices"

	"chartmod/cmd/internal/release"
	"chartmod/cmd/internal/report"
	"chartmod/rewrite/change"
)

func (repo *repository) bumps() bool { return repo.Bump != "none" }

// announce tells the tree which versions the charts will have if they change,
// for the notes that name the version that a dependency must reach.
func (repo *repository) announce(entries []*entry) {
	dirs := make([]string, len(entries))
	for i, e := range entries {
		dirs[i] = e.Dir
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
func (repo *repository) bump(entries []*entry) {
	byDir := map[string]*report.Chart{}
	var sound, changed []string
	for _, e := range entries {
		if e.chart.Broken() {
			continue
		}
		byDir[e.Dir], sound = &e.chart, append(sound, e.Dir)
		if len(e.chart.Patches) > 0 {
			changed = append(changed, e.Dir)
		}
	}
	bumper := repo.releases.Bumper(release.Level(repo.Bump), sound, repo.excluded.match)
	for _, dirs := range repo.releases.Groups(changed) {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return byDir[dir] == nil })
		results, err := repo.bumpGroup(bumper, dirs, byDir)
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

func (repo *repository) bumpGroup(
	bumper *release.Bumper, dirs []string, charts map[string]*report.Chart,
) ([]change.Result, error) {
	results := make([]change.Result, len(dirs))
	for i, dir := range dirs {
		results[i] = charts[dir].Result
		results[i].Dir = dir
		for _, patch := range charts[dir].Patches {
			file, err := patch.Read(dir)
			if err != nil {
				return nil, fileError(charts[dir].Path, file.Name, err)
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
