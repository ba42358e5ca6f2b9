package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/disk"
	"chartmod/cmd/internal/release"
	"chartmod/cmd/internal/report"
)

// Write puts a report's changes on disk, each chart wholly or not at all. A chart
// that cannot be written, or that is not reached before ctx ends, loses its
// changes in the report and is among the errors; the others go on.
func Write(ctx context.Context, r *report.Report) error {
	groups := map[string][]*report.Chart{}
	for i, chart := range r.Charts {
		if len(chart.Patches) > 0 {
			name := cmp.Or(chart.Group, chart.Dir)
			groups[name] = append(groups[name], &r.Charts[i])
		}
	}
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		unwritten, err := groups[name], context.Cause(ctx)
		if err == nil {
			unwritten, err = writeGroup(r.Root, groups[name])
		}
		for _, chart := range unwritten {
			chart.Withdraw(untouched("not written: " + err.Error()))
			chart.Failed = true
			failures = append(failures, fmt.Errorf("%s: not written: %w", chart.Path, err))
		}
	}
	r.Written = true
	return errors.Join(failures...)
}

// writeGroup writes charts whose versions must agree, and returns those that an
// error left as they were. Dependents become final first: after a kill, the next
// run then bumps the rest to the versions that they ask for.
func writeGroup(root string, charts []*report.Chart) ([]*report.Chart, error) {
	writes := map[*report.Chart]*disk.Write{}
	giveUp := func(culprit *report.Chart, err error) error {
		if len(charts) > 1 {
			err = fmt.Errorf("%s, which is bumped together with its file:// dependencies and dependents: %w",
				culprit.Path, err)
		}
		for _, write := range writes {
			err = errors.Join(err, write.Undo())
		}
		return err
	}
	for _, chart := range charts {
		write, err := disk.Begin(filepath.Join(root, chart.Dir), chart.Patches)
		if err != nil {
			return charts, giveUp(chart, err)
		}
		writes[chart] = write
	}
	slices.SortFunc(charts, func(a, b *report.Chart) int { return cmp.Compare(a.Rank, b.Rank) })
	for i, chart := range charts {
		err := writes[chart].Commit()
		if delete(writes, chart); err != nil {
			return charts[i:], giveUp(chart, err)
		}
	}
	return nil, nil
}

// After runs the user's command, if there is one, for the charts that were
// written. Dir is the Request's. What was out of date is then the command's
// business, so the report no longer warns of it.
func After(ctx context.Context, r *report.Report, command, dir string, output io.Writer) error {
	if command == "" {
		return nil
	}
	var changed []string
	for _, chart := range r.Charts {
		if len(chart.Patches) > 0 {
			changed = append(changed, chart.Path)
		}
	}
	if err := release.After(ctx, command, dir, changed, output); err != nil {
		return err
	}
	r.DropStale()
	return nil
}
