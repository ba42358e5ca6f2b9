package rewrite

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/tmpl"
)

// A renderer makes the renders that only the report needs, of the chart as a try leaves it,
// and leads from a failure back to its line. It must be closed.
type renderer struct {
	*try
	*render.Engine

	cluster render.Cluster
	texts   map[string]string // the templates as edited
	source  *render.Source
}

func (t *try) newRenderer() (*renderer, error) {
	config := t.options.states(nil)
	r := &renderer{try: t, cluster: config.Cluster, texts: maps.Clone(t.original)}
	for name := range t.history {
		r.texts[name] = t.prover.Text(name)
	}
	var missing []string
	if t.chart.Partial() {
		missing = t.prover.Outline.Missing
	}
	var err error
	r.source = render.NewSource(r.texts)
	r.Engine, err = render.New(t.chart, missing, config.Beat)
	return r, err
}

// merged returns the input for a user's values.
func (r *renderer) merged(user map[string]any) render.Input {
	values, _ := r.Values(user) // Where Helm cannot merge them, the whole chart fails and says why.
	return render.Input{Cluster: r.cluster, Values: values, Key: states.YAML(user)}
}

// blame returns a template's failure with its line in the edited text.
func (r *renderer) blame(template string, in render.Input, err error) change.Fault {
	fault := change.Fault{File: template, Cause: fmt.Sprint(err)}
	failure, stopped := errors.AsType[*render.Failure](err)
	if !stopped {
		fault.Line = r.brokenLine(template, in)
	} else if len(failure.Trail) > 0 && failure.Trail[0].File == template {
		fault.Line = failure.Trail[0].Line
		if !slices.ContainsFunc(failure.Trail, func(step change.Fault) bool { return step.File != template }) {
			fault.Cause = failure.Cause
		}
	}
	return fault
}

// blameDemand returns the line that holds the message of a `required` or `fail`, if it is spelt out there.
func (r *renderer) blameDemand(message string) change.Fault {
	for _, name := range r.source.Names() {
		if offset := strings.Index(r.texts[name], strconv.Quote(message)); offset >= 0 {
			line, _, _ := position(r.texts[name], offset)
			return change.Fault{File: name, Line: line, Cause: message}
		}
	}
	return change.Fault{File: chart.MetadataFile, Cause: message}
}

// A line mark is an offset in a template, between two characters for private use.
const lineMarkFormat = "\ue000%d\ue001"

var lineMark = regexp.MustCompile("\ue000(\\d+)\ue001")

// brokenLine returns the line of a template that prints the first line that is no YAML, or 0.
// Where an action prints that line, it is the first action after the text that was printed last.
func (r *renderer) brokenLine(template string, in render.Input) int {
	file, err := tmpl.Parse(template, r.texts[template])
	if err != nil || file.Text == "" {
		return 0
	}
	marked := r.Template(r.source.With(map[string]string{template: markLines(file)}), template, in).Text
	lines := slices.Collect(strings.Lines(marked))
	broken := firstBroken(slices.Collect(strings.Lines(lineMark.ReplaceAllString(marked, ""))))
	if broken >= len(lines) {
		return 1
	}
	offset := 0
	if marks := lineMark.FindAllStringSubmatch(strings.Join(lines[:broken+1], ""), -1); marks != nil {
		offset, _ = strconv.Atoi(marks[len(marks)-1][1])
	}
	if !lineMark.MatchString(lines[broken]) {
		offset = nextPrint(file, offset)
	}
	line, _, _ := position(file.Text, offset)
	return line
}

// markLines puts a mark before the first word of each line of plain text, where no trim marker sees it.
func markLines(file *tmpl.File) string {
	var marks []change.Edit
	for node := range tmpl.Walk(file.Nodes) {
		for at := node.Start; node.Kind == tmpl.Text && at < node.End; at = file.NextLine(at) {
			end := min(file.LineEnd(at), node.End)
			if word := end - len(strings.TrimLeft(file.Text[at:end], " \t\r"+change.BOM)); word < end {
				marks = append(marks, change.Edit{Start: word, End: word, Text: fmt.Sprintf(lineMarkFormat, word)})
			}
		}
	}
	text, _ := change.Apply(file.Text, marks) // Insertions cannot overlap.
	return text
}

// nextPrint returns the offset of the first action that prints after an offset, or else that offset.
func nextPrint(file *tmpl.File, offset int) int {
	for node := range tmpl.Walk(file.Nodes) {
		prints := node.Kind == tmpl.Template || node.Kind == tmpl.Action && len(node.Tag.Pipe.Decl) == 0
		if prints && node.Start >= offset {
			return node.Start
		}
	}
	return offset
}

// firstBroken returns the index of the line at which a document stops being YAML, or the number of lines.
func firstBroken(lines []string) int {
	start := 0
	for end := 1; end <= len(lines); end++ {
		if end < len(lines) && !strings.HasPrefix(lines[end], "---") {
			continue
		}
		fails := func(last int) bool {
			_, err := manifest.Decode(strings.Join(lines[start:start+last+1], ""))
			return err != nil
		}
		if fails(end - start - 1) {
			return start + sort.Search(end-start, fails)
		}
		start = end
	}
	return len(lines)
}
