// Package patterns holds the faults that chartmod finds and mends, a file for each.
package patterns

import "chartmod/rewrite"

// All returns every pattern, in the order in which they run.
func All() []*rewrite.Pattern { return nil }

// Fields returns the pod spec fields that Options.Fields may name.
func Fields() []string { return nil }
