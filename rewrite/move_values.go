package rewrite

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/render"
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
	config := options.proving(j.docs.About)
	prover, err := prove.New(j.chart, config)
	if err != nil {
		return nil, err
	}
	defer prover.Close()
	engine, err := render.New(j.chart, prover.Outline.Missing, config.Beat)
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	comparer := valuesComparer{engine, render.NewSource(j.original), config.Cluster}
	for _, file := range files {
		template, err := comparer.firstDifference(file)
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

type valuesComparer struct {
	engine  *render.Engine
	source  *render.Source
	cluster render.Cluster
}

func (c valuesComparer) input(text []byte) (render.Input, error) {
	user, err := values.Load(string(text))
	if err != nil {
		return render.Input{}, err
	}
	merged, err := c.engine.Values(user)
	return render.Input{Cluster: c.cluster, Values: merged, Key: string(text)}, err
}

// firstDifference returns a template that worked with the file as it was and now renders otherwise, or "".
func (c valuesComparer) firstDifference(file change.File) (string, error) {
	before, beforeErr := c.input(file.Before)
	after, afterErr := c.input(file.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return "", err
	}
	for _, name := range c.source.Names() {
		if holdsNoManifest := strings.HasPrefix(path.Base(name), "_") || path.Base(name) == "NOTES.txt"; holdsNoManifest {
			continue
		}
		old, now := c.engine.Template(c.source, name, before), c.engine.Template(c.source, name, after)
		// A strict rename refuses the old key with `fail`, which a render passes over and counts.
		worked := old.Err == nil && len(old.Bypassed) <= len(now.Bypassed)
		if same := now.Err == nil && now.Text == old.Text && len(now.Bypassed) == len(old.Bypassed); worked && !same {
			return name, nil
		}
	}
	return "", nil
}
