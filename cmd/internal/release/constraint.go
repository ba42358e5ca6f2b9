package release

import (
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

func admits(constraint, version string) bool {
	allowed, err := semver.NewConstraint(constraint)
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && allowed.Check(parsed)
}

var simpleConstraint = regexp.MustCompile(`^((?:[=~^]|~>)?\s*v?)(\d+(?:\.[\dxX*]+){0,2})([-+][0-9A-Za-z.+-]+)?$`)

// moveConstraint returns a constraint of the same form that admits version:
// "~1.2.3" becomes "~1.3.0", and "1.2.x" becomes "1.3.x". A range gains an alternative.
func moveConstraint(constraint, version string) string {
	if parts := simpleConstraint.FindStringSubmatch(constraint); parts != nil {
		next := versionParts.FindStringSubmatch(version)
		numbers := strings.Split(parts[2], ".")
		for i, number := range numbers {
			if !strings.ContainsAny(number, "xX*") {
				numbers[i] = next[2+i]
			}
		}
		// Unquoted, 1.10 would be the number 1.1.
		if moved := parts[1] + strings.Join(numbers, ".") + next[5]; admits(moved, version) && !isNumber(moved) {
			return moved
		}
		return parts[1] + strings.TrimPrefix(version, "v")
	}
	return constraint + " || " + version
}

func isNumber(text string) bool {
	return strings.Trim(text, "0123456789.") == "" && strings.Count(text, ".") < 2
}
