package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"chartmod/cmd/internal/release"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/shell"
)

// A Script is the user's own command, which changes a clone in place of a Fixer.
type Script struct {
	Command string
	Limit   time.Duration // in each clone
	Output  io.Writer     // gets what it prints, and what --after prints
	// Verify compares the charts in dir with those in the folder base. Without paths it compares all.
	Verify func(ctx context.Context, base, dir string, paths []string) (*report.Report, error)
	// Render finds which of some charts in dir cannot be loaded, or do not render even with the values that they demand.
	Render func(ctx context.Context, dir string, paths []string) (*report.Report, error)
	// Config reads what the repository in dir asks of a change.
	Config func(dir string) (Config, error)
}

// A Config is what a repository's own config, and the flags, ask of a script's change.
type Config struct {
	Signoff bool
	// Excludes reports whether a file of a chart must be left alone, or for "." the chart.
	Excludes func(chart, file string) bool
}

// A scriptRun is what a script has done in one clone.
type scriptRun struct {
	*visit
	config Config       // as it was before the script ran
	after  []foundChart // the charts as it left them
	base   string       // a folder with the files as they were
}

// runScript runs the script once, and makes changes of what it wrote.
func (v *visit) runScript(ctx context.Context) (fixes Fixes, err error) {
	run := scriptRun{visit: v}
	if run.config, err = v.Script.Config(v.clone.dir); err != nil {
		return fixes, err
	}
	charts := run.chartsToChange()
	if fixes.Charts, fixes.Signoff = len(charts), run.config.Signoff; len(charts) == 0 {
		return fixes, nil
	}
	if err := v.execute(ctx, charts); err != nil {
		return fixes, err
	}
	edits, err := v.clone.edits(ctx)
	if err != nil || len(edits) == 0 {
		return fixes, err
	}
	if run.after, err = discover(v.clone.dir); err != nil {
		return fixes, err
	}
	if run.base, err = v.clone.copyOfBase(ctx); err != nil {
		return fixes, err
	}
	parts := run.split(edits)
	for _, chart := range slices.Sorted(maps.Keys(parts)) {
		change, err := run.change(ctx, chart, parts[chart])
		if err != nil {
			return fixes, err
		}
		fixes.Changes = append(fixes.Changes, change)
	}
	return fixes, nil
}

// chartsToChange returns the folders of the charts that are neither deprecated nor excluded.
func (r scriptRun) chartsToChange() (dirs []string) {
	for _, chart := range r.charts {
		if !slices.Contains(r.leftOut, chart.dir) && !r.config.Excludes(chart.dir, ".") {
			dirs = append(dirs, chart.dir)
		}
	}
	return dirs
}

func (v *visit) execute(ctx context.Context, charts []string) error {
	var last lastLine
	command := shell.Command{Line: v.Script.Command, Dir: v.clone.dir, Charts: charts, Limit: v.Script.Limit}
	command.Output = io.MultiWriter(&last, v.Script.Output)
	v.clone.dirty = true
	switch err := command.Run(ctx); {
	case err == nil:
		return nil
	case last.String() == "":
		return fmt.Errorf("--run: %w", err)
	default:
		return fmt.Errorf("--run: %w, after it printed: %s", err, &last)
	}
}

// lastLine keeps the end of a command's output, which is where most say why they fail.
type lastLine struct{ tail []byte }

func (l *lastLine) Write(text []byte) (int, error) {
	const kept = 300
	l.tail = append(l.tail, text...)
	l.tail = l.tail[max(len(l.tail)-kept, 0):]
	return len(text), nil
}

func (l *lastLine) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(l.tail), ""))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// owner returns the chart that holds a file, or held it. Its dir is "" where there is none.
func (r scriptRun) owner(file string) foundChart {
	for _, charts := range [][]foundChart{r.charts, r.after} {
		if at := slices.IndexFunc(charts, func(chart foundChart) bool { return inFolder(chart.dir, file) }); at >= 0 {
			return charts[at]
		}
	}
	return foundChart{}
}

// excludes takes a file's name from the repository's root, and the folder of its chart or "".
func (r scriptRun) excludes(chart, file string) bool {
	return r.config.Excludes(cmp.Or(chart, "."), strings.TrimPrefix(file, chart+"/"))
}

// split gives each pull request its edits, by its Change.Chart.
// None gets those of a deprecated chart, or of a file that is excluded and so would not be verified.
func (r scriptRun) split(edits []edit) map[string][]edit {
	parts := map[string][]edit{}
	var chartless, excluded []string
	for _, edit := range edits {
		switch chart := r.owner(edit.name).dir; {
		case slices.Contains(r.leftOut, chart):
		case r.excludes(chart, edit.name):
			excluded = append(excluded, edit.name)
		case !r.PerChart:
			parts[""] = append(parts[""], edit)
		case chart == "":
			chartless = append(chartless, edit.name)
		default:
			parts[chart] = append(parts[chart], edit)
		}
	}
	if len(excluded) > 0 {
		r.warn("left out as excluded: the changes to " + someOf(excluded))
	}
	if len(chartless) > 0 {
		r.warn("--per-chart leaves out the changes that are in no chart: " + someOf(chartless))
	}
	return parts
}

// change judges edits on their own, as they may be merged on their own.
func (r scriptRun) change(ctx context.Context, chart string, edits []edit) (c Change, err error) {
	c.Chart = chart
	var touched []string
	for _, edit := range edits {
		c.Files = append(c.Files, edit.file())
		if owner := r.owner(edit.name); owner.dir != "" && !slices.Contains(touched, owner.dir) {
			touched, c.Names = append(touched, owner.dir), append(c.Names, owner.name)
		}
	}
	if c.tree, err = r.clone.apply(ctx, edits); err != nil {
		return c, err
	}
	patch, err := r.clone.patch(ctx, c.tree)
	if err != nil {
		return c, err
	}
	if r.forge.Redact(patch) != patch {
		return c, errors.New("a changed file would hold the token")
	}
	if c.Mends = changedLines(patch); len(c.Mends) == 0 { // only modes have changed, or empty files
		c.Mends = []string{patch}
	}
	if r.After != "" {
		c.After = func(ctx context.Context) error {
			return release.After(ctx, r.After, r.clone.dir, touched, r.Script.Output)
		}
	}
	return c, r.judge(ctx, &c, touched)
}
