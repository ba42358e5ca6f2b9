package extras

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// This file tells what a pod is, and names it in keys and comments.

func isAuxiliary(pod *rewrite.Pod) bool {
	return pod.Hook || pod.Kind == "Job" || pod.Kind == "CronJob" || pod.Kind == "Pod"
}

// isTest reports whether `helm test` runs a pod.
func isTest(pod *rewrite.Pod) bool {
	return pod.Hook && slices.ContainsFunc(pod.Site.Doc.Sites, func(site *outline.Site) bool {
		return site.Key == "helm.sh/hook" && strings.Contains(site.Text(), "test")
	})
}

// areModes reports whether two pods are one workload, of which a value chooses the kind:
// they never exist together, and their objects have the same name.
func areModes(a, b outline.Pod) bool {
	isWorkload := func(pod outline.Pod) bool { return isKindWord(pod.Kind) }
	if a.Kind == b.Kind || !isWorkload(a) || !isWorkload(b) || nameOf(a) == "" || nameOf(a) != nameOf(b) {
		return false
	}
	for _, g := range conditions(a) {
		if slices.ContainsFunc(conditions(b), g.excludes) {
			return true
		}
	}
	return false
}

// nameOf returns the source of the name of a pod's object.
func nameOf(pod outline.Pod) string {
	for _, metadata := range pod.Site.Doc.Root.Keys("metadata") {
		for _, name := range metadata.Keys("name") {
			source := name.File.Text[name.Offset:name.File.LineEnd(name.Offset)]
			return strings.Join(strings.Fields(strings.ReplaceAll(source, "template ", "include ")), "")
		}
	}
	return ""
}

// A condition is one thing that must hold for a pod to exist: a value is set, or is a word.
type condition struct {
	path, word string
	holds      bool
}

func (c condition) excludes(other condition) bool {
	isOpposite := c.word == other.word && c.holds != other.holds
	isAnotherWord := c.word != other.word && c.word != "" && other.word != "" && c.holds && other.holds
	return c.path == other.path && (isOpposite || isAnotherWord)
}

func conditions(pod outline.Pod) (all []condition) {
	var note func(e *outline.Expr, holds bool)
	note = func(e *outline.Expr, holds bool) {
		switch values := e.Values(); {
		case e.Op == outline.Value:
			all = append(all, condition{e.Path.String(), "", holds})
		case e.Is("not") && len(e.Args) == 1:
			note(e.Args[0], !holds)
		case e.Is("and") && holds, e.Is("or") && !holds:
			for _, arg := range e.Args {
				note(arg, holds)
			}
		case e.Is("eq", "ne") && len(e.Args) == 2 && len(values) == 1:
			for _, arg := range e.Args {
				if word, isText := arg.Text(); isText {
					all = append(all, condition{values[0].Path.String(), word, holds == e.Is("eq")})
				}
			}
		}
	}
	for _, guard := range pod.Site.Guards.All() {
		note(guard.Expr, guard.Want)
	}
	return all
}

var (
	word = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9]*`)
	// kindWords are the parts of a file's name that say what kind of workload it holds, and not which.
	kindWords = strings.Fields("deployment deploy dep statefulset sts ss daemonset ds workloads")
)

// fileWords splits the name of a pod's template.
func fileWords(pod *rewrite.Pod) (words []string) {
	name := strings.TrimPrefix(pod.Site.Doc.Template, "templates/")
	for _, part := range word.FindAllString(strings.TrimSuffix(name, path.Ext(name)), -1) {
		if !slices.Contains(words, part) {
			words = append(words, part)
		}
	}
	return words
}

// ownWords is fileWords without the kind: "cache" for templates/cache-deployment.yaml.
func ownWords(pod *rewrite.Pod) []string {
	return slices.DeleteFunc(fileWords(pod), isKindWord)
}

func isKindWord(word string) bool { return slices.Contains(kindWords, strings.ToLower(word)) }

// sectionNames returns names for a pod's own section, the best first: initJob for templates/init-job.yaml.
func sectionNames(pod *rewrite.Pod) []string {
	if isTest(pod) {
		return []string{"tests", "testPod"}
	}
	whole := camel(fileWords(pod)...)
	names := []string{camel(ownWords(pod)...), whole, camel(whole, strings.ToLower(pod.Kind)), camel(whole, "pod")}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// camel writes words as one, in camel case.
func camel(words ...string) (name string) {
	for _, w := range words {
		if name != "" && w != "" {
			w = strings.ToUpper(w[:1]) + w[1:]
		}
		name += w
	}
	return name
}

var descriptions = map[string]string{
	"podLabels": "Extra labels", "podAnnotations": "Extra annotations", "podSecurityContext": "Security context",
	"securityContext": "Security context", "resources": "Resource requests and limits",
	"extraEnv": "Extra environment variables", "extraVolumes": "Extra volumes", "extraVolumeMounts": "Extra volume mounts",
}

// describe returns the key that documents a value: "Extra volumes for the init job pods."
func describe(pod *rewrite.Pod, setting kube.PodSetting, path change.Path, merged bool) change.Key {
	s, _, _ := stemOf(path, setting)
	words := change.Words(camel(s.section.Last(), s.prefix))
	if isTest(pod) && strings.HasPrefix(s.section.Last(), "test") {
		words = []string{"test"}
	}
	noun := "pods"
	if setting.Holder == kube.InContainer {
		noun = "container"
	}
	words = slices.DeleteFunc(words, func(w string) bool { return w == "pod" || w == "container" || w == "deployment" })
	description := descriptions[setting.Name] + " for the " + strings.Join(append(words, noun), " ") + "."
	if merged {
		description += " Merged over the default."
	}
	return change.Key{Path: path, Types: []change.Type{setting.Shape}, Description: description}
}
