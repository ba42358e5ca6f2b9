package rules

import (
	"slices"

	"github.com/Masterminds/semver/v3"

	"chartmod/rewrite/change"
)

// otherVersions returns a warning where a chart's kubeVersion admits a minor version of Kubernetes beside the only one
// that was compared.
func otherVersions(constraint, compared string) []change.Warning {
	message := "Only Kubernetes " + compared + " was compared, but "
	switch {
	case constraint == "":
		message += "without a kubeVersion the chart admits others."
	case admitsAnother(constraint, compared):
		message += "kubeVersion " + constraint + " admits others."
	default:
		return nil
	}
	return []change.Warning{{Kind: change.OtherVersions, File: "Chart.yaml", Message: message}}
}

func admitsAnother(constraint, compared string) bool {
	admitted, err := semver.NewConstraint(constraint)
	target, badTarget := semver.NewVersion(compared)
	if err != nil || badTarget != nil {
		return true
	}
	const highest = 99
	for minor := range uint64(highest + 1) {
		ends := []*semver.Version{semver.New(1, minor, 0, "", ""), semver.New(1, minor, highest, "", "")}
		if minor != target.Minor() && slices.ContainsFunc(ends, admitted.Check) {
			return true
		}
	}
	return false
}
