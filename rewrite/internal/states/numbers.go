package states

import (
	"chartmod/rewrite/change"
)

// numberForm tells the numbers apart that a template treats differently. It returns "" for other values.
func numberForm(value any) change.Form {
	const printedWithExponent = 1e6
	switch number := value.(type) {
	case int64:
		return change.FlagNumber
	case float64:
		if number >= printedWithExponent {
			return change.LargeNumber
		}
		return change.UsualNumber
	}
	return ""
}

// numberInForm returns the number that the chart shows for a value if that has the form, and else a plausible one.
func (s *Solver) numberInForm(setting change.Setting) any {
	for _, shown := range []any{Get(s.Defaults.Values, setting.Path), s.Docs(setting.Path).Example} {
		if numberForm(shown) == setting.Form && Truthy(shown) {
			return shown
		}
	}
	switch setting.Form {
	case change.LargeNumber:
		return float64(4 << 20)
	case change.FlagNumber:
		return int64(3)
	}
	return 3.0
}
