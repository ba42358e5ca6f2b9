// Package spelling says how likely one name is a slip of the pen for another.
package spelling

import (
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// A Slip is a way in which two names differ. The later ones are the likelier to be a mistake.
type Slip int

// The slips.
const (
	None    Slip = iota // they are the same name, or two names
	Letter              // one letter is added, lost or another, as between host and hosts too
	Swapped             // two letters have changed places
	Case                // only capitals differ
)

// shortest is the length below which names that differ by a letter are mostly two words, as sql and ssl are.
const shortest = 5

// Between returns how two names differ.
func Between(one, other string) Slip {
	if len(one) > len(other) {
		one, other = other, one
	}
	switch {
	case len(other)-len(one) > 1 || one == other:
		return None
	case strings.EqualFold(one, other):
		return Case
	}
	one, other = strings.ToLower(one), strings.ToLower(other)
	start, end := 0, 0
	for start < len(one) && one[start] == other[start] {
		start++
	}
	for end < len(one)-start && one[len(one)-1-end] == other[len(other)-1-end] {
		end++
	}
	a, b := one[start:len(one)-end], other[start:len(other)-end]
	switch {
	case len(b) > 2 || len(other) < shortest-1 || strings.ContainsAny(a+b, "0123456789"):
		return None
	case len(a) == 2 && a[0] == b[1] && a[1] == b[0]:
		return Swapped
	case len(b) == 2 || len(other) < shortest:
		return None
	}
	return Letter
}

// IsEvident reports whether two names can hardly be two words: they have the same words in another convention,
// as http_port and httpPort do, or a long one has lost a letter from its middle.
func IsEvident(one, other string) bool {
	const long = 12
	if one == "" || other == "" || one[0] != other[0] || one[len(one)-1] != other[len(other)-1] {
		return false
	}
	if strings.Contains(one, "_") != strings.Contains(other, "_") {
		return slices.Equal(change.Words(one), change.Words(other))
	}
	hasAPlural := slices.EqualFunc(change.Words(one), change.Words(other), func(a, b string) bool {
		return strings.TrimSuffix(a, "s") == strings.TrimSuffix(b, "s")
	})
	// Both labeling and labelling are right.
	hasADoubledLetter := slices.Equal(slices.Compact([]byte(one)), slices.Compact([]byte(other)))
	lacksALetter := len(one) != len(other) && Between(one, other) == Letter
	return len(one) >= long && lacksALetter && !hasAPlural && !hasADoubledLetter
}

// Nearest returns the names for which a name is the likeliest slip, and that slip.
func Nearest(name string, names []string) (nearest []string, best Slip) {
	for _, other := range names {
		if slip := Between(name, other); slip > best {
			nearest, best = []string{other}, slip
		} else if slip == best && slip != None {
			nearest = append(nearest, other)
		}
	}
	return nearest, best
}
