package rename

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// mentions rewrites the old key where text names it.
type mentions struct {
	change.Move
	word     *regexp.Regexp
	read     *regexp.Regexp
	unique   bool      // nothing else is called so, as a plain word such as `image` would be
	children []string  // the keys that it has
	short    *mentions // of its last name alone, as its neighbours may call it
}

var (
	namesKey = regexp.MustCompile(`(?:@(?:param|extra|skip) +|--set(?:-\w+)?[ =]["']?|=[^\s,]*,)$`)
	nextStep = regexp.MustCompile(`^\.(\w[\w-]*)`)
)

func newMentions(m change.Move, defaults map[string]any, below []*outline.Read) *mentions {
	old := regexp.QuoteMeta(m.Old.String())
	value, _ := m.Old.In(defaults)
	section, _ := value.(map[string]any)
	children := slices.Collect(maps.Keys(section))
	for _, read := range below {
		children = append(children, read.Path[len(m.Old)])
	}
	all := &mentions{
		Move: m, word: regexp.MustCompile(old + `[\w-]*`),
		read: regexp.MustCompile(`(\$\w*)?((?:\.\w+)*\.Values)\.` + old + `\b`), children: children,
	}
	last := m.Old.Last()
	distinct := strings.ToLower(last) != last && !hasKey(m.Old.Unset(defaults), last)
	all.unique = len(m.Old) > 1 || distinct
	if len(m.Old) > 1 && distinct && last != m.New.Last() && m.New.Within(m.Old.Parent()) {
		all.short = newMentions(change.Move{Old: change.Path{last}, New: m.New[len(m.Old)-1:]}, nil, nil)
	}
	return all
}

func hasKey(section map[string]any, name string) bool {
	for key, value := range section {
		if inner, _ := value.(map[string]any); key == name || hasKey(inner, name) {
			return true
		}
	}
	return false
}

// inTemplate rewrites the plain reads in a text that is given to tpl.
func (m *mentions) inTemplate(text string) string {
	return m.read.ReplaceAllStringFunc(text, func(read string) string {
		return spell(strings.TrimSuffix(read, "."+m.Old.String()), m.New)
	})
}

// inProse rewrites a comment, a message or a line of a README.
func (m *mentions) inProse(text string) string {
	if text = m.inWords(m.inTemplate(text)); m.short != nil {
		text = m.short.inWords(text)
	}
	return text
}

func (m *mentions) inWords(text string) string {
	var edits []change.Edit
	for _, at := range m.word.FindAllStringIndex(text, -1) {
		if at[1]-at[0] == len(m.Old.String()) && m.isKey(text[max(at[0]-200, 0):at[0]], text[at[1]:]) {
			edits = append(edits, change.Edit{Start: at[0], End: at[1], Text: m.New.String()})
		}
	}
	text, _ = change.Apply(text, edits) // matches do not overlap
	return text
}

// isKey tells, by what stands around the old key's name, whether the key is meant.
func (m *mentions) isKey(before, after string) bool {
	if before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n`'\"(*|,=") || strings.HasPrefix(after, "/") {
		return false
	}
	if namesKey.MatchString(before) || strings.HasSuffix(before, "# ") && strings.HasPrefix(after, " -- ") {
		return true
	}
	if step := nextStep.FindStringSubmatch(after); step != nil && !m.unique {
		return slices.Contains(m.children, step[1])
	}
	if len(m.Old) == 1 && isField(m.Old[0]) {
		return m.unique && strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`")
	}
	// A key of YAML cannot be given a dotted name.
	return m.unique && (len(m.Old) > 1 || !strings.HasPrefix(after, ":"))
}

// isField reports whether prose may mean a field of Kubernetes by that name.
func isField(name string) bool {
	pod, spec := kube.PodSpec(), change.Path{"spec"}
	types := []kube.Type{pod, pod.Field("securityContext"), pod.Field("containers").Field(change.Each)}
	kinds := []string{"Deployment", "StatefulSet", "CronJob", "Job", "Service", "Ingress", "PersistentVolumeClaim"}
	for _, kind := range kinds {
		types = append(types, kube.At(kind, spec))
	}
	return slices.ContainsFunc(types, func(t kube.Type) bool { return slices.Contains(t.Fields(), name) })
}

// inValues returns values with the reads in their strings rewritten.
func (m *mentions) inValues(value any) any {
	switch value := value.(type) {
	case string:
		return m.inTemplate(value)
	case []any:
		list := slices.Clone(value)
		for i, item := range list {
			list[i] = m.inValues(item)
		}
		return list
	case map[string]any:
		section := make(map[string]any, len(value))
		for key, entry := range value {
			section[m.inTemplate(key)] = m.inValues(entry)
		}
		return section
	}
	return value
}

// inFile returns the edits of what a template tells people, and no manifest holds:
// its comments, the messages of required and fail, and the text of NOTES.txt.
func (m *mentions) inFile(file *tmpl.File) []change.Edit {
	var edits []change.Edit
	reword := func(span tmpl.Span) {
		if text := m.inProse(file.Source(span)); text != file.Source(span) {
			edits = append(edits, change.Edit{File: file.Name, Start: span.Start, End: span.End, Text: text})
		}
	}
	for node := range tmpl.Walk(file.Nodes) {
		if node.Kind == tmpl.Comment || node.Kind == tmpl.Text && file.Name == notesFile {
			reword(node.Span)
		}
		for _, pipe := range node.Pipes() {
			for command := range tmpl.Commands(pipe) {
				// A key that needs index would put quotes into the message.
				name := command.Args[0].String()
				if (name == "required" || name == "fail") && len(command.Args) > 1 && !strings.Contains(spell("", m.New), `"`) {
					if text, ok := command.Args[1].(*parse.StringNode); ok {
						reword(file.SpanOf(text))
					}
				}
			}
		}
	}
	return edits
}
