package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"chartmod/cmd/internal/fleet"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
	"chartmod/rewrite/change"
)

// A cloneFixer plans `chartmod fix` in the clones of a fleet.
type cloneFixer struct {
	runner   *run.Runner
	settings run.Settings
	perChart bool
	after    string
	output   io.Writer // of after
}

// globSigns are the characters of a folder's name that --exclude would not take as they are.
var globSigns = regexp.MustCompile(`[*?[\]{}\\]`)

func (c cloneFixer) fix(ctx context.Context, dir string, leftOut []string) (fleet.Fixes, error) {
	request := run.Request{Settings: c.settings, Dir: dir}
	request.Exclude = slices.Clone(request.Exclude)
	for _, chart := range leftOut {
		request.Exclude = append(request.Exclude, "./"+globSigns.ReplaceAllString(chart, `\$0`))
	}
	whole, err := c.runner.Plan(ctx, request)
	if err != nil {
		return fleet.Fixes{}, err
	}
	asked, err := run.LoadConfig(dir)
	if err != nil {
		return fleet.Fixes{}, err
	}
	totals := whole.Totals()
	fixes := fleet.Fixes{Charts: totals.Charts, Unfixed: totals.Findings - totals.Fixed, Signoff: asked.PR.Signoff}
	if err := verdict(whole); !errors.Is(err, errFindings) {
		fixes.Failure = err
	}
	var changed []string
	for _, chart := range whole.Charts {
		if chart.Broken() {
			fixes.Broken = append(fixes.Broken, chart.Dir)
		}
		if len(chart.Patches) > 0 {
			changed = append(changed, chart.Dir)
		}
	}
	if !c.perChart {
		changed = []string{""}
	}
	for _, chart := range changed {
		plan := whole
		if chart != "" { // planned again on its own, as it may be merged on its own
			request.Paths = []string{chart}
			if plan, err = c.runner.Plan(ctx, request); err != nil {
				return fleet.Fixes{}, err
			}
		}
		proposed, err := c.change(request, chart, plan)
		if err != nil {
			return fleet.Fixes{}, err
		}
		if len(proposed.Files) > 0 {
			fixes.Changes = append(fixes.Changes, proposed)
		}
	}
	return fixes, nil
}

func (c cloneFixer) change(request run.Request, chart string, plan *report.Report) (fleet.Change, error) {
	files, err := patchedFiles(plan)
	proposed := fleet.Change{Chart: chart, Files: files}
	proposed.Report = func(limit int) string { return report.Markdown(plan, limit) }
	proposed.Scope = scope(plan, change.None, change.Values, change.Defaults)
	for _, chart := range plan.Charts {
		if len(chart.Patches) == 0 {
			continue
		}
		for _, finding := range chart.Findings {
			if finding.Fixed {
				fault := []string{chart.Dir, finding.File, finding.Pattern, strings.TrimSpace(finding.Source)}
				proposed.Mends = append(proposed.Mends, strings.Join(fault, "\n"))
			}
		}
		for _, key := range chart.Keys { // the same pod with another --field is another change
			proposed.Mends = append(proposed.Mends, chart.Dir+"\n"+key.Path.String())
		}
	}
	proposed.Commits = func(ctx context.Context) ([]fleet.Commit, error) {
		behavioural := scope(plan, change.Values, change.Defaults)
		whole := fleet.Commit{Scope: proposed.Scope, Behavioural: behavioural.Names != nil, Files: files}
		if !whole.Behavioural || scope(plan, change.None).Names == nil {
			return []fleet.Commit{whole}, nil
		}
		first, err := c.mechanical(ctx, request)
		if len(first.Files) == 0 {
			return []fleet.Commit{whole}, err
		}
		whole.Scope = behavioural
		return []fleet.Commit{first, whole}, err
	}
	if c.after != "" {
		proposed.After = func(ctx context.Context) error { return run.After(ctx, plan, c.after, request.Dir, c.output) }
		plan.DropStale() // the body is written before the command has run
	}
	return proposed, err
}

// mechanical starts from the base, as the whole plan did. So both commits
// are proved against the base, a version is bumped once, and the last commit is
// just what `chartmod fix` writes.
func (c cloneFixer) mechanical(ctx context.Context, request run.Request) (fleet.Commit, error) {
	request.MechanicalOnly, request.AllowDefaultChanges = true, false
	plan, err := c.runner.Plan(ctx, request)
	if err != nil {
		return fleet.Commit{}, err
	}
	files, err := patchedFiles(plan)
	return fleet.Commit{Scope: scope(plan, change.None), Files: files}, err
}

// scope returns the charts and patterns of a plan's fixes that have one of these effects.
func scope(plan *report.Report, effects ...change.Effect) (s fleet.Scope) {
	for _, chart := range plan.Charts {
		before := len(s.Patterns)
		for _, finding := range chart.Findings {
			if finding.Fixed && slices.Contains(effects, cmp.Or(finding.Effect, change.None)) {
				s.Patterns = append(s.Patterns, finding.Pattern)
			}
		}
		if len(s.Patterns) > before {
			s.Names = append(s.Names, cmp.Or(chart.Name, path.Base(chart.Dir)))
		}
	}
	slices.Sort(s.Patterns)
	s.Patterns = slices.Compact(s.Patterns)
	return s
}

// patchedFiles returns the files that a plan changes, named from its root,
// which for a clone is the clone's.
func patchedFiles(plan *report.Report) ([]change.File, error) {
	var files []change.File
	for _, chart := range plan.Charts {
		for _, patch := range chart.Patches {
			file, err := patch.Read(filepath.Join(plan.Root, chart.Dir))
			file.Name = path.Join(chart.Dir, file.Name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.Name, err)
			}
			files = append(files, file)
		}
	}
	return files, nil
}
