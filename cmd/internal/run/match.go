package run

import (
	"regexp"
	"strings"

	"chartmod/cmd/internal/patch"
	"chartmod/rewrite/change"
)

// traits are what a fault is recognised by in another version of its chart.
type traits struct {
	pattern, message string
	file, source     string
	line             int
}

// An oldFault is one that the base has. Its file and line are where they are now; the line is -1 if it is gone.
type oldFault struct {
	traits

	fileChanged bool
}

// lineNumber matches the places in the errors that a message quotes: "deployment.yaml:12:3", "line 12".
var lineNumber = regexp.MustCompile(`(:|\bline )\d+`)

func traitsOf(f change.Finding) traits {
	message := lineNumber.ReplaceAllString(strings.ReplaceAll(f.Message, f.File, ""), "")
	source := strings.Join(strings.Fields(f.Source), " ")
	return traits{pattern: f.Pattern, message: message, file: f.File, source: source, line: f.Line}
}

// oldFaults follows the base's faults into the working tree. For a file of theirs, locate returns its path in
// each of the two, and its name in the working tree's findings.
func oldFaults(findings []change.Finding, locate func(file string) (was, is, name string)) []oldFault {
	type history struct {
		name    string
		lines   map[int]int
		changed bool
	}
	histories := map[string]history{}
	var all []oldFault
	for _, f := range findings {
		h, known := histories[f.File]
		if !known {
			was, is, name := locate(f.File)
			before, after := readSmall(was), readSmall(is)
			h = history{name, patch.Follow(before, after), before != after}
			histories[f.File] = h
		}
		old := oldFault{traitsOf(f), h.changed}
		old.file = h.name
		if line, kept := h.lines[f.Line]; kept {
			old.line = line
		} else if f.Line > 0 {
			old.line = -1
		}
		all = append(all, old)
	}
	return all
}

// A likeness is a way in which a fault may be the same as an old one: in all traits but those that blur clears.
type likeness struct {
	blur func(*traits)
	// needsEdit is set where the old fault's file must have changed for this to happen.
	needsEdit bool
}

// likenesses go from the surest, so that of two equal faults it is the added one that counts as new.
var likenesses = []likeness{
	{func(*traits) {}, false},                             // Its line is still there.
	{func(t *traits) { t.line = 0 }, false},               // It has moved in its file.
	{func(t *traits) { t.line, t.file = 0, "" }, true},    // It has moved to another file, or its file is renamed.
	{func(t *traits) { t.line, t.source = 0, "" }, false}, // Its line was edited, and is as wrong as before.
}

// isNew pairs faults with old ones, each at most once, and returns a test for those that are left over.
func isNew(findings []change.Finding, olds []oldFault) func(change.Finding) bool {
	paired, taken := make([]bool, len(findings)), make([]bool, len(olds))
	for _, like := range likenesses {
		free := map[traits][]int{}
		for i, old := range olds {
			if !taken[i] && (old.fileChanged || !like.needsEdit) {
				like.blur(&old.traits)
				free[old.traits] = append(free[old.traits], i)
			}
		}
		for i, f := range findings {
			key := traitsOf(f)
			if like.blur(&key); !paired[i] && len(free[key]) > 0 {
				paired[i], taken[free[key][0]], free[key] = true, true, free[key][1:]
			}
		}
	}
	fresh := map[traits]bool{}
	for i, f := range findings {
		if !paired[i] {
			fresh[traitsOf(f)] = true
		}
	}
	return func(f change.Finding) bool { return fresh[traitsOf(f)] }
}
