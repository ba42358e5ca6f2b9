// Package render renders charts with Helm's engine: offline, the same every
// time, and nothing twice.
package render

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/footprint"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/memo"
)

// A Cluster is what a render knows of the cluster and the release.
type Cluster struct {
	KubeVersion string
	APIVersions []string // beside those that Helm assumes
	Live        bool     // APIVersions are all that it lists, as on a real cluster
	Upgrade     bool
	Release     string // "" is release-name
	Namespace   string // "" is default
}

// Version returns the version of Kubernetes.
func (c Cluster) Version() string { return c.kubeVersion().Version }

var kubeVersions memo.Memo[common.KubeVersion]

func (c Cluster) kubeVersion() common.KubeVersion {
	return kubeVersions.Of(c.KubeVersion, func() common.KubeVersion {
		if version, err := common.ParseKubeVersion(c.KubeVersion); err == nil {
			return *version
		}
		return common.DefaultCapabilities.KubeVersion
	})
}

// Name returns the name of the release.
func (c Cluster) Name() string { return cmp.Or(c.Release, "release-name") }

// Has reports whether the cluster serves an API version.
func (c Cluster) Has(api string) bool {
	return slices.Contains(c.APIVersions, api) || !c.Live && common.DefaultVersionSet.Has(api)
}

// Check refuses a version that Helm cannot parse.
func (c Cluster) Check() error {
	if c.KubeVersion == "" {
		return nil
	}
	_, err := common.ParseKubeVersion(c.KubeVersion)
	return err
}

func (c Cluster) capabilities() *common.Capabilities {
	capabilities := common.DefaultCapabilities.Copy()
	if c.Live {
		capabilities.APIVersions = c.APIVersions
	} else if len(c.APIVersions) > 0 {
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, c.APIVersions)
	}
	capabilities.KubeVersion = c.kubeVersion()
	return capabilities
}

func (c Cluster) release() common.ReleaseOptions {
	options := common.ReleaseOptions{
		Name: c.Name(), Namespace: cmp.Or(c.Namespace, "default"), Revision: 1, IsInstall: true,
	}
	if c.Upgrade {
		options.Revision, options.IsInstall, options.IsUpgrade = 2, false, true
	}
	return options
}

// An Engine renders one chart, in any version of its templates.
type Engine struct {
	chart   *chart.Chart
	beat    func(template string)
	lender  *helm.Chart // every dependency switched on, with only its helpers
	standIn string      // definitions of the helpers that absent dependencies would bring

	outputs     map[outputKey]*Output
	parser      *manifest.Parser
	results     *results
	includesAny map[string]bool // the templates that work out which file to include
	kept        int             // bytes in outputs
	sessions    []*session
	called      []string // helpers that the defaults name, or that renders have called though no template names them
	missed      int      // how many of them renders have called
	unpruned    bool
}

// New returns an engine, which must be closed. It calls beat before each render.
// Missing are the helpers that the chart calls and nothing defines.
func New(c *chart.Chart, missing []string, beat func(template string)) (*Engine, error) {
	e := &Engine{chart: c, beat: beat, lender: c.Helm(), outputs: map[outputKey]*Output{}, parser: &manifest.Parser{}}
	e.results, e.includesAny, e.called = &results{}, map[string]bool{}, namedIn(c.Defaults())
	for _, name := range missing {
		// A word, not nothing: where the helper would print keys, the render must break.
		e.standIn += "{{ define " + strconv.Quote(name) + " }}" + Placeholder + "{{ end }}"
	}
	switchOn(e.lender)
	if err := chartutil.ProcessDependencies(e.lender, nil); err != nil {
		return nil, &change.Fault{File: chart.ValuesFile, Cause: err.Error()}
	}
	return e, nil
}

func switchOn(c *helm.Chart) {
	for _, dependency := range c.Metadata.Dependencies {
		dependency.Condition, dependency.Tags = "", nil
	}
	for _, sub := range c.Dependencies() {
		sub.Templates = slices.DeleteFunc(slices.Clone(sub.Templates), func(f *common.File) bool {
			return !isShared(f.Name, string(f.Data))
		})
		switchOn(sub)
	}
}

// Values returns a user's values merged with the defaults of the chart and its subcharts.
func (e *Engine) Values(user map[string]any) (map[string]any, error) {
	return util.CoalesceValues(e.lender, user)
}

