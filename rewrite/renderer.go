package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/inspect"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/tmpl"
)

// A renderer makes the renders that only the report needs, of the chart as a try leaves it,
// and leads from a failure back to its line. It must be closed.
type renderer struct {
	*try
	*render.Engine

	cluster render.Cluster
	texts   map[string]string // the templates as edited
	source  *render.Source
}

func (t *try) newRenderer() (*renderer, error) {
	config := t.options.states(nil)
	r := &renderer{try: t, cluster: config.Cluster, texts: maps.Clone(t.original)}
	for name := range t.history {
		r.texts[name] = t.prover.Text(name)
	}
	var missing []string
	if t.chart.Partial() {
		missing = t.prover.Outline.Missing
	}
	var err error
	r.source = render.NewSource(r.texts)
	r.Engine, err = render.New(t.chart, missing, config.Beat)
	return r, err
}

// merged returns the input for a user's values.
func (r *renderer) merged(user map[string]any) render.Input {
	values, _ := r.Values(user) // Where Helm cannot merge them, the whole chart fails and says why.
	return render.Input{Cluster: r.cluster, Values: values, Key: states.YAML(user)}
}

// blame returns a template's failure with its line in the edited text.
func (r *renderer) blame(template string, in render.Input, err error) change.Fault {
	fault := change.Fault{File: template, Cause: fmt.Sprint(err)}
	failure, stopped := errors.AsType[*render.Failure](err)
	if !stopped {
		fault.Line = r.brokenLine(template, in, err)
	} else if len(failure.Trail) > 0 && failure.Trail[0].File == template {
		fault.Line = failure.Trail[0].Line
		if !slices.ContainsFunc(failure.Trail, func(step change.Fault) bool { return step.File != template }) {
			fault.Cause = failure.Cause
		}
	}
	return fault
}

// verb is a part of a format that printf replaces.
var verb = regexp.MustCompile(`%[-+# 0-9.]*[a-zA-Z]`)

// blameDemand returns the line that spells out most of the message of a `required` or `fail`, be it as a format.
func (r *renderer) blameDemand(message string) change.Fault {
	fault, most := change.Fault{File: chart.MetadataFile, Cause: message}, len(message)/4
	for _, name := range r.source.Names() {
		_, quoted := tmpl.Definitions(r.texts[name])
		for _, literal := range quoted {
			text, _ := strconv.Unquote(`"` + literal + `"`) // A raw string may not be one.
			parts := verb.Split(cmp.Or(text, literal), -1)
			isAbsent := func(part string) bool { return !strings.Contains(message, part) }
			if length := len(strings.Join(parts, "")); length > most && !slices.ContainsFunc(parts, isAbsent) {
				most, fault.File = length, name
				fault.Line, _, _ = position(r.texts[name], max(strings.Index(r.texts[name], `"`+literal+`"`), 0))
			}
		}
	}
	return fault
}

// brokenLine returns the line of a template that prints the first line that is no YAML.
func (r *renderer) brokenLine(template string, in render.Input, err error) int {
	inspection := &inspect.Inspection{Chart: r.prover.Chart}
	place, _ := inspection.BlameFailure(template, states.State{Input: in}, err)
	for _, site := range r.prover.Outline.SitesAt(place) {
		for ; site != nil && site.Doc.Template == template && place.File != template; site = site.Caller {
			place = site.Place()
		}
	}
	if place.File != template || r.texts[template] == "" {
		return 0
	}
	line, _, _ := position(r.texts[template], place.Offset)
	return line
}
