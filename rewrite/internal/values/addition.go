package values

import (
	"encoding/json"
	"maps"

	"chartmod/rewrite/change"
)

// An Addition is a new key, or a section on the way to some.
type Addition struct {
	Name     string
	Key      change.Key // of a section, its first
	Children []*Addition

	real   bool // it is not written commented out
	byName map[string]*Addition
}

// Add puts a key some steps below the addition.
func (a *Addition) Add(steps change.Path, key change.Key) {
	for _, step := range steps {
		a.real = a.real || !key.Commented
		if a.byName[step] == nil {
			if a.byName == nil {
				a.byName = map[string]*Addition{}
			}
			a.byName[step] = &Addition{Name: step, Key: key}
			a.Children = append(a.Children, a.byName[step])
		}
		a = a.byName[step]
	}
	a.real = a.real || !key.Commented
	a.Key.Commented = !a.real
}

func (a *Addition) isSection() bool { return len(a.Children) > 0 }

// over returns old with the addition made.
func (a *Addition) over(old any) any {
	if len(a.Children) == 0 && a.Key.Path != nil {
		var empty any
		_ = json.Unmarshal([]byte(Empty(a.Key)), &empty) // Empty returns valid JSON
		return empty
	}
	section := map[string]any{}
	if old, ok := old.(map[string]any); ok {
		maps.Copy(section, old)
	}
	for _, child := range a.Children {
		if child.real {
			section[child.Name] = child.over(section[child.Name])
		}
	}
	return section
}
