package prove

import (
	"cmp"
	"reflect"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
)

// A licence is what the active claims of a state allow to differ.
type licence struct {
	*judgement
	gains, drops []place
	overrides    []place // where an action's entries may repeat keys that the template has
	undoubled    []place // where a key may stop being there twice
	moves        []move
	leaves       []any // of the given values, which win over what the template has
}

type move struct{ from, to []place }

func (j *judgement) licence() *licence {
	l := &licence{judgement: j}
	for _, c := range j.active {
		add := func(to *[]place, regions ...change.Region) {
			for _, region := range regions {
				*to = append(*to, c.places(region, j.state)...)
			}
		}
		add(&l.gains, slices.Concat(c.May, c.Drops)...)
		add(&l.drops, c.Drops...)
		if len(c.Want.Path) > 0 || c.mutes() {
			add(&l.gains, c.Want.Region)
		}
		if c.Want.As == change.Printed {
			add(&l.overrides, c.Want.Region)
		}
		if c.Want.Gone == change.DuplicateKey {
			add(&l.undoubled, c.Want.Region)
		}
		for _, shift := range c.Moves {
			if add(&l.gains, shift.To); len(shift.From.Path) > 0 {
				l.moves = append(l.moves, move{c.places(shift.From, j.state), c.places(shift.To, j.state)})
			}
		}
		for _, path := range c.paths() {
			for _, leaf := range (manifest.Hit{Value: states.GetAll(j.state.Values, path)}).Leaves() {
				l.leaves = append(l.leaves, leaf.Value)
			}
		}
	}
	return l
}

// refuses returns the first difference from a reference that the licence does not cover.
func (l *licence) refuses(reference *render.Output) error {
	for _, d := range manifest.Diff(reference.Objects(), l.after.Objects()) {
		var err error
		switch {
		case d.Twice:
			err = l.refusesDoubled(d)
		case d.Hash() && l.mayRehash():
		default:
			err = cmp.Or(l.refusesGains(d), l.refusesLosses(d))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *licence) refusesDoubled(d manifest.Difference) error {
	switch isNew := d.Now.HasTwice(d.Field); {
	case isNew && !within(l.overrides, d.Now, d.Field.Parent()):
		return l.refuse(checkTwice, "lands, but the key %s is there twice", d.Field)
	case !isNew && !leadsTo(slices.Concat(l.gains, l.undoubled, l.sources()), d.Old, d.Field):
		return l.refuse(checkLosses, "lands, but the key %s is no longer there twice", d.Field)
	}
	return nil
}

func (l *licence) sources() (places []place) {
	for _, m := range l.moves {
		places = append(places, m.from...)
	}
	return places
}

func (l *licence) refusesGains(d manifest.Difference) error {
	for _, leaf := range d.Gained() {
		isOnTheWay := !states.Truthy(leaf.Value) && leadsTo(l.gains, leaf.Object, leaf.Field)
		isWhatRemains := leadsTo(l.sources(), leaf.Object, leaf.Field) && d.Before != nil && !states.Truthy(leaf.Value)
		if !within(l.gains, leaf.Object, leaf.Field) && !isOnTheWay && !isWhatRemains {
			return l.refuse(checkGains, "lands, but %s changes too", d.Where())
		}
	}
	return nil
}

func (l *licence) refusesLosses(d manifest.Difference) error {
	for _, leaf := range d.Lost() {
		isBlank := change.TypeOf(leaf.Value).Collection() && leadsTo(l.gains, leaf.Object, leaf.Field)
		isOverridden := within(l.gains, leaf.Object, leaf.Field) && d.After != nil &&
			slices.ContainsFunc(l.leaves, func(given any) bool { return manifest.Contains(d.After, given) })
		switch {
		case isBlank, isOverridden, within(l.drops, leaf.Object, leaf.Field):
		case !within(l.sources(), leaf.Object, leaf.Field):
			if err := l.refuse(checkLosses, "lands, but %s changes too", d.Where()); err != nil {
				return err
			}
		case !slices.ContainsFunc(l.moves, func(m move) bool { return l.hasMoved(leaf, m) }):
			if err := l.refuse(checkMoved, "loses %s on the way", leaf.Field); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasMoved reports whether the new render has a leaf at the end of a move.
func (l *licence) hasMoved(leaf manifest.Hit, m move) bool {
	for _, from := range m.from {
		if !within([]place{from}, leaf.Object, leaf.Field) {
			continue
		}
		rest := manifest.Field{}.Child(leaf.Field[len(from.field):].Path()...)
		for _, there := range find(l.after, m.to) {
			isLeaf := func(h manifest.Hit) bool { return reflect.DeepEqual(h.Value, leaf.Value) }
			if slices.ContainsFunc(there.Find(rest), isLeaf) {
				return true
			}
		}
	}
	return false
}
