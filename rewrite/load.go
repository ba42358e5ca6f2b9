package rewrite

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/document"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/internal/usage"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

func newJob(c *chart.Chart, patterns []*Pattern, options Options) *job {
	j := &job{
		chart:      c,
		patterns:   patterns,
		options:    options,
		refused:    map[identity]string{},
		locks:      map[string]string{},
		placeables: map[string]bool{},
	}
	j.usage = sync.OnceValues(func() (*usage.Usage, error) { return usage.Of(c.Parts()) })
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
func (j *job) tplFiles() map[string]string {
	texts, all := map[string]string{}, strings.Join(slices.Collect(maps.Values(j.original)), "\n")
	for _, name := range outline.TplFiles(all) {
		if !slices.Contains(j.chart.Files(), name) {
			continue
		}
		data, _ := j.chart.Read(name)
		if file, err := tmpl.Parse(name, string(data)); err == nil && len(file.Defines) == 0 && len(file.Nodes) > 1 {
			texts[name] = file.Text
		}
	}
	return texts
}

// newProver returns a prover of the chart as it was read, which must be closed.
func (j *job) newProver() (*prove.Prover, error) {
	config := j.options.states(j.docs.About)
	config.Parents, config.Texts = sync.OnceValue(j.parents), j.original
	c, err := states.New(j.chart, config)
	return &prove.Prover{Chart: c}, err
}
