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

// A changeList is the annotation of a Chart.yaml that lists the changes of its
// version. Its value is the text of a YAML list, of sentences or of kinds and descriptions:
//
//	artifacthub.io/changes: |
//	  - kind: added
//	    description: A thing
type changeList struct {
	items      []*yaml.Node
	start, end int    // the whole lines of the items, in the file
	dash       string // what starts an item: "    - "
}

// findChangeList returns nil where the file has no such annotation.
func findChangeList(text string) (*changeList, error) {
	metadata, err := parseDocument(chartFile, text)
	if err != nil {
		return nil, err
	}
	node := child(child(metadata.root, "annotations"), changesAnnotation)
	if node.IsZero() {
		return nil, nil
	}
	refuse := func(cause string) error {
		return &change.Fault{File: chartFile, Line: node.Line, Cause: changesAnnotation + " " + cause}
	}
	value, err := parseDocument(chartFile, node.Value)
	isBlockList := err == nil && value.root.Kind == yaml.SequenceNode && value.root.Style != yaml.FlowStyle
	if !isBlockList || node.Style&yaml.LiteralStyle == 0 {
		return nil, refuse("is not a list in a | block")
	}

	// The block's lines are the value's lines, indented.
	list := &changeList{items: value.root.Content, end: nextLine(text, metadata.start(node))}
	for i, want := range strings.Split(strings.TrimRight(node.Value, " \n"), "\n") {
		line := text[list.end:nextLine(text, list.end)]
		if !strings.Contains(line, want) {
			return nil, refuse("has unusual line ends")
		}
		if i+1 == value.root.Line {
			list.start, list.dash = list.end, line[:len(line)-len(strings.TrimLeft(line, " "))]+"- "
		}
		list.end += len(line)
	}
	return list, nil
}

func (l *changeList) has(entry entry) bool {
	return slices.ContainsFunc(l.items, func(item *yaml.Node) bool {
		return item.Value == entry.text || field(item, "description") == entry.text
	})
}

// lines writes entries as the last item is written.
func (l *changeList) lines(entries []entry) (lines []string) {
	last := l.items[len(l.items)-1]
	for _, entry := range entries {
		if last.Kind == yaml.MappingNode {
			description := "description: " + quoteLike(child(last, "description"), entry.text)
			lines = append(lines, l.dash+"kind: "+string(entry.kind), strings.Repeat(" ", len(l.dash))+description)
		} else {
			lines = append(lines, l.dash+quoteLike(last, entry.text))
		}
	}
	return lines
}

// extendAnnotation adds entries to the list of a version that is yet to be released.
func extendAnnotation(text string, entries []entry) ([]change.Edit, error) {
	list, err := findChangeList(text)
	if list == nil {
		return nil, err
	}
	if entries = slices.DeleteFunc(slices.Clone(entries), list.has); len(entries) == 0 {
		return nil, nil
	}
	return []change.Edit{insertLines(text, list.end, list.lines(entries))}, nil
}

// replaceAnnotation starts the list of a new version. Artifact Hub joins the
// lists of all versions into a changelog, where an entry that stayed would show twice.
func replaceAnnotation(text string, entries []entry) ([]change.Edit, error) {
	list, err := findChangeList(text)
	if list == nil || len(entries) == 0 {
		return nil, err
	}
	lastLineEnd := len(strings.TrimRight(text[:list.end], "\r\n"))
	lines := strings.Join(list.lines(entries), change.Newline(text))
	return []change.Edit{{Start: list.start, End: lastLineEnd, Text: lines}}, nil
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
