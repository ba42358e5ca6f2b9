package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chartmod/cmd/internal/forge"
)

func (v *visit) forked() bool { return v.Fork && !strings.EqualFold(v.repo.Owner(), v.user) }

// headOwner is the owner of the repository that the branches go to.
func (v *visit) headOwner() string {
	if v.forked() {
		return v.user
	}
	return v.repo.Owner()
}

// sharesFork reports whether other repositories may keep their branches in the same fork.
func (v *visit) sharesFork() bool { return v.Fork && v.forge.SharesForks() }

// ownBranch is a name that no other repository uses in a shared fork. The ID outlives a rename.
func (v *visit) ownBranch(chart string) string {
	return chartBranch(fmt.Sprint(v.Branch, "-", v.repo.ID), chart)
}

// branches returns the names that a chart's pull request may come from; the chart
// is "" for the whole repository. A new one comes from the first. In a shared
// fork, the plain name is for the one repository of the network that is no fork.
func (v *visit) branches(chart string) []string {
	switch plain := chartBranch(v.Branch, chart); {
	case !v.sharesFork():
		return []string{plain}
	case v.repo.IsFork:
		return []string{v.ownBranch(chart), plain}
	default:
		return []string{plain, v.ownBranch(chart)}
	}
}

// onCommonBranch reports whether another repository of the network could give its branch the same name.
func (p *proposal) onCommonBranch() bool {
	return p.sharesFork() && p.branch != p.ownBranch(p.change.Chart)
}

// contested reports whether the branch may hold another repository's commits, or serve its pull request.
// The first release took the plain name for forks too, and their pull requests may still be open.
func (p *proposal) contested() bool {
	if needsNoPush := p.pull.Number != 0 && p.tip.result == p.result(); needsNoPush || !p.onCommonBranch() {
		return false
	}
	usedHere := slices.ContainsFunc(slices.Concat(p.open, p.past), func(pull forge.Pull) bool {
		return p.ours(pull) && pull.Branch == p.branch
	})
	return p.repo.IsFork || p.tip.commit != "" && !usedHere
}

// chartOf returns the chart that pull is for, and whether it comes from a branch
// that this run would push to. A marker alone is no proof, as anyone can copy one.
func (v *visit) chartOf(pull forge.Pull) (chart string, ours bool) {
	fromHead := pull.Head.ID == v.repo.ID
	if v.forked() {
		fromHead = !fromHead && strings.EqualFold(pull.Author, v.user)
	}
	if !fromHead {
		return "", false
	}
	charts := []string{""}
	if v.PerChart {
		charts = []string{parseBody(pull.Body).Chart}
		for _, change := range v.fixes.Changes {
			charts = append(charts, change.Chart)
		}
	}
	for _, chart := range charts {
		if (chart != "") == v.PerChart && slices.Contains(v.branches(chart), pull.Branch) {
			return chart, true
		}
	}
	return "", false
}

func (v *visit) ours(pull forge.Pull) bool {
	_, ours := v.chartOf(pull)
	return ours
}

// from returns our pull requests for a chart, the newest first.
func (v *visit) from(pulls []forge.Pull, chart string) []forge.Pull {
	return slices.DeleteFunc(newestFirst(pulls), func(pull forge.Pull) bool {
		its, ours := v.chartOf(pull)
		return !ours || its != chart
	})
}

func newestFirst(pulls []forge.Pull) []forge.Pull {
	return slices.SortedFunc(slices.Values(pulls), func(a, b forge.Pull) int { return cmp.Compare(b.Number, a.Number) })
}
