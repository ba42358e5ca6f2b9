// Package suite turns the witnesses of proved edits into a helm-unittest suite,
// so that the chart's own tests keep what chartmod mended. It writes nothing.
package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// A suite tests one template. helm-unittest renders all of a suite's templates
// for each test, and one test's values need not suit another's template.
type suite struct {
	Name      string   `yaml:"suite"`
	Templates []string `yaml:"templates"`
	Release   release  `yaml:"release"`
	Tests     []test   `yaml:"tests"`
}

// A Writer makes suites for the charts of one repository. It may be used by
// several goroutines at once.
type Writer struct{ house func() style }

// NewWriter takes the folders of the repository's charts. A chart without suites
// follows theirs, as that is where the repository's CI looks.
func NewWriter(dirs []string) Writer {
	return Writer{sync.OnceValue(func() style {
		var suites []sample
		for _, dir := range dirs {
			chart, _ := readChart(dir) // That chart's own run reports the error.
			suites = append(suites, chart.suites...)
		}
		return styleOf(suites, "\n")
	})}
}

// Add returns result with one more new file, which tests each fixed finding's
// evidence. It never takes the name of a file that exists. Evidence that cannot
// be a test gives a warning; the error is an I/O failure.
func (w Writer) Add(result change.Result) (change.Result, error) {
	findings := slices.DeleteFunc(slices.Clone(result.Findings), func(f change.Finding) bool {
		return !f.Fixed || len(f.Evidence) == 0
	})
	if len(findings) == 0 {
		return result, nil
	}
	chart, err := readChart(result.Dir)
	if err != nil {
		return result, err
	}
	chart.version, chart.style = result.Version, styleOf(chart.suites, chart.newline)
	if len(chart.suites) == 0 {
		chart.style = w.house()
		chart.style.newline = chart.newline
	}
	warn := func(file, message string) {
		warning := change.Warning{Kind: change.NoTest, File: file, Message: message}
		if !slices.Contains(result.Warnings, warning) {
			result.Warnings = append(slices.Clip(result.Warnings), warning)
		}
	}

	suites, patterns := suitesOf(findings, chart, warn)
	if len(suites) == 0 {
		return result, nil
	}

	topic := "values"
	if patterns = slices.Compact(patterns); len(patterns) == 1 {
		topic = patterns[0]
	}
	name, err := chart.freeName(topic)
	var text []byte
	if err == nil {
		text, err = encode(suites, chart.style)
	}
	if err != nil {
		warn("", fmt.Sprintf("No tests were written: %v.", err))
		return result, nil
	}
	result.Files = append(slices.Clone(result.Files), change.File{Name: name, After: text, New: true})
	slices.SortFunc(result.Files, func(a, b change.File) int { return cmp.Compare(a.Name, b.Name) })
	return result, nil
}

// suitesOf returns a suite for each template that the findings' evidence is in, and the pattern of each test.
func suitesOf(findings []change.Finding, chart chart, warn func(file, message string)) ([]*suite, []string) {
	var suites []*suite
	var patterns []string
	for _, finding := range findings {
		for _, evidence := range finding.Evidence {
			test, err := newTest(evidence, chart)
			if err != nil {
				warn(finding.File, fmt.Sprintf("No test was written for %s of the %s in %s: %v.",
					jsonPath(evidence.Path), evidence.Kind, evidence.Template, err))
				continue
			}
			template := shortName(evidence.Template)
			i := slices.IndexFunc(suites, func(s *suite) bool { return s.Name == template })
			if i < 0 {
				i, suites = len(suites), append(suites, &suite{
					Name: template, Templates: []string{template}, Release: release{Name: releaseName, Namespace: namespace},
				})
			}
			suites[i].add(test, evidence.Needs)
			patterns = append(patterns, finding.Pattern)
		}
	}
	return suites, patterns
}

func (s *suite) add(next test, needs []string) {
	for _, need := range needs {
		if need = shortName(need); !slices.Contains(s.Templates, need) {
			s.Templates = append(s.Templates, need)
		}
	}
	title := next.It
	for n := 2; ; n++ {
		i := slices.IndexFunc(s.Tests, func(t test) bool { return t.It == next.It })
		if i < 0 {
			s.Tests = append(s.Tests, next)
			return
		}
		if s.Tests[i].equal(next) {
			return
		}
		next.It = fmt.Sprintf("%s (%d)", title, n)
	}
}

// shortName drops "templates/" wherever helm-unittest puts it back.
func shortName(template string) string {
	short := strings.TrimPrefix(template, "templates/")
	for _, folder := range []string{"templates", "charts", "crds"} {
		if strings.HasPrefix(short, folder) {
			return template
		}
	}
	return short
}

func encode(suites []*suite, style style) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(style.indent)
	var errs []error
	for n, suite := range suites {
		if asserts := suite.Tests[len(suite.Tests)-1].Asserts; n < len(suites)-1 {
			asserts[len(asserts)-1].keepLineEnd()
		}
		if len(suite.Templates) > 1 {
			for i := range suite.Tests {
				suite.Tests[i].Template = suite.Templates[0]
			}
		}
		errs = append(errs, encoder.Encode(suite))
	}
	errs = append(errs, encoder.Close())
	text := out.String()
	if style.flushLists {
		text = withFlushLists(text)
	}
	return []byte(strings.ReplaceAll(text, "\n", style.newline)), errors.Join(errs...)
}
