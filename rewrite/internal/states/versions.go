package states

import (
	"fmt"
	"regexp"
	"strconv"

	"chartmod/rewrite/outline"
)

var versionNumbers = regexp.MustCompile(`(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-0)?`)

// versionsAround returns the versions that a constraint names and those next to them, each with a suffix too.
func versionsAround(constraint string) (versions []string) {
	for _, match := range versionNumbers.FindAllStringSubmatch(constraint, -1) {
		var n [3]int
		for i := range n {
			n[i], _ = strconv.Atoi(match[i+1]) // A part that is left out is 0.
		}
		major, minor, patch := n[0], n[1], n[2]
		below := [3]int{major, minor - 1, 0}
		if minor == 0 {
			below = [3]int{max(major-1, 0), 0, 0}
		}
		for _, near := range [][3]int{n, {major, minor, patch + 1}, {major, minor + 1, 0}, below} {
			version := fmt.Sprintf("%d.%d.%d", near[0], near[1], near[2])
			versions = append(versions, version, version+ManagedSuffix)
		}
	}
	return versions
}

// versions adds the states in which what a step compares with a constraint is near the ends of that constraint.
func (t *tour) versions(side Side, step *outline.Step, at State) {
	step.Expr.Visit(func(e *outline.Expr) {
		if !e.Is("semverCompare") || len(e.Args) != 2 {
			return
		}
		constraint, _ := e.Args[0].Text()
		asksCluster := side.Outline.AsksCluster(e.Args[1])
		for _, version := range versionsAround(constraint) {
			if state := at; asksCluster && !t.Old.Pinned {
				state.KubeVersion = "v" + version
				t.addPossible(state, at)
			}
			for _, value := range e.Args[1].Values() {
				if !asksCluster && t.hasHadAnEffect(value.Path) {
					t.addPossible(t.With(at, value.Path, version), at)
				}
			}
		}
	})
}
