package rewrite

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/prove"
)

// maxRounds bounds the rounds over the patterns, and maxTries the runs in which
// the last proof may single out edits before all are given up.
const (
	maxRounds = 8
	maxTries  = 6
)

// A job is the work on one chart.
type job struct {
	chart    *chart.Chart
	docs     *document.Docs
	patterns []*Pattern
	options  Options
	original map[string]string // the templates as they were read
	// refused holds the proposals that failed the last proof in an earlier try, with the reason.
	refused    map[identity]string
	refusedAll string
	locks      map[string]string
	placeables map[string]bool // by folder
}

// An identity is the same for a proposal in every round and every try.
type identity struct {
	pattern, file string
	offset        int // in the file as it was read
	message       string
}

// An outcome is a proposal with its verdict.
type outcome struct {
	identity
	prove.Verdict
	remedy string
	pods   []int
	edits  []change.Edit // against the files as they were read, where that is possible
	// templates are those whose render the witnesses were seen in.
	templates []string
}

// A try is one run of the patterns, from the chart as it was read.
type try struct {
	*job
	prover   *prove.Prover
	history  history
	ignores  []*ignore
	fixed    []*outcome
	left     [][]*outcome // by pattern, from its last round
	surveyed bool         // some pattern has asked for the pods
}

func newJob(c *chart.Chart, patterns []*Pattern, options Options) *job {
	j := &job{chart: c, patterns: patterns, options: options, refused: map[identity]string{}, locks: map[string]string{}, placeables: map[string]bool{}}
	locked := func(name string) bool { return j.lock(name) != "" }
	j.docs = document.Open(document.Source{Read: c.Read, Names: c.List("."), Locked: locked, Above: c.Above})
	return j
}

var generated = regexp.MustCompile(`(?im)^[ \t]*(#|\{\{-? ?/\*|generated from|do not change).*\b(auto-?generated|(file|code) (is|was) (automatically )?generated|code generated|generated from '|do not (edit|modify)( this file| by hand| manually| directly|[.!]|$)|in-place!)`)

// lock says why a file must not be edited, or returns "".
func (j *job) lock(name string) string {
	why, known := j.locks[name]
	if known {
		return why
	}
	switch text, isTemplate := j.original[name]; {
	case slices.Contains(j.options.Exclude, name):
		why = name + " is excluded from edits"
	case j.chart.Linked(name):
		why = name + " is reached through a symlink"
	case isTemplate && generated.MatchString(head(text)):
		why = name + " is marked as generated"
	case !isTemplate && (name == chart.ValuesFile || strings.HasPrefix(name, "templates/")) && j.chart.Hidden(name),
		!isTemplate && strings.HasPrefix(name, "templates/") && j.chart.Ignores(name):
		why = ".helmignore hides " + name
	}
	j.locks[name] = why
	return why
}

// head returns the first lines of a file, where a generator leaves its mark.
func head(text string) string {
	lines := strings.SplitAfterN(text[:min(len(text), 1000)], "\n", 6)
	return strings.Join(lines[:min(len(lines), 5)], "")
}

func (j *job) load(result *change.Result) error {
	// Helm's loader would expand the aliases of values.yaml without a limit.
	if err := j.docs.Check(); err != nil {
		return err
	}
	if err := j.chart.Load(j.options.folders()); err != nil {
		return err
	}
	result.Name, result.Version, j.original = j.chart.Name, j.chart.Version, j.chart.Templates()
	return nil
}

// run tries until the last proof holds, each time without the edits that failed it.
func (j *job) run(result *change.Result) error {
	if err := j.load(result); err != nil {
		return err
	}
	for count := 1; ; count++ {
		err := j.try(result)
		failed, ok := errors.AsType[*refusal](err)
		if !ok {
			return err
		}
		for _, o := range failed.culprits {
			j.refused[o.identity] = failed.reason
		}
		if count == maxTries || len(failed.culprits) == 0 {
			j.refusedAll = failed.reason
		}
	}
}

func (j *job) try(result *change.Result) error {
	prover, err := prove.New(j.chart, j.options.proving(j.docs.About))
	if err != nil {
		return err
	}
	defer prover.Close()
	t := &try{job: j, prover: prover, history: history{}, ignores: findIgnores(prover.Outline.Files), left: make([][]*outcome, len(j.patterns))}
	// Every pattern has its say after the last edit, the one that made it too.
	for step, quiet := 0, 0; quiet < len(j.patterns) && step < maxRounds*len(j.patterns); step++ {
		wrote, err := t.round(step % len(j.patterns))
		if err != nil {
			return err
		}
		if quiet++; wrote {
			quiet = 0
		}
	}
	done := *result
	if len(t.fixed) > 0 {
		if err := t.finish(&done); err != nil {
			return err
		}
	}
	done.Findings, done.Pods = t.findings(), t.pods()
	*result = done
	return nil
}

