package rename

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

const (
	shimFile  = "templates/_renamed.tpl"
	notesFile = "templates/NOTES.txt"
)

// A shim is the helper that copies old keys to new ones within .Values, so that
// templates read only the new. A helper that returned the value could return only
// text, which would turn a large whole number into 1e+06.
type shim struct {
	prefix   string
	moves    []change.Move // in the order in which they are made
	mirrored []string      // the old keys that are given the new key's value, for template strings to read
}

const (
	shimHead = `{{/*
Values that have been renamed. Include this at the top of every template that
reads a new key, itself or through a helper. It prints nothing, and runs once.
*/}}
{{- define %s -}}
{{- if not (hasKey . "renamedValues") -}}
  {{- $_ := set . "renamedValues" dict -}}
`
	shimTail = `{{- end -}}
{{- end -}}
`
	shimOverlay = `
{{/*
Lay a value over a key of a section, as Helm lays a user's value over a default:
maps are merged, null removes the key, and anything else replaces it.
*/}}
{{- define %[1]s -}}
{{- $default := get .section .key -}}
{{- if and (kindIs "map" .value) (kindIs "map" $default) -}}
  {{- range $key, $value := .value -}}
    {{- include %[1]s (dict "section" $default "key" $key "value" $value) -}}
  {{- end -}}
{{- else if and (kindIs "invalid" .value) (hasKey .section .key) -}}
  {{- $_ := unset .section .key -}}
{{- else -}}
  {{- $_ := set .section .key .value -}}
{{- end -}}
{{- end -}}
`
	notices = `{{- range $old, $new := .renamedValues }}

WARNING: {{ $old }} has been renamed to {{ $new }}. ` +
		`The old key still works, and overrides the new one; please move your setting.
`
)

var (
	shimName  = regexp.MustCompile(`define "(.+)\.renamedValues"`)
	shimEntry = regexp.MustCompile(`set \.renamedValues "([\w.-]+)" "([\w.-]+)"|` +
		`fail "([\w.-]+) has been renamed to ([\w.-]+)"`)
)

// message is what a strict move fails with, and what the notice of another says.
func message(m change.Move) string { return m.Old.String() + " has been renamed to " + m.New.String() }

// readShim reads the helper of earlier runs. It reports whether writing it again would lose nothing.
func readShim(chartName, text string) (s shim, intact bool) {
	s.prefix = chartName
	if name := shimName.FindStringSubmatch(text); name != nil {
		s.prefix = name[1]
	}
	for _, m := range shimEntry.FindAllStringSubmatch(text, -1) {
		s.moves = append(s.moves, change.Move{
			Old: change.ParsePath(m[1] + m[3]), New: change.ParsePath(m[2] + m[4]), Strict: m[3] != "",
		})
	}
	for _, m := range s.moves {
		if strings.Contains(text, mirror(m)) {
			s.mirrored = append(s.mirrored, m.Old.String())
		}
	}
	words := strings.Fields(strings.TrimPrefix(text, change.BOM))
	return s, len(words) == 0 || slices.Equal(words, strings.Fields(s.String()))
}

func mirror(m change.Move) string {
	return fmt.Sprintf("$_ := set %s %q %s ", spell(".Values", m.Old.Parent()), m.Old.Last(), spell(".Values", m.New))
}

func (s shim) name() string    { return s.prefix + ".renamedValues" }
func (s shim) overlay() string { return s.prefix + ".overlayValue" }

// with adds a move. Earlier ones that led to its old key now lead to its new key,
// and come after it, as the older key wins.
func (s shim) with(added change.Move, mirrored bool) shim {
	var before, after []change.Move
	for _, m := range s.moves {
		switch {
		case m.Old.Equal(added.Old):
		case m.New.Within(added.Old):
			m.New = added.Path(m.New)
			after = append(after, m)
		default:
			before = append(before, m)
		}
	}
	if s.moves = slices.Concat(before, []change.Move{added}, after); mirrored {
		s.mirrored = append(slices.Clip(s.mirrored), added.Old.String())
	}
	return s
}

