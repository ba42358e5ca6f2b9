package release

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

const chartFile = "Chart.yaml"

// A Bumper raises the versions of changed charts.
type Bumper struct {
	repository *Repository
	level      Level
	given      map[string]string // the folders that may change, as the user named them, by real path
	excluded   func(dir, name string) bool
}

// Bumper returns a Bumper that edits only the charts in dirs, and none of their
// files for which excluded, which may be nil, is true. It gets a folder as it is
// in dirs, and a name such as "Chart.yaml".
func (r *Repository) Bumper(level Level, dirs []string, excluded func(dir, name string) bool) *Bumper {
	b := &Bumper{repository: r, level: level, given: map[string]string{}, excluded: excluded}
	for _, dir := range dirs {
		b.given[realPath(dir)] = dir
	}
	return b
}

func (b *Bumper) newDraft() *draft {
	return &draft{texts: map[place]string{}, writable: func(dir, name string) bool {
		given, ok := b.given[dir]
		return ok && (b.excluded == nil || !b.excluded(given, name))
	}}
}

// Next returns the version that the chart in dir has after Bump, if it changes.
// That is its present version where Bump would leave it.
func (b *Bumper) Next(dir string) string {
	dir = realPath(dir)
	chart := readIdentity(dir)
	if step, err := b.raise(b.newDraft(), dir, chart); err == nil {
		return step.version
	}
	return chart.Version
}

// A step is the bump of one chart.
type step struct {
	version  string
	kept     string // why version is the old one
	followed []follower
}

// raise edits the chart's version, and every reference to it. After an error
// the draft is not to be used.
func (b *Bumper) raise(files *draft, dir string, chart identity) (step, error) {
	file := place{dir, chartFile}
	metadata, err := files.document(file)
	if err != nil {
		return step{}, err
	}
	next, kept, err := b.repository.nextVersion(dir, chart, b.level)
	if err != nil || kept != "" {
		return step{version: next, kept: kept}, err
	}
	if _, err := setScalar(files, file, metadata, child(metadata.root, "version"), next); err != nil {
		return step{}, err
	}
	raised := step{version: next}
	for _, dependent := range b.repository.dependents()[dir] {
		followed, err := follow(files, dependent, dir, chart.Version, next)
		if err != nil {
			return step{}, fmt.Errorf("%s depends on it: %w", relative(b.repository.root, dependent), err)
		}
		raised.followed = append(raised.followed, followed)
	}
	return raised, nil
}

// Bump returns results with the edits of a bump added to each one that has
// files, and with NewVersion set. A chart whose file:// dependency no longer
// resolves is edited and bumped too; if it has no result, one is appended.
// Where a version is left as it is, a warning says why.
//
// Call it once, with all results of the run, before their files are written.
func (b *Bumper) Bump(results []change.Result) ([]change.Result, error) {
	run := bumpRun{
		Bumper: b, files: b.newDraft(), results: slices.Clone(results),
		byDir: map[string]int{}, entries: map[string][]entry{},
	}
	for i, result := range results {
		dir := realPath(result.Dir)
		run.byDir[dir] = i
		for _, file := range result.Files {
			run.files.texts[place{dir, file.Name}] = string(file.After)
		}
		if len(result.Files) > 0 {
			run.enqueue(dir, describe(result)...)
		}
	}
	// The lists of changes are written last, as a dependency's bump adds to them.
	var bumped []string
	for i := 0; i < len(run.queue); i++ { //nolint:intrange // a bump adds to the queue
		if dir := run.queue[i]; run.bump(dir) {
			bumped = append(bumped, dir)
		}
	}
	for _, dir := range bumped {
		run.listChanges(dir)
	}
	if err := run.collect(); err != nil {
		return nil, err
	}
	return run.results, nil
}

// A bumpRun is the state of one call of Bump.
type bumpRun struct {
	*Bumper
	files   *draft
	results []change.Result
	byDir   map[string]int
	queue   []string           // each changed chart, once
	entries map[string][]entry // what changed in each of them
}

