package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"chartmod/cmd/internal/report"
)

// The defaults of --branch and --title.
const (
	DefaultBranch = "chartmod/fix"
	DefaultTitle  = "Fix the templates of {{.Charts}} ({{.Patterns}})"
)

// TitleFields names what --title may print.
const TitleFields = ".Repository, .Charts, .Patterns, .ChartList and .PatternList"

// maxTitle leaves room for a draft's prefix within 255 characters.
const maxTitle = 240

var (
	branchPart   = regexp.MustCompile(`^\w[\w+-]*(\.[\w+-]+)*$`)
	notInName    = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	notInSlug    = regexp.MustCompile(`[^a-z0-9]+`)
	headingMarks = regexp.MustCompile(`^#+(\s+|$)`)
	// GitHub reads GH-12 as #12.
	issueAlias = regexp.MustCompile(`(?i)\b(gh)-(\d)`)
)

func checkBranch(name string) error {
	for part := range strings.SplitSeq(name, "/") {
		reserved := strings.HasSuffix(part, ".lock") || name == "HEAD" || strings.HasPrefix(name, "refs/")
		if reserved || !branchPart.MatchString(part) {
			return fmt.Errorf("--branch %q: want a name such as %s, of letters, digits and . _ + - /", name, DefaultBranch)
		}
	}
	return nil
}

// chartBranch names a chart's own branch. The hash tells stable/web from
// incubator/web, whichever of them exist. A slash would clash with the branch
// of the whole repository, as git keeps refs in folders.
func chartBranch(branch, chart string) string {
	if chart == "" {
		return branch
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(path.Base(chart)), "-"), "-")
	slug = strings.TrimRight("-"+slug[:min(len(slug), 40)], "-") + "-" + digest(chart)[:6]
	return branch + issueAlias.ReplaceAllString(slug, "$1$2")
}

// plainName makes a chart's name fit for a title or a commit message. These
// have no code spans, so it keeps only what cannot mention, close or skip CI.
func plainName(name string) string {
	name = issueAlias.ReplaceAllString(notInName.ReplaceAllString(name, "_"), "${1}_$2")
	return name[:min(len(name), 64)]
}

func plainNames(names []string) (plain []string) {
	for _, name := range names {
		plain = append(plain, plainName(name))
	}
	return plain
}

// titleData is what --title may print.
type titleData struct {
	Repository string // OWNER/NAME
	Charts     string // "web", "api, web" or "12 charts"
	Patterns   string // "nindent, scheduling"

	ChartList, PatternList []string
}

// titleTemplate returns --title, or its default. A script has no patterns to
// name, so it takes the intro's first line, or else the name of the branch.
func (o Options) titleTemplate() string {
	if o.Title != "" || o.Script == nil {
		return cmp.Or(o.Title, DefaultTitle)
	}
	firstLine, _, _ := strings.Cut(o.Intro, "\n")
	text := "{{" + strconv.Quote(cmp.Or(headingMarks.ReplaceAllString(firstLine, ""), o.Branch)) + "}}"
	if o.PerChart {
		text += " ({{.Charts}})"
	}
	return text
}

func parseTitle(text string) (*template.Template, error) {
	title, err := template.New("--title").Parse(text)
	if err == nil {
		_, err = renderTitle(title, "owner/name", Scope{Names: []string{"web"}, Patterns: []string{"nindent"}})
	}
	if err != nil {
		return nil, fmt.Errorf("%w (the fields are %s)", err, TitleFields)
	}
	return title, nil
}

func renderTitle(title *template.Template, repository string, scope Scope) (string, error) {
	data := titleData{Repository: repository, ChartList: plainNames(scope.Names), PatternList: plainNames(scope.Patterns)}
	data.Charts, data.Patterns = strings.Join(data.ChartList, ", "), strings.Join(data.PatternList, ", ")
	if len(scope.Names) > 3 {
		data.Charts = report.Plural(len(scope.Names), "chart")
	}
	var out strings.Builder
	if err := title.Execute(&out, data); err != nil {
		return "", err
	}
	runes := []rune(oneLine(out.String()))
	if len(runes) == 0 {
		return "", errors.New("--title gives an empty title")
	}
	return strings.TrimSpace(string(runes[:min(len(runes), maxTitle)])), nil
}

func oneLine(text string) string { return report.Harmless(strings.Join(strings.Fields(text), " ")) }
