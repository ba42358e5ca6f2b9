package suite

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// A style is how a chart names and lays out its suites.
type style struct {
	folder     string
	suffix     string // "_test.yaml"
	separator  string // between the words of a name; "" for camelCase
	indent     int
	flushLists bool // a list's dashes stand in its key's column
	newline    string
}

// A sample is the start of a suite that the chart has.
type sample struct{ name, text string }

var (
	testsKey   = regexp.MustCompile(`(?m)^\x{feff}?tests:.*\n(?:\s*#.*\n|\s*\n)*( *)- `)
	assertsKey = regexp.MustCompile(`(?m)^[ -]+asserts:`)
	nameSuffix = regexp.MustCompile(`(?:[._-](?:tests?|spec|suite))?\.ya?ml$`)
	camelCase  = regexp.MustCompile(`[a-z][A-Z]`)
)

func isSuite(text string) bool { return testsKey.MatchString(text) && assertsKey.MatchString(text) }

// styleOf follows most of the suites, and helm-unittest's docs where there are none.
func styleOf(suites []sample, newline string) style {
	listIndent := commonest(suites, "  ", func(s sample) (string, bool) {
		return testsKey.FindStringSubmatch(s.text)[1], true
	})
	// A new suite goes into the shallowest folder, as those below it each belong to one component.
	folder := "tests"
	if len(suites) > 0 {
		folder = path.Dir(slices.MinFunc(suites, func(a, b sample) int {
			return cmp.Compare(strings.Count(a.name, "/"), strings.Count(b.name, "/"))
		}).name)
	}
	return style{
		folder: folder,
		suffix: commonest(suites, "_test.yaml", func(s sample) (string, bool) { return nameSuffix.FindString(s.name), true }),
		separator: commonest(suites, "_", func(s sample) (string, bool) {
			stem := nameSuffix.ReplaceAllString(path.Base(s.name), "")
			if i := strings.IndexAny(stem, "_-"); i >= 0 {
				return stem[i : i+1], true
			}
			return "", camelCase.MatchString(stem)
		}),
		indent:     cmp.Or(len(listIndent), 2),
		flushLists: listIndent == "",
		newline:    commonest(suites, newline, func(s sample) (string, bool) { return change.Newline(s.text), true }),
	}
}

// commonest returns the trait that most suites have, of those that show one.
func commonest(suites []sample, fallback string, trait func(sample) (string, bool)) string {
	counts := map[string]int{}
	best := fallback
	for _, suite := range suites {
		if value, shown := trait(suite); shown {
			if counts[value]++; counts[value] > counts[best] {
				best = value
			}
		}
	}
	return best
}

func (s style) fileName(words []string) string {
	for i, word := range words {
		if i > 0 && s.separator == "" && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return path.Join(s.folder, strings.Join(words, s.separator)+s.suffix)
}
