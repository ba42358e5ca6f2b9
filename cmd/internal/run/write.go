package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"chartmod/cmd/internal/disk"
	"chartmod/cmd/internal/report"
)

// Write puts a report's changes on disk, each chart wholly or not at all. A chart
// that cannot be written, or that is not reached before ctx ends, loses its
// changes in the report and is among the errors; the others go on.
func Write(ctx context.Context, r *report.Report) error {
	var failures []error
	r.Written = true
	for i := range r.Charts {
		chart := &r.Charts[i]
		if len(chart.Patches) == 0 {
			continue
		}
		err := context.Cause(ctx)
		if err == nil {
			var write *disk.Write
			if write, err = disk.Begin(filepath.Join(r.Root, chart.Dir), chart.Patches); err == nil {
				err = write.Commit()
			}
		}
		if err != nil {
			chart.Withdraw(untouched("cannot write " + err.Error()))
			chart.Failed = true
			failures = append(failures, fmt.Errorf("%s was not written: %w", chart.Path, err))
		}
	}
	return errors.Join(failures...)
}