// round proves what one pattern proposes, and applies what holds.
func (t *try) round(index int) (wrote bool, err error) {
	pattern := t.patterns[index]
	var proposals []change.Proposal
	var outcomes []*outcome
	for _, proposal := range pattern.Find(&Pass{Outline: t.prover.Outline, try: t}) {
		offset, _ := t.history.origin(proposal.File, proposal.Offset)
		o := &outcome{identity: identity{pattern.Name, proposal.File, offset, proposal.Message}, remedy: proposal.Remedy, pods: proposal.Pods}
		// Two pods of one manifest may have the same complaint about it.
		repeated := len(proposal.Candidates) == 0 && slices.ContainsFunc(outcomes, func(other *outcome) bool { return other.identity == o.identity })
		if t.wanted(proposal) && !repeated {
			proposals, outcomes = append(proposals, t.prepare(proposal, o)), append(outcomes, o)
		}
	}
	t.left[index] = nil
	if len(proposals) == 0 {
		return false, nil
	}
	verdicts, edits := t.prover.Prove(proposals, t.options.MechanicalOnly)
	for i, o := range outcomes {
		switch o.Verdict = verdicts[i]; {
		case o.Sound, t.silence(o):
		case o.Accepted:
			t.fixed = append(t.fixed, t.locate(o))
		default:
			t.left[index] = append(t.left[index], t.locate(o))
		}
	}
	if len(edits) == 0 {
		return false, nil
	}
	texts := map[string]string{}
	for name, list := range edits {
		if texts[name], err = change.Apply(t.prover.Text(name), list); err != nil {
			return false, err
		}
		if t.prover.Text(name) == "" { // each helper brings the blank line that sets it apart
			texts[name] = strings.TrimLeft(texts[name], "\r\n")
		}
		t.history[name] = append(t.history[name], change.Sorted(list))
	}
	return true, t.prover.Edit(texts)
}

// wanted reports whether the user has asked about the file of a proposal.
func (t *try) wanted(proposal change.Proposal) bool {
	return !slices.Contains(t.options.Exclude, proposal.File) && (len(t.options.Files) == 0 || slices.Contains(t.options.Files, proposal.File))
}

// prepare gives a proposal's edits the line ends of their files, and withholds
// those that must not be made. Their witnesses still tell whether there is a fault.
func (t *try) prepare(proposal change.Proposal, o *outcome) change.Proposal {
	if proposal.Withheld = t.refused[o.identity]; proposal.Withheld == "" {
		proposal.Withheld = t.refusedAll
	}
	if t.ignoring(o) != nil {
		proposal.Withheld = "a comment silences it"
	}
	proposal.Candidates = slices.Clone(proposal.Candidates)
	for i, candidate := range proposal.Candidates {
		edits := slices.Clone(candidate.Edits)
		for k, edit := range edits {
			model := t.prover.Text(edit.File)
			if !strings.Contains(model, "\n") {
				model = t.prover.Text(proposal.File)
			}
			edits[k].Text = strings.ReplaceAll(strings.ReplaceAll(edit.Text, "\r\n", "\n"), "\n", change.Newline(model))
			if why := t.lock(edit.File); why != "" && proposal.Withheld == "" {
				proposal.Withheld, o.remedy = why, "Make the change where that file comes from."
			}
		}
		proposal.Candidates[i].Edits = edits
	}
	return proposal
}

// locate notes where an outcome's edits and witnesses are, while the outline is the one that they were made for.
func (t *try) locate(o *outcome) *outcome {
	for _, w := range o.Candidate.Witnesses {
		o.templates = append(o.templates, t.prover.Outline.Sites[w.Site].Doc.Template)
	}
	for _, edit := range o.Candidate.Edits {
		start, startKept := t.history.origin(edit.File, edit.Start)
		end, endKept := t.history.origin(edit.File, edit.End)
		if !startKept || !endKept || end-start != edit.End-edit.Start {
			o.edits = nil
			break
		}
		o.edits = append(o.edits, change.Edit{File: edit.File, Start: start, End: end, Text: edit.Text})
	}
	return o
}
