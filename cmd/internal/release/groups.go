package release

import "slices"

// Groups splits changed charts, and those that their bumps may reach through
// file:// dependencies, into groups that Bump can take one at a time. In a
// group, a chart comes before those that it depends on. All are real paths.
func (r *Repository) Groups(changed []string) [][]string {
	var order []string
	leader := map[string]string{}
	find := func(dir string) string {
		for leader[dir] != dir {
			dir = leader[dir]
		}
		return dir
	}
	var visit func(dir string)
	visit = func(dir string) {
		if leader[dir] != "" {
			return
		}
		leader[dir] = dir
		for _, dependent := range r.dependents()[dir] {
			visit(dependent)
			leader[find(dependent)] = find(dir)
		}
		order = append(order, dir)
	}
	for _, dir := range slices.Sorted(slices.Values(changed)) {
		visit(realPath(dir))
	}

	var groups [][]string
	index := map[string]int{}
	for _, dir := range order {
		i, ok := index[find(dir)]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			index[find(dir)] = i
		}
		groups[i] = append(groups[i], dir)
	}
	return groups
}
