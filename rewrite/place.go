package rewrite

import (
	"slices"

	"chartmod/rewrite/change"
)

// at returns a finding at an offset of a file as it was read.
func (j *job) at(file string, offset int) change.Finding {
	finding := change.Finding{File: file}
	text, isTemplate := j.original[file]
	if !isTemplate {
		data, _ := j.chart.Read(file)
		text = string(data)
	}
	finding.Line, finding.Column, finding.Source = position(text, offset)
	return finding
}

func (j *job) place(o *outcome) change.Place {
	return change.Place{Pattern: o.pattern, File: o.file, Line: j.at(o.file, o.offset).Line}
}

// covers reports whether the user has asked about a file.
func (j *job) covers(file string) bool {
	isChosen := len(j.options.Files) == 0 || slices.Contains(j.options.Files, file)
	return isChosen && !slices.Contains(j.options.Exclude, file)
}
