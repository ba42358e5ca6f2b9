package render

import (
	"errors"
	"iter"
	"maps"
	"reflect"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
)

// Helm's engine parses every template on each call. So a session stays inside
// one call: its driver, which Helm runs first as it is the deepest file,
// includes whichever template is asked for next, with the values of that render.
const (
	deepFolder  = "templates/~/~/~/~/~/~/~/~/~/~/~/~/~/~/~/~/~/~/~/~/"
	driverFile  = deepFolder + "driver"
	standInFile = deepFolder + "_stand-ins"
)

// driverOf returns the text of the driver. An error ends its inner loop, which the outer one then starts again.
func driverOf(source *Source) string {
	leaders := ""
	if len(source.leaders) > 0 {
		leaders = `{{ $top := . }}{{ range chartmodLeaders }}{{ $_ := include . $top }}{{ end }}`
	}
	return `{{ range chartmodBreak }}{{ break }}{{ end }}{{ range chartmodRestarts }}{{ range chartmodRenders $ }}` +
		leaders + `{{ include .Template.Name . | chartmodDone }}{{ end }}{{ end }}{{ chartmodStop }}`
}

// A driver is the state of the functions that a session's driver calls.
type driver struct {
	*session
	chartName string
	pause     func(struct{}) bool // waits for the next render, and reports whether there is one
	isStopped bool
	// leave is what the break action panics with. text/template leaves a loop by a panic on an error too,
	// and only this one lets it go on after the loop.
	leave any

	top     map[string]any // the top context of the last render, whose changes the journal has undone
	setting string         // all that it depends on beside the values and the template
}

func (d *driver) addFuncs(funcs template.FuncMap) {
	funcs["chartmodBreak"] = func() iter.Seq[int] { return d.learnBreak }
	funcs["chartmodRestarts"] = func() iter.Seq[int] { return d.restarts }
	funcs["chartmodRenders"] = d.renders
	funcs["chartmodLeaders"] = func() []string { return d.source.leadersOf(d.chartName, d.name) }
	funcs["chartmodDone"] = func(text string) string {
		d.output.Text = strings.ReplaceAll(text, noValue, "")
		return ""
	}
	funcs["chartmodStop"] = func() (string, error) { return "", errors.ErrUnsupported }
	funcs[fileFunc] = func(name string) string {
		d.output.files = append(d.output.files, name)
		return ""
	}
}

func (d *driver) learnBreak(run func(int) bool) {
	defer func() {
		d.leave = recover()
		panic(d.leave)
	}()
	run(0)
}

func (d *driver) restarts(run func(int) bool) {
	for run(0) && !d.isStopped && d.waits() {
	}
}

// waits hands a render's output over, and reports whether another render is asked for.
func (d *driver) waits() bool {
	d.isStopped = !d.pause(struct{}{})
	return !d.isStopped
}

// renders yields the top context of each render that is asked for, until one fails.
func (d *driver) renders(helms map[string]any) iter.Seq[map[string]any] {
	return func(run func(map[string]any) bool) {
		defer func() {
			cause := recover()
			if failed, ok := cause.(template.ExecError); ok {
				d.output.Err, cause = tidy(failed), d.leave
			}
			if cause != nil {
				panic(cause)
			}
		}()
		for run(d.context(helms)) && d.waits() {
		}
	}
}

// context returns the top context that Helm would give the template, from the one that it has given the driver.
func (d *driver) context(helms map[string]any) map[string]any {
	in := d.input
	setting := Input{Cluster: in.Cluster, ChartVersion: in.ChartVersion}.ID() + d.name
	if d.top == nil || setting != d.setting {
		d.top, d.setting = d.newContext(helms), setting
	}
	giveValues(d.top, in.Values)
	return d.top
}

func (d *driver) newContext(helms map[string]any) map[string]any {
	options := d.input.release()
	release := map[string]any{
		"Name": options.Name, "Namespace": options.Namespace, "Revision": options.Revision,
		"IsInstall": options.IsInstall, "IsUpgrade": options.IsUpgrade, "Service": "Helm",
	}
	capabilities := d.input.capabilities()
	d.ownFiles = reflect.ValueOf(helms["Files"]).UnsafePointer()
	var fill func(context map[string]any) map[string]any
	fill = func(context map[string]any) map[string]any {
		context = maps.Clone(context)
		context["Release"], context["Capabilities"] = release, capabilities
		subcharts := maps.Clone(context["Subcharts"].(map[string]any))
		for name, sub := range subcharts {
			subcharts[name] = fill(sub.(map[string]any))
		}
		context["Subcharts"] = subcharts
		return context
	}
	context := fill(helms)
	context["Template"] = common.Values{"Name": d.chartName + "/" + d.name, "BasePath": d.chartName + "/templates"}
	if d.input.ChartVersion != "" {
		metadata := maps.Clone(context["Chart"].(map[string]any))
		metadata["Version"], context["Chart"] = d.input.ChartVersion, metadata
	}
	return context
}

func giveValues(context, values map[string]any) {
	context["Values"] = common.Values(values)
	for name, sub := range context["Subcharts"].(map[string]any) {
		section, _ := values[name].(map[string]any)
		giveValues(sub.(map[string]any), section)
	}
}
