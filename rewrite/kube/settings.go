package kube

import (
	"slices"

	"chartmod/rewrite/change"
)

// A Holder is the mapping of a pod template that holds a setting.
type Holder int

// The holders.
const (
	InMetadata Holder = iota
	InSpec
	InContainer // the pod's first
)

// A PodSetting is a map or a list of a pod template that charts let their users add to.
type PodSetting struct {
	Name   string // what charts usually call its value: podLabels
	Holder Holder
	Key    string // in the holder: labels
	Shape  change.Type
}

// PodSettings returns the settings, in the order in which charts declare them.
func PodSettings() []PodSetting {
	return []PodSetting{
		{"podLabels", InMetadata, "labels", change.Object},
		{"podAnnotations", InMetadata, "annotations", change.Object},
		{"podSecurityContext", InSpec, "securityContext", change.Object},
		{"securityContext", InContainer, "securityContext", change.Object},
		{"resources", InContainer, "resources", change.Object},
		{"extraEnv", InContainer, "env", change.Array},
		{"extraVolumes", InSpec, "volumes", change.Array},
		{"extraVolumeMounts", InContainer, "volumeMounts", change.Array},
	}
}

// IsPodSetting reports whether one of PodSettings has a name.
func IsPodSetting(name string) bool {
	return slices.ContainsFunc(PodSettings(), func(s PodSetting) bool { return s.Name == name })
}
