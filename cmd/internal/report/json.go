package report

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
)

// jsonVersion grows only when a field below goes or changes its meaning. These
// structs are apart from those of package change so that the format stays put.
const jsonVersion = 1

type jsonReport struct {
	FormatVersion int         `json:"formatVersion"`
	Chartmod      string      `json:"chartmod"`
	Command       string      `json:"command"`
	Since         string      `json:"since,omitempty"`
	Written       bool        `json:"written"`
	Totals        Totals      `json:"totals"`
	Charts        []jsonChart `json:"charts"`
	Skipped       []jsonSkip  `json:"skipped"`
}

type jsonSkip struct {
	Dir    string `json:"dir"`
	Reason string `json:"reason"`
}

type jsonChart struct {
	Dir        string        `json:"dir"`
	Name       string        `json:"name"`
	Version    string        `json:"version"`
	NewVersion string        `json:"newVersion,omitempty"`
	Deprecated bool          `json:"deprecated,omitempty"`
	Failed     bool          `json:"failed,omitempty"`
	Findings   []jsonFinding `json:"findings"`
	Files      []jsonFile    `json:"files"`
	Keys       []jsonKey     `json:"keys"`
	Pods       []jsonPod     `json:"pods"`
	Warnings   []jsonWarning `json:"warnings"`
	ValueSets  []string      `json:"valueSets"`
	Untested   []string      `json:"untested"`
	Branches   *jsonBranches `json:"branches,omitempty"`
}

type jsonBranches struct {
	Ran       int      `json:"ran"`
	Total     int      `json:"total"`
	Unreached []string `json:"unreached"` // FILE:LINE, from the chart's folder
}

func branchesOf(b *change.Branches) *jsonBranches {
	if b == nil {
		return nil
	}
	out := &jsonBranches{Ran: b.Ran, Total: b.Total, Unreached: []string{}}
	for _, place := range b.Unreached {
		out.Unreached = append(out.Unreached, place.File+":"+strconv.Itoa(place.Line))
	}
	return out
}

type jsonFinding struct {
	Pattern string        `json:"pattern"`
	File    string        `json:"file"`
	Line    int           `json:"line,omitempty"`
	Column  int           `json:"column,omitempty"`
	Source  string        `json:"source,omitempty"`
	Message string        `json:"message"`
	Fixed   bool          `json:"fixed"`
	Effect  change.Effect `json:"effect,omitempty"`
	Before  string        `json:"before,omitempty"`
	After   string        `json:"after,omitempty"`
	Proved  int           `json:"proved,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	Remedy  string        `json:"remedy,omitempty"`

	Differences []jsonDifference `json:"differences,omitempty"`
}

type jsonDifference struct {
	With   string `json:"with,omitempty"`
	Object string `json:"object,omitempty"`
	Field  string `json:"field,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

type jsonFile struct {
	File string `json:"file"`
	New  bool   `json:"new,omitempty"`
	Diff string `json:"diff,omitempty"`
}

type jsonKey struct {
	Key         string        `json:"key"`
	Types       []change.Type `json:"types"`
	Description string        `json:"description"`
	Widened     bool          `json:"widened,omitempty"`
}

type jsonPod struct {
	File   string   `json:"file"`
	Line   int      `json:"line,omitempty"`
	Kind   string   `json:"kind"`
	Pinned bool     `json:"pinned"`
	Keys   []string `json:"keys"`
	Reason string   `json:"reason,omitempty"`

	Fields map[string][]string `json:"fields,omitempty"`
}

// jsonFields returns the values that feed each field of a pod.
func jsonFields(pod change.Pod) map[string][]string {
	fields := map[string][]string{}
	for name, paths := range pod.Fields {
		fields[name] = each(paths, change.Path.String)
	}
	return fields
}

type jsonWarning struct {
	Kind    change.WarningKind `json:"kind"`
	File    string             `json:"file,omitempty"`
	Message string             `json:"message"`
	Line    int                `json:"line,omitempty"`
}

func asJSON(r *Report) jsonReport {
	return jsonReport{
		FormatVersion: jsonVersion, Chartmod: r.Version, Command: r.Command, Since: r.Since,
		Written: r.Written, Totals: r.Totals(),
		Charts:  each(r.Charts, func(chart Chart) jsonChart { return chartAsJSON(&chart, r.Diffs) }),
		Skipped: each(r.Skipped, func(skip Skip) jsonSkip { return jsonSkip(skip) }),
	}
}

func chartAsJSON(c *Chart, diffs bool) jsonChart {
	out := jsonChart{
		Dir: c.Dir, Name: c.Name, Version: c.Version, NewVersion: c.NewVersion, Failed: c.Failed,
		Deprecated: c.Deprecated, Files: []jsonFile{},
		Findings: each(c.Findings, func(f change.Finding) jsonFinding {
			return jsonFinding{
				Pattern: f.Pattern, File: c.file(f.File), Line: f.Line, Column: f.Column, Source: f.Source,
				Message: f.Message, Fixed: f.Fixed, Effect: f.Effect, Before: f.Before, After: f.After, Proved: f.Proved,
				Reason: f.Reason, Remedy: f.Remedy,
				Differences: each(f.Differences, func(d change.Difference) jsonDifference { return jsonDifference(d) }),
			}
		}),
		Keys: each(c.Keys, func(key change.Key) jsonKey {
			return jsonKey{
				Key: key.Path.String(), Types: append([]change.Type{}, key.Types...),
				Description: key.Description, Widened: key.Widened,
			}
		}),
		Pods: each(c.Pods, func(pod change.Pod) jsonPod {
			return jsonPod{
				File: c.file(pod.File), Line: pod.Line, Kind: pod.Kind, Pinned: pod.Pinned,
				Keys: each(pod.Keys, change.Path.String), Reason: pod.Reason, Fields: jsonFields(pod),
			}
		}),
		Warnings: each(c.Warnings, func(warning change.Warning) jsonWarning {
			if warning.File != "" {
				warning.File = c.file(warning.File)
			}
			return jsonWarning(warning)
		}),
		ValueSets: append([]string{}, c.ValueSets...),
		Branches:  branchesOf(c.Branches),
		Untested:  append([]string{}, c.Untested...),
	}
	for _, file := range c.Patches {
		entry := jsonFile{File: c.file(file.Name), New: file.New}
		if diffs {
			entry.Diff = file.Unified(c.Dir)
		}
		out.Files = append(out.Files, entry)
	}
	return out
}

// each never returns nil, so that an empty list is [] and not null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func printJSON[Document jsonReport | sarifLog](w io.Writer, document Document) error {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return printString(w, harmlessJSON(out.String()))
}
