package render

import (
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"

	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// A contents is what a file defines, and the strings in it that may name helpers.
type contents struct {
	definitions []tmpl.Definition
	quoted      []string
}

var scanned Memo[contents]

func scan(file *common.File) contents {
	text := string(file.Data)
	return scanned.Of(text, func() contents {
		definitions, quoted := tmpl.Definitions(text)
		return contents{definitions, quoted}
	})
}

// prune takes out of a chart's partials, and those of its subcharts, the helpers
// that no other file can reach by name. Parsing them is most of what a session costs.
func prune(c *helm.Chart, whole func(name string) bool, wanted []string) {
	var charts []*helm.Chart
	for queue := []*helm.Chart{c}; len(queue) > 0; queue = append(queue[1:], queue[0].Dependencies()...) {
		charts = append(charts, queue[0])
	}
	prunable := func(in *helm.Chart, file *common.File) bool {
		return outline.IsPartial(file.Name) && (in != c || !whole(file.Name))
	}
	calls, files := map[string][]string{}, map[*common.File]contents{}
	wanted = slices.Clone(wanted)
	for _, in := range charts {
		for _, file := range in.Templates {
			files[file] = scan(file)
			for _, d := range files[file].definitions {
				calls[d.Name] = append(calls[d.Name], d.Quoted...)
			}
			if !prunable(in, file) {
				wanted = append(wanted, files[file].quoted...)
			}
		}
	}
	reached := map[string]bool{}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		if name := wanted[0]; !reached[name] {
			reached[name], wanted = true, append(wanted, calls[name]...)
		}
	}
	for _, in := range charts {
		var kept []*common.File
		for _, file := range in.Templates {
			if prunable(in, file) {
				file = &common.File{Name: file.Name, Data: only(file.Data, files[file].definitions, reached)}
			}
			if len(file.Data) > 0 || in == c {
				kept = append(kept, file)
			}
		}
		in.Templates = kept
	}
}

// only returns the definitions that are reached, each on the line that it was on.
func only(data []byte, definitions []tmpl.Definition, reached map[string]bool) []byte {
	var out []byte
	at := 0
	for _, d := range definitions {
		if reached[d.Name] {
			out = append(out, strings.Repeat("\n", strings.Count(string(data[at:d.Start]), "\n"))...)
			out, at = append(out, data[d.Start:d.End]...), d.End
		}
	}
	return out
}
