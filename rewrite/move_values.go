package rewrite

import (
	"errors"
	"fmt"
	"regexp"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/internal/values"
)

// MoveValues returns the text of a user's values file with a key moved, and with the template strings that read
// it rewritten. Comments go with their keys, and all other bytes stay. The error is a *change.Fault in name.
func MoveValues(name, text string, move change.Move) (string, error) {
	file, err := values.Parse(text)
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		return "", &change.Fault{File: name, Line: fault.Line, Cause: fault.Cause}
	}
	moved, err := moveIn(file, move)
	if err != nil {
		line, _, _ := position(text, file.Offset(move.Old))
		return "", &change.Fault{File: name, Line: line, Cause: fmt.Sprintf("%s cannot be moved: %v", move.Old, err)}
	}
	return moved.Text(), nil
}

func moveIn(file *values.File, move change.Move) (*values.File, error) {
	set, err := file.Values()
	if err != nil {
		return nil, err
	}
	if _, setsOld := move.Old.In(set); setsOld {
		if err := checkVacant(set, move.New); err != nil {
			return nil, err
		}
		if file, err = file.Move(move, func(change.Path) bool { return false }); err != nil {
			return nil, err
		}
	}
	return respellReads(file, move)
}

// checkVacant refuses a place where the moved value would take something away from the user.
func checkVacant(set map[string]any, key change.Path) error {
	for depth := 1; depth <= len(key); depth++ {
		value, isSet := key[:depth].In(set)
		switch _, isSection := value.(map[string]any); {
		case isSet && depth == len(key):
			return fmt.Errorf("%s is set too", key)
		case isSet && !isSection: // A null counts: it removes the chart's defaults, which a section would bring back.
			return fmt.Errorf("%s is set, and is no section", key[:depth])
		}
	}
	return nil
}

// respellReads turns {{ .Values.OLD }} into {{ .Values.NEW }}, but not in comments.
func respellReads(file *values.File, move change.Move) (*values.File, error) {
	read := regexp.MustCompile(`\.Values\.` + regexp.QuoteMeta(move.Old.String()) + `\b`)
	if !read.MatchString(file.Text()) {
		return file, nil
	}
	respelt, err := file.Reword(
		func(comment string) string { return comment },
		func(text string) string { return read.ReplaceAllLiteralString(text, ".Values."+move.New.String()) })
	if err == nil && respelt.Text() != file.Text() && !fieldChain.MatchString(move.New.String()) {
		return nil, fmt.Errorf("a template string reads it, and .Values.%s is not template syntax", move.New)
	}
	return respelt, err
}

// fieldChain matches a path that a template can write with dots, which a-b and 2nd are not.
var fieldChain = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)

// CompareValues renders the chart in dir with both texts of each of a user's values files. It returns a finding
// for each file that renders otherwise after its change. The values of Options are not used.
func CompareValues(dir string, files []change.File, options Options) (findings []change.Finding, err error) {
	j := newJob(chart.Open(dir), nil, options)
	if err := j.load(&change.Result{}); err != nil {
		return nil, err
	}
	prover, err := j.newProver()
	if err != nil {
		return nil, err
	}
	defer prover.Close()
	for _, file := range files {
		template, err := firstDifference(prover, file)
		if err != nil {
			return nil, err
		}
		if template != "" {
			findings = append(findings, change.Finding{
				Pattern: change.Renamed, File: template, Message: "the key cannot be moved in " + file.Name,
				Reason: "this template would render otherwise", Remedy: "Move it there by hand.",
			})
		}
	}
	return findings, nil
}

// firstDifference returns a template that worked with a values file as it was and now renders otherwise, or "".
func firstDifference(p *prove.Prover, file change.File) (string, error) {
	old, oldErr := values.Load(string(file.Before))
	now, nowErr := values.Load(string(file.After))
	if err := errors.Join(oldErr, nowErr); err != nil {
		return "", err
	}
	before := p.Of(&states.Set{Name: string(file.Before), Values: old})
	after := p.Of(&states.Set{Name: string(file.After), Values: now})
	for _, name := range p.Templates() {
		// A chart whose move is strict refuses the old key, so the file has not worked with it.
		run := p.In(p.Source, name)
		if states.Stopped(run(after), run(before)) == "" && prove.Differs(run(before), run(after)) != "" {
			return name, nil
		}
	}
	return "", nil
}
