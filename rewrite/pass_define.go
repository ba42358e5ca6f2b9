package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// A Definition is a helper that an edit brings with it.
type Definition struct {
	Name    string // without the chart's prefix
	Comment string
	Body    string // whole lines, without the last line end
}

const helpersFile = "templates/_helpers.tpl"

// Define returns the quoted name under which a site can include a helper, and
// the edit that adds the helper unless the chart has it. Candidates that bring
// the same helper get the same edit, which is made once.
func (p *Pass) Define(site *outline.Site, d Definition) (string, []change.Edit) {
	prefix, file := p.neighbours(site)
	name := prefix + "." + d.Name
	for count := 2; p.Helper(name) != nil; count++ {
		h := p.Helper(name)
		body := h.File.Text[h.Node.Tag.End:h.Node.Close.Start]
		if h.Own && slices.Equal(strings.Fields(body), strings.Fields(d.Body)) {
			return strconv.Quote(name), nil
		}
		name = prefix + "." + d.Name + strconv.Itoa(count)
	}
	name = strconv.Quote(name)
	text := p.try.prover.Text(file)
	added := "{{/*\n" + d.Comment + "\n*/}}\n{{- define " + name + " -}}\n" + d.Body + "\n{{- end -}}"
	switch ending := strings.ReplaceAll(text[max(0, len(text)-4):], "\r", ""); {
	case strings.HasSuffix(ending, "\n\n"):
		added += "\n"
	case strings.Trim(text, change.BOM) == "", strings.HasSuffix(ending, "\n"):
		added = "\n" + added + "\n"
	default:
		added = "\n\n" + added
	}
	return name, []change.Edit{{File: file, Start: len(text), End: len(text), Text: added}}
}

var plainPrefix = regexp.MustCompile(`^[\w-]+$`)

// neighbours returns the prefix of the chart's own helpers that a site's template
// calls, and the file that holds them.
func (p *Pass) neighbours(site *outline.Site) (prefix, file string) {
	prefix, file = p.try.chart.Name, helpersFile
	votes := map[string]int{}
	for _, other := range site.Doc.Sites {
		if other.Print == nil || other.Print.Helper == nil || !other.Print.Helper.Own {
			continue
		}
		h := other.Print.Helper
		if first, _, dotted := strings.Cut(h.Name, "."); dotted && plainPrefix.MatchString(first) {
			if votes[first]++; votes[first] > votes[prefix] || first == prefix && votes[first] == 1 {
				prefix = first
				if outline.IsPartial(h.File.Name) && p.try.prover.Text(helpersFile) == "" {
					file = h.File.Name
				}
			}
		}
	}
	for count := 2; p.try.lock(file) != "" && count < 10; count++ {
		file = "templates/_helpers" + strconv.Itoa(count) + ".tpl"
	}
	return prefix, file
}

// ChartName returns the name of the chart, which its helpers and its main component are often called after.
func (p *Pass) ChartName() string { return p.try.chart.Name }
