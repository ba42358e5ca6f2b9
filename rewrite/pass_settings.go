package rewrite

import (
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/pods"
	"chartmod/rewrite/kube"
)

// A Setting is what renders have shown of one of a pod's kube.PodSettings.
type Setting = pods.Setting

// Settings returns the pod settings that Options.Fields names, or all where it names none.
// The result then lists, for each pod, the values that feed them.
func (p *Pass) Settings() []kube.PodSetting {
	p.forSettings = true
	p.try.settings = slices.DeleteFunc(kube.PodSettings(), func(setting kube.PodSetting) bool {
		return !slices.Contains(p.try.options.Fields, setting.Name)
	})
	if len(p.try.settings) == 0 {
		p.try.settings = kube.PodSettings()
	}
	return p.try.settings
}

// Setting surveys a setting of a pod that renders have reached. It costs a few renders.
func (p *Pass) Setting(pod *Pod, setting kube.PodSetting) Setting {
	return p.try.survey.Setting((*pods.Pod)(pod), setting)
}

// feeds returns the values that feed each setting of a pod that was asked for.
func (t *try) feeds(pod *pods.Pod) map[string][]change.Path {
	if len(t.settings) == 0 {
		return nil
	}
	feeds := map[string][]change.Path{}
	for _, setting := range t.settings {
		if feeds[setting.Name] = nil; pod.Unreached == "" && pod.Place.Fields == nil {
			feeds[setting.Name] = t.survey.Setting(pod, setting).Feeds
		}
	}
	return feeds
}
