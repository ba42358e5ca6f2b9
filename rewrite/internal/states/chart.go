package states

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/memo"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A Config is what the states of a chart depend on beside the chart.
type Config struct {
	Cluster render.Cluster
	Values  []Set                 // the user's
	Parents func() []*chart.Chart // those in the same tree; may be nil
	About   func(change.Path) change.About
	Beat    func(template string)
	// Texts, unless nil, are the chart's templates together with the files that go to tpl.
	Texts map[string]string
}

// A Chart is a chart that can be rendered in any state. It holds the templates as edited so far.
// The values stay the old ones, as they do under `helm upgrade --reuse-values`.
type Chart struct {
	*Solver
	Config
	Loaded           *chart.Chart
	Engine           *render.Engine
	Original, Source *render.Source
	FirstOutline     *outline.Outline // of the original templates; its sites' IDs do not outlast an edit
	Library          []*tmpl.File     // the templates of subcharts that define helpers

	trees      map[string]*tmpl.File
	lastParsed map[string]*tmpl.File
	missing    []string
	sets       []*Set
	onTarget   State                     // once it has been asked for
	rendered   map[string]*render.Output // by the last proof, with the defaults

	readByLibrary map[string]bool // once it has been asked for
}

// New returns a chart, which must be closed. A broken chart gives a *change.Fault.
func New(loaded *chart.Chart, config Config) (*Chart, error) {
	c := &Chart{Solver: &Solver{Docs: config.About}, Config: config, Loaded: loaded, trees: map[string]*tmpl.File{}}
	c.lastParsed = map[string]*tmpl.File{}
	names, texts := loaded.SubchartTemplates()
	for i, name := range names {
		file, err := parseShared(name, texts[i])
		if err != nil {
			return nil, err
		}
		c.Library = append(c.Library, file)
	}
	if c.Texts == nil {
		c.Texts = loaded.Templates()
	}
	if loaded.Library { // Helm takes only its partials.
		c.Texts = maps.Clone(c.Texts)
		maps.DeleteFunc(c.Texts, func(name, _ string) bool { return !outline.IsPartial(name) })
	}
	err := c.Edit(c.Texts)
	if err != nil {
		return nil, err
	}
	c.Original, c.FirstOutline = c.Source, c.Outline
	if loaded.Partial() {
		c.missing = slices.DeleteFunc(slices.Clone(c.Outline.Missing), c.isSlip)
	}
	if c.Engine, err = render.New(loaded, c.Missing(), config.Beat); err != nil {
		return nil, err
	}
	values, err := c.Engine.Values(nil)
	if err != nil {
		return nil, &change.Fault{File: chart.ValuesFile, Cause: err.Error()}
	}
	c.Defaults.Input = render.Input{Cluster: config.Cluster, Values: values}
	c.Schema = sync.OnceValue(func() *schema.Validator {
		validator, _ := schema.Compile(loaded.Schema()) // A broken schema has ended the run before.
		return validator
	})
	return c, nil
}

// Missing returns the helpers that an absent dependency may bring.
func (c *Chart) Missing() []string { return c.missing }

// isSlip reports whether the name of a helper that nothing defines is a slip for one that is there: two letters have
// changed places, or it is one letter from a long name of the chart's own.
func (c *Chart) isSlip(name string) bool {
	const long = 16
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	return slices.ContainsFunc(c.Outline.HelperNames(), func(other string) bool {
		slips := levenshtein.ComputeDistance(name, other)
		return slips == 2 && slices.Equal(letters(name), letters(other)) ||
			slips == 1 && len(name) >= long && c.Outline.Helper(other).Own
	})
}

// Close frees the engine.
func (c *Chart) Close() { c.Engine.Close() }

// Edit gives some templates other texts, and outlines the chart again.
func (c *Chart) Edit(texts map[string]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if c.trees[name], err = c.Parse(name, texts[name]); err != nil {
			return err
		}
	}
	if c.Source == nil {
		c.Source = render.NewSource(texts)
	} else {
		c.Source = c.Source.With(texts)
	}
	var o *outline.Outline
	if files := c.files(nil, c.Source.Names()); c.Outline == nil {
		o, err = outline.New(files, c.Library)
	} else {
		o, err = c.Outline.Edited(files)
	}
	c.Solver = c.For(o)
	return err
}

