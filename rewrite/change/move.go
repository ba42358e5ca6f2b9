package change

import (
	"errors"
	"fmt"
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
				return fmt.Errorf("%q is not a key such as webhook.enable: between its dots stand only letters, digits, _ and -",
					path.String())
			}
		}
	}
	switch {
	case m.Old.Equal(m.New):
		return errors.New("the old key and the new are the same")
	case m.New.Within(m.Old), m.Old.Within(m.New):
		return fmt.Errorf("one of %s and %s lies within the other, so a template could not tell which of them is set",
			m.Old, m.New)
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
