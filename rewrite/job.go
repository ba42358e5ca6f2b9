package rewrite

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/inspect"
	"chartmod/rewrite/internal/pods"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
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
	ignores    []*ignore
	// expected holds, once a try has been narrowed, the outcomes that were asked for when every fault was mended.
	expected map[change.Place]*outcome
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
}

// A try is one run of the patterns, from the chart as it was read.
type try struct {
	*job
	prover     *prove.Prover
	inspection *inspect.Inspection
	inspected  history      // the edits that were made before the inspection
	survey     *pods.Survey // of the templates as edited so far
	history    history
	muted      []*outcome // faults that nobody asked for
	fixed      []*outcome
	left       [][]*outcome     // by pattern, from its last round
	unwritten  []change.Finding // for the ignore comments that could not be written
	surveyed   bool             // some pattern has asked for the pods

	settings []kube.PodSetting // those that some pattern has asked for
}

func newJob(c *chart.Chart, patterns []*Pattern, options Options) *job {
	j := &job{
		chart:      c,
		patterns:   patterns,
		options:    options,
		refused:    map[identity]string{},
		locks:      map[string]string{},
		placeables: map[string]bool{},
	}
	locked := func(name string) bool { return j.lock(name) != "" }
	j.docs = document.Open(document.Source{Read: c.Read, Names: c.List("."), Locked: locked, Above: c.Above})
	return j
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

// tplFiles returns the files that templates hand to tpl, which patterns take for helpers.
// One that may be read in a second place is left alone, as no proof would look there.
func (j *job) tplFiles() map[string]string {
	texts, all := map[string]string{}, strings.Join(slices.Collect(maps.Values(j.original)), "\n")
	for _, name := range outline.TplFiles(all) {
		isReadOnce := strings.Count(all, path.Base(name)+`"`) == 1 && !strings.Contains(all, ".Files.Glob")
		if !isReadOnce || !outline.IsTplFile(name) || !slices.Contains(j.chart.Files(), name) {
			continue
		}
		data, _ := j.chart.Read(name)
		if file, err := tmpl.Parse(name, string(data)); err == nil && len(file.Defines) == 0 && len(file.Nodes) > 1 {
			texts[name] = file.Text
		}
	}
	return texts
}

// run tries until the last proof holds, each time without the edits that failed it.
func (j *job) run(result *change.Result) error {
	if err := j.load(result); err != nil {
		return err
	}
	maps.Copy(j.original, j.tplFiles())
	j.ignores = findIgnores(j.original)
	for count := 1; ; count++ {
		err := j.try(result)
		if errors.Is(err, errNarrowed) {
			err = j.try(result)
		}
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
	prover, err := j.newProver()
	if err != nil {
		return err
	}
	defer prover.Close()
	t := &try{job: j, prover: prover, history: history{}, left: make([][]*outcome, len(j.patterns))}
	t.survey = &pods.Survey{Chart: prover.Chart, Fields: j.options.podFields()}
	t.inspection = &inspect.Inspection{Chart: prover.Chart}
	prover.Faulty = t.inspection.Faulty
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
	t.left = append(t.left, t.unmended())
	if err := t.narrow(); err != nil {
		return err
	}
	if err := t.writeIgnores(); err != nil {
		return err
	}
	done := *result
	if len(t.history) > 0 {
		if err := t.finish(&done); err != nil {
			return err
		}
	}
	done.Findings, done.Pods = t.findings(), t.pods()
	t.coverage(&done)
	if err := t.checkRenders(&done); err != nil {
		return err
	}
	*result = done
	return nil
}