// Parse returns the tree of a version of a template. It keeps the last of each, as that is often asked for again.
func (c *Chart) Parse(name, text string) (*tmpl.File, error) {
	if last := c.lastParsed[name]; last != nil && last.Text == text {
		return last, nil
	}
	file, err := tmpl.Parse(name, text)
	c.lastParsed[name] = file
	return file, err
}

// OutlineOf outlines some templates and all helpers, with edited files in the place of the chart's.
func (c *Chart) OutlineOf(edited map[string]*tmpl.File, templates []string) (*outline.Outline, error) {
	return outline.New(c.files(edited, templates), c.Library)
}

func (c *Chart) files(edited map[string]*tmpl.File, templates []string) []*tmpl.File {
	names := slices.Concat(templates, c.Source.Shared(), slices.Collect(maps.Keys(edited)))
	var files []*tmpl.File
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		file := edited[name]
		if file == nil {
			file = c.trees[name]
		}
		files = append(files, file)
	}
	return files
}

// Tree returns a template as edited so far, or nil.
func (c *Chart) Tree(name string) *tmpl.File { return c.trees[name] }

// Text returns the text of a template as edited so far.
func (c *Chart) Text(name string) string { return c.Source.Text(name) }

// Templates returns the names of the templates that Helm renders, and has the engine parse them in one go.
func (c *Chart) Templates() []string {
	names := slices.DeleteFunc(c.Source.Names(), outline.IsPartial)
	c.Source.Expect(names...)
	return names
}

// WasRead reports whether the chart, as it was read, reads a value.
func (c *Chart) WasRead(path change.Path) bool { return len(c.FirstOutline.ReadsOf(path)) > 0 }

// Known reports whether the chart, as it was read, declares or reads a value. Users may have set such a value.
func (c *Chart) Known(path change.Path) bool {
	if c.About(path).Mentioned() || c.WasRead(path) || c.isSubchartGlobal(path) {
		return true
	}
	if c.readByLibrary == nil {
		c.readByLibrary = map[string]bool{}
		for _, step := range c.FirstOutline.Steps {
			for _, read := range libraryReads(c.FirstOutline, step) {
				c.readByLibrary[read.Path.String()] = true
			}
		}
	}
	return c.readByLibrary[path.String()]
}

// isSubchartGlobal reports whether a key under global is one that a subchart declares, or that its manifests mention.
func (c *Chart) isSubchartGlobal(path change.Path) bool {
	if len(path) < 2 || path[0] != "global" {
		return false
	}
	return slices.ContainsFunc(c.Loaded.Parts()[1:], func(part chart.Part) bool {
		hasManifests, mentions := false, false
		for name, text := range part.Templates {
			hasManifests = hasManifests || !outline.IsPartial(name)
			mentions = mentions || strings.Contains(strings.ReplaceAll(text, ")", ""), path.String())
		}
		_, declares := path.In(part.Defaults)
		return declares || hasManifests && mentions
	})
}

// A Run renders one template of one source.
type Run func(State) *render.Output

// In returns the run of a template, in which some marks are muted.
func (c *Chart) In(source *render.Source, template string, muted ...string) Run {
	return func(state State) *render.Output {
		state.Muted = muted
		return c.Engine.Template(source, template, state.Input)
	}
}

// Unreached says why Find has failed, from the output that it returned.
func (c *Chart) Unreached(out *render.Output) string {
	switch {
	case out == nil || out.Failure() == nil:
		return "no values were found that make these lines run"
	case len(c.Outline.Missing) > 0 && out.Err == nil:
		helper := c.Outline.Missing[0]
		return "the template is no YAML without the helper " + helper + ", which nothing defines: " + out.Failure().Error()
	default:
		return "the template does not render with the values that make these lines run: " + out.Failure().Error()
	}
}

// maxShared bounds the bytes of the trees that are kept from chart to chart.
const maxShared = 2 << 20

// shared holds the trees of subcharts' templates, as a repository's charts mostly have the same library.
var shared = memo.Memo[parsed]{Limit: maxShared}

type parsed struct {
	file *tmpl.File
	err  error
}

func parseShared(name, text string) (*tmpl.File, error) {
	result := shared.Of(name+"\x00"+text, func() (p parsed) {
		p.file, p.err = tmpl.Parse(name, text)
		return p
	})
	return result.file, result.err
}
