package rewrite

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/render"
	"chartmod/rewrite/internal/usage"
	"chartmod/rewrite/internal/values"
)

// UnreadValue names and documents what Unread finds. It has no Find, and is not for Run.
var UnreadValue = &Pattern{
	Name: "unread-value",
	Doc: strings.ReplaceAll(`A key of your values that no template reads. Only ´check´ reports it, and there is no fix.

Helm accepts any key, so a misspelt or renamed one is ignored without a word. Each key of ´--values´, ´--set´ and the
config's ´values´ is looked for in every branch of the chart's templates, its subcharts' templates, and the strings and
files that ´tpl´ may be given. The finding names the file, the line and the nearest key that is read.

´´´yaml
enableWebhook: true   # no template reads enableWebhook; did you mean webhook.enable?
´´´

It is silent where it cannot know:

- below a section that goes whole to ´toYaml´, ´tpl´ or another function;
- below ´global´, and in the section of a subchart that is not vendored;
- on the whole chart, where all of ´.Values´ goes to such a function or to a helper of such a subchart;
- on a key that holds a YAML anchor in use, or without which the chart renders otherwise.
`, "´", "`"),
}

// A ValuesFile is a user's values as they were written.
type ValuesFile struct {
	Path   string // absolute; "" for --set
	Text   string
	Values map[string]any // with --set laid over the text
}

// maxUnread is how many keys of one file get a render and a nearest key of their own.
const maxUnread = 100

// Unread returns a finding for each key of the files that the chart in dir does
// not read. The chart must be one that Run has accepted.
func Unread(dir string, files []ValuesFile, options Options) ([]change.Finding, error) {
	c := chart.Open(dir)
	if err := c.Load(options.folders()); err != nil || c.Library {
		return nil, err
	}
	var all []map[string]any
	for _, file := range files {
		all = append(all, file.Values)
	}
	used, err := usage.Of(c.Parts(), all...)
	if err != nil || used.Blind() {
		return nil, nil // of a subchart that does not parse, nothing is known
	}
	config := options.states(nil)
	engine, err := render.New(c, nil, config.Beat)
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	var findings []change.Finding
	read, seen := used.Paths(), map[string]bool{}
	for _, file := range files {
		written, err := values.Parse(file.Text)
		for i, key := range idle(engine, c, config.Cluster, file.Values, used.Unread(file.Values)) {
			finding := change.Finding{
				Pattern: UnreadValue.Name, Message: "no template reads " + key.Path.String(),
				Reason: "Helm accepts the key and ignores it", Remedy: "Correct the key, or remove it.",
			}
			if i < maxUnread {
				if nearest := usage.Nearest(key.Path, read, nil); nearest != nil {
					finding.Message += "; did you mean " + nearest.String() + "?"
				}
			}
			// The line's text is left out, as it may hold a secret.
			if err != nil { // Helm's parser has the last word
				finding.File = fromChart(dir, file.Path)
			} else if spot, found := written.Locate(key.Steps); spot.Shared {
				continue
			} else if found {
				finding.File, finding.Line, finding.Column = fromChart(dir, file.Path), spot.Line, spot.Column
			} else {
				finding.Message = "in --set, " + finding.Message
			}
			if id := finding.File + strconv.Itoa(finding.Line) + finding.Message; !seen[id] {
				seen[id], findings = true, append(findings, finding)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b change.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	return findings, nil
}

func fromChart(dir, file string) string {
	if near, err := filepath.Rel(dir, file); err == nil {
		file = near
	}
	return filepath.ToSlash(file)
}

// idle leaves out the keys that matter although nothing reads them, as the only
// key of a section that an `if` asks for does.
func idle(e *render.Engine, c *chart.Chart, cluster render.Cluster, user map[string]any, keys []usage.Key) []usage.Key {
	if len(keys) == 0 {
		return nil
	}
	with := e.Whole(c, user, cluster)
	if with.Err != nil {
		return keys
	}
	matter := func(keys ...usage.Key) bool {
		rest := render.Copy(user)
		for _, key := range keys {
			remove(rest, key.Steps)
		}
		without := e.Whole(c, rest, cluster)
		return !with.Same(&without.Output) || !maps.EqualFunc(with.Outputs, without.Outputs, (*render.Output).Same)
	}
	if !matter(keys...) {
		return keys
	}
	return slices.DeleteFunc(keys[:min(len(keys), maxUnread)], func(key usage.Key) bool { return matter(key) })
}

func remove(from any, steps []string) {
	switch from := from.(type) {
	case map[string]any:
		if len(steps) == 1 {
			delete(from, steps[0])
		} else {
			remove(from[steps[0]], steps[1:])
		}
	case []any:
		i, _ := strconv.Atoi(steps[0]) // the step of an item is its index
		remove(from[i], steps[1:])
	}
}