func (r *bumpRun) enqueue(dir string, entries ...entry) {
	if _, queued := r.entries[dir]; !queued {
		r.queue = append(r.queue, dir)
	}
	r.entries[dir] = append(r.entries[dir], entries...)
}

// result returns a chart's result, which it adds if there is none. The pointer is valid until the next call.
func (r *bumpRun) result(dir string) *change.Result {
	if _, ok := r.byDir[dir]; !ok {
		chart := readIdentity(dir)
		r.byDir[dir] = len(r.results)
		r.results = append(r.results, change.Result{Dir: r.given[dir], Name: chart.Name, Version: chart.Version})
	}
	return &r.results[r.byDir[dir]]
}

func (r *bumpRun) warn(dir string, kind change.WarningKind, file, format string, args ...any) {
	result := r.result(dir)
	warning := change.Warning{Kind: kind, File: file, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(result.Warnings, warning) {
		result.Warnings = append(slices.Clip(result.Warnings), warning)
	}
}

// bump reports whether the chart now has a version that is yet to be released.
func (r *bumpRun) bump(dir string) bool {
	chart := readIdentity(dir)
	attempt := r.files.branch()
	step, err := r.raise(attempt, dir, chart)
	if err != nil {
		r.warn(dir, change.NotBumped, chartFile, "The version was not bumped: %v.", err)
		return false
	}
	if step.kept != "" {
		r.warn(dir, change.NotBumped, chartFile, "The version stays %s: %s.", chart.Version, step.kept)
		return true
	}
	maps.Copy(r.files.texts, attempt.texts)
	result := r.result(dir)
	result.NewVersion = step.version
	if len(result.Files) == 0 {
		result.Untested = append(slices.Clip(result.Untested), "The chart was bumped for its dependency, "+
			"and not rendered with the new version: a pod whose template holds the version restarts.")
	}
	r.updateReadme(dir, chart.Version, versionMentions(chart.Version, step.version))
	for _, dependent := range step.followed {
		if !dependent.changed {
			continue
		}
		text := fmt.Sprintf("Updated the %s dependency to %s", sentence.Code(chart.Name), step.version)
		r.enqueue(dependent.dir, entry{changed, text})
		r.updateReadme(dependent.dir, "", dependent.mentions)
		if dependent.staleLock != "" {
			r.warn(dependent.dir, change.StaleFile, dependent.staleLock,
				"The digest in %s could not be renewed. Run helm dependency update.", dependent.staleLock)
		}
	}
	return true
}

func (r *bumpRun) listChanges(dir string) {
	annotate := extendAnnotation
	if r.result(dir).NewVersion != "" && !r.repository.raisedSinceCommit(dir, readIdentity(dir)) {
		annotate = replaceAnnotation
	}
	for _, list := range []struct {
		name string
		add  func(text string, entries []entry) ([]change.Edit, error)
	}{{chartFile, annotate}, {changelogName(dir), logChanges}} {
		file := place{dir, list.name}
		text, err := r.files.read(file)
		var edits []change.Edit
		if err == nil {
			edits, err = list.add(text, r.entries[dir])
		}
		if err == nil {
			err = r.files.edit(file, edits)
		}
		if err != nil {
			r.warn(dir, change.NotBumped, list.name, "Add this change to the list of changes by hand: %v.", err)
		}
	}
}

// collect moves the draft's texts into the results.
func (r *bumpRun) collect() error {
	for _, dir := range r.queue {
		result := r.result(dir)
		result.Files = slices.Clone(result.Files)
	}
	for file, text := range r.files.texts {
		result := r.result(file.dir)
		if i := slices.IndexFunc(result.Files, func(f change.File) bool { return f.Name == file.name }); i >= 0 {
			result.Files[i].After = []byte(text)
			continue
		}
		old, err := readFile(filepath.Join(file.dir, file.name))
		if err != nil {
			return err
		}
		result.Files = append(result.Files, change.File{Name: file.name, Before: []byte(old), After: []byte(text)})
		slices.SortFunc(result.Files, func(a, b change.File) int { return cmp.Compare(a.Name, b.Name) })
	}
	return nil
}
