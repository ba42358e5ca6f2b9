// Package patterns holds the faults that chartmod finds and mends, a file for each.
package patterns

import "chartmod/rewrite"

// All returns every pattern, in the order in which they run.
func All() []*rewrite.Pattern { return nil }
