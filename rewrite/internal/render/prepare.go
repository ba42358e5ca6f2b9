package render

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"

	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/memo"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// fileFunc is called at the start of each template, with its name.
const fileFunc = "chartmodFile"

// A contents is a file's text, what it defines, and the strings in it that may name helpers.
type contents struct {
	text        string
	definitions []tmpl.Definition
	quoted      []string
	hasBlock    bool
}

var (
	scanned memo.Memo[*contents]
	block   = regexp.MustCompile(`\{\{-?\s*block\s`)
)

func scan(file *common.File) *contents {
	text := string(file.Data)
	return scanned.Of(text, func() *contents {
		definitions, quoted := tmpl.Definitions(text)
		return &contents{text, definitions, quoted, strings.Contains(text, "block") && block.MatchString(text)}
	})
}

// namedIn returns the strings that may name helpers in values that are templates.
func namedIn(values map[string]any) (names []string) {
	for _, text := range manifest.Strings(values) {
		_, quoted := tmpl.Definitions(text)
		names = append(names, quoted...)
	}
	return names
}

// A preparation says which parts of a chart a session needs.
type preparation struct {
	asked      []string               // the files that will be rendered
	isIncluded func(name string) bool // by its file name
	called     []string               // helpers that no template names
	keepsAll   bool
}

// A part is a file of the chart or of a subchart.
type part struct {
	*contents
	name       string
	of         *helm.Chart
	isPrunable bool
	asHelper   *helper // where the file is included by its name
}

// prepare rewrites a chart's files for a session, and returns the helpers that need a wrapper. It takes out of
// the partials the helpers that no other file can reach by name, as parsing them is most of what a session costs.
func prepare(c *helm.Chart, p preparation) []*helper {
	var parts []*part
	for queue := []*helm.Chart{c}; len(queue) > 0; queue = append(queue[1:], queue[0].Dependencies()...) {
		for _, file := range queue[0].Templates {
			isRun := queue[0] == c && (slices.Contains(p.asked, file.Name) || p.isIncluded(file.Name))
			isPrunable := !p.keepsAll && outline.IsPartial(file.Name) && !isRun
			parts = append(parts, &part{contents: scan(file), name: file.Name, of: queue[0], isPrunable: isPrunable})
		}
		queue[0].Templates = nil
	}
	helpers := helpersOf(parts, p.called)
	for _, file := range parts {
		// The tag that ends its text as a helper must not join a brace.
		if file.of == c && p.isIncluded(file.name) && len(file.definitions) == 0 && !strings.HasSuffix(file.text, "{") {
			name := c.Name() + "/" + file.name
			whole := bodyOf(name, "{{ define "+strconv.Quote(name)+" }}"+file.text+"{{ end }}")
			file.asHelper = &helper{name: name, wrapper: name + "~wrapper", bodies: []*body{whole}}
			helpers[name] = file.asHelper
		}
	}
	// A block defines a helper in the middle of another, where it is not looked for.
	hasBlock := slices.ContainsFunc(parts, func(file *part) bool { return file.hasBlock })
	var wrapped []*helper
	for _, name := range slices.Sorted(maps.Keys(helpers)) {
		if !hasBlock && helpers.footprintOf(name) != nil && helpers[name].isWrapped() {
			wrapped = append(wrapped, helpers[name])
		}
	}
	for _, file := range parts {
		text := file.rewritten(helpers)
		if file.of == c && !outline.IsPartial(file.name) {
			text = "{{ " + fileFunc + " " + strconv.Quote(file.name) + " }}" + text
		}
		if text != "" || file.of == c {
			file.of.Templates = append(file.of.Templates, chart.File(file.name, text))
		}
	}
	return wrapped
}

// helpersOf returns the helpers that are wanted, and those that the files can reach by name or must keep.
func helpersOf(parts []*part, wanted []string) library {
	calls := map[string][]string{}
	wanted = slices.Clone(wanted)
	for _, file := range parts {
		for _, d := range file.definitions {
			calls[d.Name] = append(calls[d.Name], d.Quoted...)
			if !file.isPrunable {
				wanted = append(wanted, d.Name)
			}
		}
		if !file.isPrunable {
			wanted = append(wanted, file.quoted...)
		}
	}
	helpers := library{}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		name := wanted[0]
		if quoted, isDefined := calls[name]; isDefined && helpers[name] == nil {
			helpers[name], wanted = &helper{name: name, wrapper: name}, append(wanted, quoted...)
		}
	}
	for _, file := range parts {
		for _, d := range file.definitions {
			if h := helpers[d.Name]; h != nil {
				h.bodies = append(h.bodies, bodyOf(d.Name, file.text[d.Start:d.End]))
			}
		}
	}
	return helpers
}

// rewritten returns the text that a session gets for the file. What it keeps is on the line that it was on.
func (file *part) rewritten(helpers library) string {
	if h := file.asHelper; h != nil && h.isWrapped() {
		return h.bodies[0].renamed + "{{ template " + strconv.Quote(h.wrapper) + " . }}"
	}
	var out strings.Builder
	done := 0
	for _, d := range file.definitions {
		h := helpers[d.Name]
		if h == nil {
			continue
		}
		if between := file.text[done:d.Start]; file.isPrunable {
			out.WriteString(strings.Repeat("\n", strings.Count(between, "\n")))
		} else {
			out.WriteString(withTplHelper(between))
		}
		if b := bodyOf(d.Name, file.text[d.Start:d.End]); h.isWrapped() {
			out.WriteString(b.renamed)
		} else {
			out.WriteString(b.text)
		}
		done = d.End
	}
	if !file.isPrunable {
		out.WriteString(withTplHelper(file.text[done:]))
	}
	return out.String()
}
