package report

import (
	"cmp"
	"io"
	"maps"
	"os"
	"slices"
	"unicode/utf16"

	"chartmod/cmd/internal/patch"
	"chartmod/rewrite/change"
)

type place struct {
	file   string
	offset int
}

// A position counts from 1, its column in UTF-16 code units as SARIF does.
type position struct{ line, column int }

// NewChart keeps of a result what reports and writing need, which is little.
// It reads the chart in result.Dir; dir and path are the Chart's Dir and Path.
func NewChart(result change.Result, dir, path string) Chart {
	chart := Chart{Result: result, Path: path, places: map[place]position{}, examples: map[kind]string{}}
	chart.Dir, chart.Files, chart.Findings = dir, nil, slices.Clone(result.Findings)
	for _, file := range result.Files {
		chart.Patches = append(chart.Patches, patch.Make(file))
	}
	offsets := map[string]map[int]bool{}
	for i, finding := range chart.Findings {
		chart.Findings[i].Evidence = nil
		if k := kindOf(finding); finding.Fixed && chart.examples[k] == "" {
			chart.examples[k] = chart.hunkOf(result, finding)
		}
		for _, edit := range finding.Edits {
			if offsets[edit.File] == nil {
				offsets[edit.File] = map[int]bool{}
			}
			offsets[edit.File][edit.Start], offsets[edit.File][edit.End] = true, true
		}
	}
	for name, wanted := range offsets {
		if text, ok := original(result, name); ok {
			chart.locate(name, text, slices.Sorted(maps.Keys(wanted)))
		}
	}
	return chart
}

// A kind of fix gets one example in a pull request.
type kind struct {
	pattern string
	effect  change.Effect
}

func kindOf(f change.Finding) kind { return kind{f.Pattern, cmp.Or(f.Effect, change.None)} }

// hunkOf shows a finding's edit without those of its neighbours, unless it builds on them.
func (c *Chart) hunkOf(result change.Result, f change.Finding) string {
	i := slices.IndexFunc(result.Files, func(file change.File) bool { return file.Name == f.File })
	if i < 0 {
		return ""
	}
	file := result.Files[i]
	edits := slices.DeleteFunc(slices.Clone(f.Edits), func(edit change.Edit) bool { return edit.File != f.File })
	after, err := change.Apply(string(file.Before), edits)
	if err != nil || len(edits) == 0 || after == string(file.After) {
		return c.Patches[i].Near(f.Line)
	}
	file.After = []byte(after)
	return patch.Make(file).Near(f.Line)
}

// original returns a file as it was read. An edit that is proved but not
// applied has no file in the result.
func original(result change.Result, name string) (string, bool) {
	if i := slices.IndexFunc(result.Files, func(file change.File) bool { return file.Name == name }); i >= 0 {
		return string(result.Files[i].Before), !result.Files[i].New
	}
	file, err := os.OpenInRoot(result.Dir, name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return string(data), err == nil
}

func (c *Chart) locate(name, text string, offsets []int) {
	at, from := position{1, 1}, 0
	for _, offset := range offsets {
		if offset > len(text) {
			return
		}
		for i, r := range text[from:offset] {
			if r == '\n' {
				at = position{at.line + 1, 1}
			} else if r != '\ufeff' || from+i > 0 {
				at.column += utf16.RuneLen(r)
			}
		}
		c.places[place{name, offset}], from = at, offset
	}
}

// characterColumn turns a finding's column, which counts characters, into UTF-16 code units.
func characterColumn(f change.Finding) int {
	line := []rune(f.Source)
	if f.Column == 0 || f.Column > len(line)+1 {
		return f.Column
	}
	return len(utf16.Encode(line[:f.Column-1])) + 1
}
