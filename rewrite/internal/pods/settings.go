package pods

import (
	"maps"
	"reflect"
	"regexp"
	"slices"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// A Setting is what renders have shown of one of a pod's kube.PodSettings.
type Setting struct {
	// Holders are the keys, or the list item, whose mapping has the setting's key or would have it.
	// There are none where the template does not spell that mapping out.
	Holders []*outline.Site
	Keys    []*outline.Site // the setting's own, in the holders
	Feeds   []change.Path   // the values that arrive in it
	// Piecemeal is set where its one feed is a section of which only some entries arrive.
	Piecemeal bool
	Present   bool     // it is rendered even without them
	Selected  []string // of labels: those that some selector uses
}

// maxFeeds is how many values are tried for one setting.
const maxFeeds = 12

// Setting surveys a setting of a pod that renders have reached.
func (s *Survey) Setting(pod *Pod, setting kube.PodSetting) Setting {
	if found, known := pod.settings[setting.Name]; known {
		return found
	}
	if pod.specs == nil {
		s.reachPod(pod)
	}
	found := Setting{Holders: s.holders(pod, setting.Holder), Present: len(s.rendered(pod, setting, pod.base)) > 0}
	for _, holder := range found.Holders {
		found.Keys = append(found.Keys, holder.Keys(setting.Key)...)
	}
	if found.Feeds = s.feeding(pod, setting, s.printedUnder(found.Keys)); len(found.Feeds) == 0 {
		found.Feeds = s.feeding(pod, setting, s.calledAfter(pod, setting))
	}
	if len(found.Feeds) == 0 {
		found.Feeds, found.Piecemeal = s.feedingOtherwise(pod, setting, found.Keys)
	}
	if setting.Key == "labels" {
		found.Selected = s.selected(pod, setting, found.Keys)
	}
	if pod.settings == nil {
		pod.settings = map[string]Setting{}
	}
	pod.settings[setting.Name] = found
	return found
}

func (s *Survey) holders(pod *Pod, holder kube.Holder) []*outline.Site {
	switch {
	case pod.Spec == nil:
		return nil
	case holder == kube.InSpec:
		return []*outline.Site{pod.Spec}
	case holder == kube.InMetadata && pod.Spec.Parent != nil:
		return pod.Spec.Parent.Keys("metadata")
	case holder == kube.InMetadata:
		return nil
	}
	for _, list := range pod.Spec.Keys("containers") {
		for _, item := range list.Children {
			runs, isSure := s.Holds(item.Guards, pod.base)
			hasNoOwnCondition := len(item.Guards.Beyond(list.Guards)) == 0
			if runs && (isSure || hasNoOwnCondition) && item.Kind == outline.Item {
				return []*outline.Site{item}
			}
		}
	}
	return nil
}

// rendered returns what a setting holds in each of the pod's manifests that has it.
func (s *Survey) rendered(pod *Pod, setting kube.PodSetting, state states.State) (values []any) {
	for _, spec := range pod.locate(s.showing(pod)(state)) {
		holder := spec.Value
		switch setting.Holder {
		case kube.InMetadata:
			holder = states.Get(spec.Body, spec.Field.Parent().Path().Child("metadata"))
		case kube.InContainer:
			holder = states.Get(spec.Value, change.Path{s.containersKey(pod), change.Each})
		case kube.InSpec:
		}
		if value := states.Get(holder, change.Path{setting.Key}); value != nil {
			values = append(values, value)
		}
	}
	return values
}

// containersKey returns the key of a pod's containers as the marked templates write it.
func (s *Survey) containersKey(pod *Pod) string {
	if pod.Spec != nil && pod.Site.Key == "containers" {
		return pod.Site.Key + states.Mark(pod.Site)
	}
	return "containers"
}

// printedUnder returns the values that may be all of what some keys hold, or some of their entries or items.
func (s *Survey) printedUnder(keys []*outline.Site) (paths []change.Path) {
	for _, key := range keys {
		for _, child := range key.Children {
			for _, guard := range child.Guards.Beyond(key.Guards) {
				paths = append(paths, slices.DeleteFunc(pathsIn(guard.Expr), func(path change.Path) bool {
					return !s.Outline.Used(path, outline.Ranged, outline.Paired, outline.Passed)
				})...)
			}
			if child.Print != nil {
				paths = append(paths, pathsIn(child.Print.Expr)...)
			}
		}
	}
	return paths
}

func pathsIn(e *outline.Expr) (paths []change.Path) {
	for _, value := range e.Values() {
		paths = append(paths, value.Path)
	}
	return paths
}

// calledAfter returns the values that a pod's manifest reads and that are named like a setting.
// A helper may print them where the outline does not see it.
func (s *Survey) calledAfter(pod *Pod, setting kube.PodSetting) (paths []change.Path) {
	for _, read := range pod.Site.Doc.Home.Reads {
		paths = append(paths, namedPart(read.Path, setting))
	}
	for _, site := range pod.Site.Doc.Sites {
		if site.Print == nil || site.Print.Helper == nil || site.Print.Helper.Own {
			continue
		}
		site.Print.Expr.Visit(func(e *outline.Expr) {
			if expansion := s.Outline.Expand(e); expansion != nil {
				for _, read := range expansion.Reads {
					paths = append(paths, namedPart(read.Path, setting))
				}
			}
		})
	}
	return paths
}

// settingNames match what charts call the value for a setting, by the setting's key.
var settingNames = map[string]*regexp.Regexp{
	"labels":          regexp.MustCompile(`(?i)(pod|extra|additional)_?labels$`),
	"annotations":     regexp.MustCompile(`(?i)(pod|extra|additional)_?annotations$`),
	"securityContext": regexp.MustCompile(`(?i)security_?context$`),
	"resources":       regexp.MustCompile(`(?i)resources$`),
	"env":             regexp.MustCompile(`(?i)(extra|additional)_?env(s|ironment)?(_?var(iable)?s)?$`),
	"volumes":         regexp.MustCompile(`(?i)(extra|additional)_?volumes$`),
	"volumeMounts":    regexp.MustCompile(`(?i)(extra|additional)_?volume_?mounts$`),
}

// namedPart returns a path up to the step that is named like a setting, or nil.
func namedPart(path change.Path, setting kube.PodSetting) change.Path {
	return slices.Clip(path[:slices.IndexFunc(path, settingNames[setting.Key].MatchString)+1])
}

// feeding returns those of some values that arrive whole in a setting, when they are written as Kubernetes has it.
func (s *Survey) feeding(pod *Pod, setting kube.PodSetting, paths []change.Path) (feeds []change.Path) {
	var tried []change.Path
	for _, path := range paths {
		now := states.Get(s.Defaults.Values, path)
		mayFit := now == nil || now == "" || change.TypeOf(now).Collection()
		if len(path) == 0 || !mayFit || s.IsLost(path) || len(tried) == maxFeeds || slices.ContainsFunc(tried, path.Equal) {
			continue
		}
		tried = append(tried, path)
		sample := settingSample(setting, states.Tag(path))
		state := s.Merge(pod.base, path, sample)
		arrives := slices.ContainsFunc(s.rendered(pod, setting, state), func(got any) bool {
			return manifest.Contains(got, sample)
		})
		// A value that goes into the selector too cannot be changed once the chart is installed.
		selects := setting.Key == "labels" && slices.Contains(s.ownSelector(pod, state), states.Tag(path))
		if arrives && (!selects || path.Last() == setting.Name) {
			feeds = append(feeds, path)
		}
	}
	return feeds
}

func settingSample(setting kube.PodSetting, tag string) any {
	switch setting.Key {
	case "securityContext":
		return map[string]any{"seLinuxOptions": map[string]any{"type": tag}}
	case "resources":
		return map[string]any{"limits": map[string]any{"example.com/" + tag: 1.0}}
	case "env":
		return []any{map[string]any{"name": tag, "value": tag}}
	case "volumes":
		return []any{map[string]any{"name": tag, "emptyDir": map[string]any{"medium": "Memory"}}}
	case "volumeMounts":
		return []any{map[string]any{"name": tag, "mountPath": "/" + tag, "mountPropagation": "None"}}
	}
	return map[string]any{tag: tag}
}

// feedingOtherwise returns a value that is named like a setting and changes it, although in a form of the chart's
// own or only under a switch: a map of variables, a string, a section that is read entry by entry.
func (s *Survey) feedingOtherwise(
	pod *Pod, setting kube.PodSetting, keys []*outline.Site,
) (feeds []change.Path, piecemeal bool) {
	for _, key := range keys {
		for site := range key.Below() {
			if site.Print == nil {
				continue
			}
			for _, path := range pathsIn(site.Print.Expr) {
				named := namedPart(path, setting)
				if len(named) > 0 && s.changes(pod, setting, site, path) {
					return []change.Path{named}, !printsWhole(keys, named)
				}
			}
		}
	}
	return nil, false
}

// printsWhole reports whether some action below some keys prints a value itself, or each of its entries.
func printsWhole(keys []*outline.Site, path change.Path) bool {
	isWhole := func(printed change.Path) bool { return printed.Equal(path) || printed.Within(path.Child(change.Each)) }
	for _, key := range keys {
		for site := range key.Below() {
			if site.Print != nil && slices.ContainsFunc(pathsIn(site.Print.Expr), isWhole) {
				return true
			}
		}
	}
	return false
}

// changes reports whether another value for a path that a site prints changes a setting.
func (s *Survey) changes(pod *Pod, setting kube.PodSetting, site *outline.Site, path change.Path) bool {
	from, reached := s.First(pod.base, site.Guards)
	if !reached {
		return false
	}
	was := s.rendered(pod, setting, s.Reset(from, path))
	tag := states.Tag(path)
	sample := settingSample(setting, tag)
	return slices.ContainsFunc([]any{s.Usual(path, from).Value, sample, states.YAML(sample)}, func(value any) bool {
		now := s.rendered(pod, setting, s.With(from, path, value))
		return len(now) > 0 && !reflect.DeepEqual(was, now)
	})
}

// ownSelector returns the labels by which a pod's workload selects it.
func (s *Survey) ownSelector(pod *Pod, state states.State) (labels []string) {
	for _, spec := range pod.locate(s.showing(pod)(state)) {
		selector := spec.Field.Parent().Parent().Path().Child("selector")
		if entries, ok := states.Get(spec.Body, selector.Child("matchLabels")).(map[string]any); ok {
			labels = slices.AppendSeq(labels, maps.Keys(entries))
		}
	}
	return labels
}

// selected returns the labels of a pod that its workload, or any other selector of the chart, asks for.
func (s *Survey) selected(pod *Pod, setting kube.PodSetting, keys []*outline.Site) []string {
	has := map[string]bool{}
	for _, value := range s.rendered(pod, setting, pod.base) {
		entries, _ := value.(map[string]any)
		for label := range entries {
			has[label] = true
		}
	}
	for _, key := range keys {
		for _, entry := range key.Children {
			has[entry.Key] = entry.KeyEnd > 0 || has[entry.Key]
		}
	}
	labels := s.ownSelector(pod, pod.base)
	for _, site := range s.Outline.Sites {
		if site.Kind == outline.Key && has[site.Key] && (site.Parent.Key == "matchLabels" || site.Parent.Key == "selector") {
			labels = append(labels, site.Key)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(labels)))
}
