package uservalues

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"chartmod/cmd/internal/disk"
	"chartmod/cmd/internal/patch"
	"chartmod/cmd/internal/report"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// Join leaves to a chart each file that its rename changes too, such as ci/a-values.yaml, so that it is written once.
func (f *Files) Join(outcome *report.Report) error {
	var rest []file
	for _, file := range f.pending {
		joined, err := f.join(file, outcome)
		switch {
		case err != nil:
			return err
		case joined:
		case isDefaults(file.path) && renamedChart(outcome) != nil:
			return fmt.Errorf("%s holds the defaults of a chart that is not renamed in this run", file.Name)
		default:
			rest = append(rest, file)
		}
	}
	f.pending = rest
	return nil
}

func isDefaults(path string) bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(path), "Chart.yaml"))
	return err == nil && filepath.Base(path) == "values.yaml"
}

func (f *Files) join(file file, outcome *report.Report) (bool, error) {
	for _, chart := range outcome.Charts {
		dir := filepath.Join(outcome.Root, chart.Dir)
		at := slices.IndexFunc(chart.Patches, func(p patch.File) bool { return filepath.Join(dir, p.Name) == file.path })
		if at < 0 {
			continue
		}
		patched, err := chart.Patches[at].Read(dir)
		if err != nil {
			return false, fmt.Errorf("%s: %w", file.Name, err)
		}
		// The chart's change may be only to a template string, in a file that it does not know to hold values.
		after, err := rewrite.MoveValues(file.Name, string(patched.After), f.move)
		patched.After = []byte(after)
		chart.Patches[at] = patch.Make(patched)
		return true, err
	}
	return false, nil
}

// renamedChart returns the first chart that has the new key. It returns nil
// where any chart is left with a finding, as the files may be meant for that one.
func renamedChart(outcome *report.Report) *report.Chart {
	at := slices.IndexFunc(outcome.Charts, func(chart report.Chart) bool { return len(chart.Keys) > 0 })
	if totals := outcome.Totals(); at < 0 || totals.Findings > totals.Fixed {
		return nil
	}
	return &outcome.Charts[at]
}

// Write writes the files, if the charts have been written.
func (f *Files) Write(outcome *report.Report) error {
	if renamedChart(outcome) == nil {
		return nil
	}
	byFolder := map[string][]patch.File{}
	for _, file := range f.pending {
		file.Name = filepath.Base(file.path)
		byFolder[filepath.Dir(file.path)] = append(byFolder[filepath.Dir(file.path)], patch.Make(file.File))
	}
	var writes []*disk.Write
	var err error
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		write, beginErr := disk.Begin(folder, byFolder[folder])
		if beginErr != nil {
			err = fmt.Errorf("--update-values: not written: in %s, %w", folder, beginErr)
			break
		}
		writes = append(writes, write)
	}
	for _, write := range writes {
		if err == nil {
			err = write.Commit()
		} else {
			err = errors.Join(err, write.Undo())
		}
	}
	f.failed = err != nil
	return err
}

// Report adds each file to the outcome, as a finding and a patch of the chart that it has moved with.
// After this the outcome must not be written, as those patches lead out of their chart.
func (f *Files) Report(outcome *report.Report) {
	chart := renamedChart(outcome)
	moved := chart != nil && !f.failed
	if chart == nil {
		chart = &outcome.Charts[0]
	}
	for _, file := range f.pending {
		if near, err := filepath.Rel(filepath.Join(outcome.Root, chart.Dir), file.path); err == nil {
			file.Name = filepath.ToSlash(near)
		}
		finding := change.Finding{Pattern: change.Renamed, File: file.Name, Fixed: moved}
		if finding.Message = fmt.Sprint(f.move.Old, " becomes ", f.move.New); moved {
			finding.Effect = change.None
			chart.Patches = append(chart.Patches, patch.Make(file.File))
		} else {
			finding.Message = fmt.Sprint(f.move.Old, " stays")
			finding.Reason = "values files move only once every chart of the run is renamed, and all of them can move"
			finding.Remedy = "Mend what else is reported, or name only the chart that this file is for, and run again."
		}
		chart.Findings = append(chart.Findings, finding)
	}
}
