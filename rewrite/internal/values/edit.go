package values

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// An Edited file is a values.yaml with its keys documented.
type Edited struct {
	Edits []change.Edit
	File  *File // after the edits
}

// Edit declares the new keys that the file lacks, and adds to the comments of
// the widened ones. forHelmDocs says that helm-docs reads the file, whatever its
// comments suggest. The result is loaded, and must hold the old values and
// exactly the new keys; the error is a *KeyError.
func (f *File) Edit(keys []change.Key, forHelmDocs bool) (Edited, error) {
	edited, err := f.try(keys, forHelmDocs)
	if _, blamed := errors.AsType[*KeyError](err); err == nil || blamed {
		return edited, err
	}
	for len(keys) > 1 {
		half := len(keys) / 2
		if _, err := f.try(keys[:half], forHelmDocs); err != nil {
			keys = keys[:half]
		} else {
			keys = keys[half:]
		}
	}
	return Edited{}, &KeyError{keys[0].Path, fmt.Sprintf("it cannot be written into %s safely: %v", Name, err)}
}

func (f *File) try(keys []change.Key, forHelmDocs bool) (Edited, error) {
	if len(keys) == 0 {
		return Edited{File: f}, nil
	}
	w := f.writer()
	if forHelmDocs && w.habits.dialect == plain {
		w.habits.dialect, w.habits.marks, w.habits.trailer = helmDocs, "#", false
	}
	w.widenAll(keys)
	added, err := w.declareAll(keys)
	if err != nil || len(w.edits) == 0 {
		return Edited{File: f}, err
	}
	text, err := change.Apply(f.text, w.edits)
	if err != nil {
		return Edited{}, err
	}
	after, err := Parse(text)
	if err != nil {
		return Edited{}, err
	}
	return Edited{change.Sorted(w.edits), after}, f.verify(after, added)
}

func (f *File) verify(after *File, added *Addition) error {
	old, err := f.Values()
	if err != nil {
		return err
	}
	got, err := after.Values()
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(got, added.over(old)) {
		return errors.New("other values would change")
	}
	return nil
}

// declareAll writes the keys that the file lacks, and returns them as one tree from the root.
func (w *writer) declareAll(keys []change.Key) (*Addition, error) {
	all := &Addition{}
	var sections []*entry
	additions := map[*entry]*Addition{}
	for _, key := range keys {
		section, rest := w.reach(key.Path)
		if key.Widened || len(rest) == 0 || slices.Contains(rest, change.Each) {
			continue
		}
		// A real key would stand alone where its whole section is commented out.
		if (key.Commented || len(rest) > 1) && w.ghostAt(section, rest) != nil {
			continue
		}
		if cause := w.obstacle(section, key.Path[:len(key.Path)-len(rest)]); cause != "" {
			return nil, &KeyError{key.Path, cause}
		}
		if additions[section] == nil {
			additions[section] = &Addition{}
			sections = append(sections, section)
		}
		additions[section].Add(rest, key)
		all.Add(key.Path, key)
	}
	// Where two sections end on one line, the inner one's keys must come first.
	slices.SortStableFunc(sections, func(a, b *entry) int { return cmp.Compare(b.column, a.column) })
	for _, section := range sections {
		w.declare(section, additions[section])
	}
	return all, nil
}

// obstacle says why no key can be put under the entry that a path leads to.
func (w *writer) obstacle(section *entry, path change.Path) string {
	switch {
	case section.value.Kind == yaml.AliasNode || !section.path().Equal(path):
		return fmt.Sprintf("its section %s is an alias in %s, so the key would appear under the anchor too", path, Name)
	case !section.isOpen():
		return fmt.Sprintf("%s is not a map in %s", cmp.Or(path.String(), "the root"), Name)
	}
	for e := section; e != nil; e = e.parent {
		if w.aliased[e.value] {
			return fmt.Sprintf("other keys of %s share the anchor &%s, and would get the key too", Name, e.value.Anchor)
		}
	}
	return ""
}

// A KeyError says that a key cannot be documented without changing what the chart means.
type KeyError struct {
	Path  change.Path
	Cause string
}

func (e *KeyError) Error() string { return e.Path.String() + ": " + e.Cause }
