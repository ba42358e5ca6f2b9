package rewrite

import (
	"slices"
	"sync"

	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
)

// parents loads the charts of the tree that hold this one. One that is broken is reported by its own run.
func (j *job) parents() (parents []*chart.Chart) {
	for _, dir := range familyOf(j.options.Tree).Parents(j.chart) {
		if parent := j.neighbour(dir); parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

// neighbour loads another chart of the tree, or returns nil.
func (j *job) neighbour(dir string) *chart.Chart {
	c := chart.Open(dir)
	if document.Open(document.Source{Read: c.Read}).Check() != nil || c.Load(j.options.folders()) != nil {
		return nil
	}
	return c
}

// family keeps what was read of the last tree, as one run gives every chart the same.
var family struct {
	sync.Mutex
	tree  []Chart
	known *chart.Family
}

func familyOf(tree []Chart) *chart.Family {
	family.Lock()
	defer family.Unlock()
	if family.known == nil || !slices.Equal(family.tree, tree) {
		dirs := make([]string, len(tree))
		for i, c := range tree {
			dirs[i] = c.Dir
		}
		family.tree, family.known = tree, chart.NewFamily(dirs)
	}
	return family.known
}
