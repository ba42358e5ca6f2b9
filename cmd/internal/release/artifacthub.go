package release

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

const changesAnnotation = "artifacthub.io/changes"

// annotate adds entries to the annotation of a Chart.yaml that has it. Its
// value is the text of a YAML list, of sentences or of kinds and descriptions:
//
//	artifacthub.io/changes: |
//	  - kind: added
//	    description: A thing
func annotate(text string, entries []entry) ([]change.Edit, error) {
	metadata, err := parseDocument(chartFile, text)
	if err != nil {
		return nil, err
	}
	node := child(child(metadata.root, "annotations"), changesAnnotation)
	if node.IsZero() {
		return nil, nil
	}
	list, err := parseDocument(chartFile, node.Value)
	if err != nil || node.Style&yaml.LiteralStyle == 0 || list.root.Kind != yaml.SequenceNode || list.root.Style == yaml.FlowStyle {
		return nil, &change.Fault{File: chartFile, Line: node.Line, Cause: changesAnnotation + " is not a list in a | block"}
	}

	// The block's lines are the value's lines, indented.
	values := strings.Split(strings.TrimRight(node.Value, " \n"), "\n")
	last := list.root.Content[len(list.root.Content)-1]
	var dash string // "    - "
	at := nextLine(text, metadata.start(node))
	for i, value := range values {
		end := nextLine(text, at)
		if i+1 == list.root.Line {
			line := text[at:end]
			dash = line[:len(line)-len(strings.TrimLeft(line, " "))] + "- "
		}
		if !strings.Contains(text[at:end], value) {
			return nil, &change.Fault{File: chartFile, Line: node.Line, Cause: changesAnnotation + " has unusual line ends"}
		}
		at = end
	}

	var lines []string
	for _, entry := range entries {
		switch {
		case slices.ContainsFunc(list.root.Content, func(item *yaml.Node) bool {
			return item.Value == entry.text || field(item, "description") == entry.text
		}):
		case last.Kind == yaml.MappingNode:
			lines = append(lines,
				dash+"kind: "+string(entry.kind),
				strings.Repeat(" ", len(dash))+"description: "+quoteLike(child(last, "description"), entry.text))
		default:
			lines = append(lines, dash+quoteLike(last, entry.text))
		}
	}
	if len(lines) == 0 {
		return nil, nil
	}
	return []change.Edit{insertLines(text, at, lines)}, nil
}

// Text with any other character is quoted, as it may mean something to YAML.
var plainEntry = regexp.MustCompile(`^[\w ./()]+$`)

func quoteLike(neighbour *yaml.Node, text string) string {
	switch {
	case neighbour.Style == 0 && plainEntry.MatchString(text):
		return text
	case neighbour.Style == yaml.SingleQuotedStyle && strconv.CanBackquote(strings.ReplaceAll(text, "`", "")):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}
