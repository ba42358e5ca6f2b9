package outline

import (
	"slices"
	"strings"
)

// AsksCluster reports whether an expression reads .Capabilities, itself or through a helper.
func (o *Outline) AsksCluster(e *Expr) (asks bool) {
	isCapability := func(e *Expr) bool {
		return strings.HasPrefix(e.Func, "Capabilities.") || e.Op == Context && slices.Contains(e.Path, "Capabilities")
	}
	e.Visit(func(e *Expr) {
		asks = asks || isCapability(e)
		for _, option := range e.Options {
			for _, g := range option.Guards.All() {
				g.Expr.Visit(func(e *Expr) { asks = asks || isCapability(e) })
			}
		}
		if expansion := o.Expand(e); expansion != nil && !asks {
			for _, step := range expansion.Steps {
				if step.Expr != nil {
					step.Expr.Visit(func(e *Expr) { asks = asks || isCapability(e) })
				}
			}
		}
	})
	return asks
}
