package change

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
)

// Renamed is the pattern's name in the findings of a Move.
const Renamed = "rename"

// A Move gives a value, or a section, another path.
type Move struct {
	Old, New Path
	Strict   bool // the old key fails, instead of working on
}

var plainStep = regexp.MustCompile(`^\w[\w-]*$`)

// Check refuses a move that no chart can take.
func (m Move) Check() error {
	for _, path := range []Path{m.Old, m.New} {
		if len(path) == 0 {
			return errors.New("a key is empty")
		}
		for _, step := range path {
			if !plainStep.MatchString(step) {
				return fmt.Errorf("%q is not a key such as webhook.enable: between its dots stand only letters, digits, _ and -", path.String())
			}
		}
	}
	switch {
	case m.Old.Equal(m.New):
		return errors.New("the old key and the new are the same")
	case m.New.Within(m.Old), m.Old.Within(m.New):
		return fmt.Errorf("one of %s and %s lies within the other, so a template could not tell which of them is set", m.Old, m.New)
	}
	return nil
}

// Path returns where a value is after the move.
func (m Move) Path(path Path) Path {
	if path.Within(m.Old) {
		return m.New.Child(path[len(m.Old):]...)
	}
	return path
}

// Values returns values with the move made. It changes none of them, and leaves
// a section that it empties.
func (m Move) Values(values map[string]any) map[string]any {
	value, set := m.Old.In(values)
	if !set {
		return values
	}
	return m.New.Set(m.Old.Unset(values), value)
}

// In returns the value that maps lead to at the path, which may be a null.
func (p Path) In(values map[string]any) (value any, set bool) {
	value, set = values, true
	for _, step := range p {
		section, _ := value.(map[string]any)
		value, set = section[step]
	}
	return value, set
}

// Set returns a copy of values that has value at the path, which is not the root.
func (p Path) Set(values map[string]any, value any) map[string]any {
	out := map[string]any{}
	maps.Copy(out, values)
	if len(p) > 1 {
		section, _ := values[p[0]].(map[string]any)
		value = p[1:].Set(section, value)
	}
	out[p[0]] = value
	return out
}

// Unset returns a copy of values without the path, which is not the root.
func (p Path) Unset(values map[string]any) map[string]any {
	out := maps.Clone(values)
	if len(p) == 1 {
		delete(out, p[0])
	} else if section, ok := values[p[0]].(map[string]any); ok {
		out[p[0]] = p[1:].Unset(section)
	}
	return out
}
