package values

import (
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"chartmod/rewrite/change"
)

// Name is the file's name in a chart.
const Name = "values.yaml"

// A span is the bytes [start, end) of the file.
type span struct{ start, end int }

// documents splits text where Helm does: at every line that starts with "---",
// whatever YAML would make of that line.
func documents(text string) ([]span, error) {
	var spans []span
	start := len(text) - len(strings.TrimPrefix(text, change.BOM))
	at := start
	for line := range strings.Lines(text[start:]) {
		if rest, ok := strings.CutPrefix(line, "---"); ok {
			if rest = strings.TrimSpace(rest); rest != "" && rest[0] != '#' {
				line := change.LineAt(text, at)
				return nil, &change.Fault{File: Name, Line: line, Cause: "only a comment may follow a document's ---"}
			}
			spans = append(spans, span{start, at})
			start = at + len(line)
		}
		at += len(line)
	}
	return append(spans, span{start, len(text)}), nil
}

// source returns a document as Helm's reader hands it on: with LF line ends, the last one included.
func (s span) source(text string) []byte {
	source := strings.ReplaceAll(text[s.start:s.end], "\r\n", "\n")
	if !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	return []byte(source)
}

// Load decodes a values file as Helm does. The error is a *change.Fault.
func Load(text string) (map[string]any, error) {
	spans, err := documents(text)
	if err != nil {
		return nil, err
	}
	all := map[string]any{}
	for _, document := range spans {
		var one map[string]any
		if err := yaml.Unmarshal(document.source(text), &one); err != nil {
			return nil, fault(text, document, err)
		}
		merge(all, one)
	}
	return all, nil
}

func merge(into, from map[string]any) {
	for name, value := range from {
		old, wasMap := into[name].(map[string]any)
		if section, isMap := value.(map[string]any); wasMap && isMap {
			merge(old, section)
		} else {
			into[name] = value
		}
	}
}

var (
	parserError   = regexp.MustCompile(`(?s)yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
	firstContent  = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)
)

// fault gives a parser's error the line that it has in the whole file.
func fault(text string, document span, err error) *change.Fault {
	source := text[document.start:document.end]
	lineOf := func(offset int) int { return change.LineAt(text, document.start+offset) }
	found := &change.Fault{File: Name, Cause: err.Error()}
	if at := firstContent.FindStringIndex(source); at != nil {
		found.Line = lineOf(at[0])
	}
	if match := parserError.FindStringSubmatch(err.Error()); match != nil {
		found.Cause = match[2]
		if line, err := strconv.Atoi(match[1]); err == nil {
			// The library counts from 0 for these two errors, and from 1 for its scanner's.
			if found.Cause == "did not find expected key" || found.Cause == "did not find expected '-' indicator" {
				line++
			}
			found.Line = lineOf(0) + line - 1
		} else if anchor := unknownAnchor.FindStringSubmatch(found.Cause); anchor != nil {
			found.Line = lineOf(max(strings.Index(source, "*"+anchor[1]), 0))
		}
	} else if strings.Contains(found.Cause, "of type map[string]") {
		found.Cause = "the document is not a map of values"
	}
	return found
}
