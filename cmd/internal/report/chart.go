package report

import (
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
	chart := Chart{Result: result, Path: path, places: map[place]position{}}
	chart.Dir, chart.Files, chart.Findings = dir, nil, slices.Clone(result.Findings)
	for _, file := range result.Files {
		chart.Patches = append(chart.Patches, patch.Make(file))
	}
	offsets := map[string]map[int]bool{}
	for i, finding := range chart.Findings {
		chart.Findings[i].Evidence = nil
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

// characterColumn turns a finding's column, which counts bytes, into UTF-16 code units.
func characterColumn(f change.Finding) int {
	if f.Column == 0 || f.Column > len(f.Source)+1 {
		return f.Column
	}
	return len(utf16.Encode([]rune(f.Source[:f.Column-1]))) + 1
}