// A Release is a plain render of a whole chart, as `helm template` makes it.
type Release struct {
	Outputs map[string]*Output // by their name in the chart; NOTES.txt is among them
	// Output holds what is true of the whole: its error, and its calls of required, fail and lookup.
	Output
	Values map[string]any // as the templates got them
}

// Joined returns all that the release prints as one output.
func (r *Release) Joined() *Output {
	outputs := []*Output{&r.Output}
	for _, name := range slices.Sorted(maps.Keys(r.Outputs)) {
		outputs = append(outputs, r.Outputs[name])
	}
	return Join(outputs...)
}

// Whole renders a chart, which may be another version of the engine's or one that depends on it.
func (e *Engine) Whole(of *chart.Chart, user map[string]any, cluster Cluster) *Release {
	e.beat("")
	release, c := &Release{Outputs: map[string]*Output{}, Output: Output{parsed: true}}, of.Helm()
	c.Templates = append(slices.Clip(c.Templates), chart.File(standInFile, e.standIn))
	if release.Err = chartutil.ProcessDependencies(c, user); release.Err != nil {
		return release
	}
	// Helm's own schema check would fetch remote references.
	top, err := util.ToRenderValuesWithSchemaValidation(c, user, cluster.release(), cluster.capabilities(), true)
	if release.Err = err; err != nil {
		return release
	}
	values, _ := top["Values"].(common.Values)
	if of.HasSchema() { // templates may change their values
		release.Values = Copy(map[string]any(values))
	}
	r := &recorder{output: &release.Output}
	printed, err := engine.Engine{CustomTemplateFuncs: r.stubs()}.RenderWithContext(context.Background(), c, top)
	if err != nil {
		release.Err = tidy(err)
	}
	for name, text := range printed {
		name = strings.TrimPrefix(name, c.Name()+"/")
		release.Outputs[name] = &Output{Template: name, Text: text, parser: e.parser}
	}
	return release
}

// Close ends the engine's sessions.
func (e *Engine) Close() {
	for _, s := range e.sessions {
		s.stop()
	}
	e.sessions = nil
}

// A Failure is a template that stopped with an error.
type Failure struct { //nolint:errname // Output.Failure has the same word
	Trail []change.Fault // where, from the outermost call inwards; without causes
	Cause string
	// Helm's engine gives its errors only as text, so what they are about is read from that, once and here.
	NilPointer  bool   // a field was asked of a value that is not there
	LostContext bool   // .Values was asked of what is not the top context
	Miswritten  bool   // a call has arguments that no value can make right
	Undefined   string // the helper that nothing defines
}

func (f *Failure) Error() string {
	if len(f.Trail) == 0 {
		return f.Cause
	}
	last := f.Trail[len(f.Trail)-1]
	return fmt.Sprintf("%s:%d: %s", last.File, last.Line, f.Cause)
}

// miswritten are the errors that come from how a call is written. No file of values gives an int64, as `mul` does.
var miswritten = []string{"wrong number of args for", "can't give argument to non-function", "expected int; got int64"}

// ownNames gives what a session has renamed its own name again.
var ownNames = strings.NewReplacer(footprint.TplFunc, "tpl", tplHelperName, "tpl", bodySuffix, "")

// tidy takes the places and the cause from an error of the engine.
func tidy(err error) error {
	message := ownNames.Replace(strings.TrimSpace(err.Error()))
	failure := &Failure{Cause: strings.TrimSpace(message[strings.LastIndexByte(message, '\n')+1:])}
	for _, m := range place.FindAllStringSubmatchIndex(message, -1) {
		if file := message[m[2]:m[3]]; file != driverFile {
			line, _ := strconv.Atoi(message[m[4]:m[5]])
			failure.Trail = append(failure.Trail, change.Fault{File: file, Line: line})
		}
	}
	says := func(words string) bool { return strings.Contains(message, words) }
	failure.LostContext, failure.NilPointer = says("can't evaluate field Values in"), says("nil pointer evaluating")
	failure.Miswritten = slices.ContainsFunc(miswritten, says)
	if m := undefined.FindStringSubmatch(message); m != nil {
		failure.Undefined = m[1]
	}
	if i := strings.LastIndex(failure.Cause, ">: "); i >= 0 {
		failure.Cause = failure.Cause[i+3:]
	} else if _, cause, ok := strings.Cut(failure.Cause, "): "); ok && strings.HasPrefix(message, "parse error") {
		failure.Cause = cause
	}
	return failure
}