func (s shim) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, shimHead, strconv.Quote(s.name()))
	line := func(depth int, format string, args ...any) {
		out.WriteString(strings.Repeat("  ", depth) + "{{- " + fmt.Sprintf(format, args...) + " -}}\n")
	}
	sections := func(key change.Path) {
		for i := range len(key) - 1 {
			line(1, "$_ := set %s %q (%s | default dict)", spell(".Values", key[:i]), key[i], spell(".Values", key[:i+1]))
		}
	}
	lenient := false
	for _, m := range s.moves {
		out.WriteString("\n")
		// `helm upgrade --reuse-values` brings the old values.yaml, which lacks the new sections.
		sections(m.New)
		parent := ".Values"
		for _, step := range m.Old.Parent() {
			parent = "(" + spell(parent, change.Path{step}) + " | default dict)"
		}
		line(1, "if hasKey %s %q", parent, m.Old.Last())
		if m.Strict {
			line(2, "fail %q", message(m))
		} else {
			line(2, `include %q (dict "section" %s "key" %q "value" %s)`, s.overlay(), spell(".Values", m.New.Parent()),
				m.New.Last(), spell(".Values", m.Old))
			line(2, "$_ := set .renamedValues %q %q", m.Old.String(), m.New.String())
			lenient = true
		}
		line(1, "end")
	}
	for _, m := range s.moves {
		if !m.Strict && slices.Contains(s.mirrored, m.Old.String()) {
			out.WriteString("\n")
			line(1, "/* Template strings in users' values may still read %s. */", m.Old)
			sections(m.Old)
			line(1, "%s", strings.TrimSpace(mirror(m)))
		}
	}
	if out.WriteString(shimTail); lenient {
		fmt.Fprintf(&out, shimOverlay, strconv.Quote(s.overlay()))
	}
	return out.String()
}

// call returns the edit that makes a template run the helper first, if it does not yet.
// It goes below a leading comment, and leaves every byte of the output as it is: checksums see them.
func (s shim) call(file *tmpl.File) []change.Edit {
	include := "include " + strconv.Quote(s.name()) + " ."
	if strings.Contains(file.Text, include) {
		return nil
	}
	at := len(file.Text) - len(strings.TrimPrefix(file.Text, change.BOM))
	top := at
scan:
	for _, node := range file.Nodes {
		switch node.Kind {
		case tmpl.Comment:
			at = node.End
		case tmpl.Text:
			at = max(at, node.Start)
			at += len(leadingComments.FindString(file.Text[at:node.End]))
			if at < node.End {
				break scan
			}
		default:
			if node.Tag.TrimLeft {
				return []change.Edit{
					{File: file.Name, Start: at, End: at, Text: "{{- " + include + " }}" + change.Newline(file.Text)},
				}
			}
			break scan
		}
	}
	text := "{{ " + include + " -}}" + change.Newline(file.Text)
	if at == top || strings.HasSuffix(strings.TrimSpace(file.Text[:at]), "*/ -}}") {
		text = "{{-" + text[2:]
	}
	return []change.Edit{{File: file.Name, Start: at, End: at, Text: text}}
}

var leadingComments = regexp.MustCompile(`^(?:[ \t\r\n]|#.*\n)*`)

// notify returns NOTES.txt with the notices at its end.
func notify(notes, newline string) string {
	if strings.Contains(notes, ".renamedValues }}") {
		return notes
	}
	end := "{{- end }}\n"
	if onlyCall.MatchString(notes) {
		end = "{{- end -}}\n" // or helm would print an empty NOTES section
	}
	if !strings.HasSuffix(notes, "\n") {
		return notes + strings.ReplaceAll("\n"+notices+strings.TrimSuffix(end, "\n"), "\n", newline)
	}
	return notes + strings.ReplaceAll(notices+end, "\n", newline)
}

var onlyCall = regexp.MustCompile(`^\{\{[^}]*\}\}\s*$`)
