package rewrite

import (
	"testing"

	"chartmod/rewrite/change"
)

func TestOrigin(t *testing.T) {
	// "abcdef" becomes "aXYZdef", and then "-aXYZdef".
	h := history{"f": {{{Start: 1, End: 3, Text: "XYZ"}}, {change.Edit{Text: "-"}}}}
	for offset, want := range []struct {
		offset int
		kept   bool
	}{{0, false}, {0, true}, {1, false}, {1, false}, {1, false}, {3, true}, {4, true}} {
		if got, kept := h.origin("f", offset); got != want.offset || kept != want.kept {
			t.Errorf("offset %d: got %d, %t; want %v", offset, got, kept, want)
		}
	}
}
