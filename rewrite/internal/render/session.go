package render

import (
	"context"
	"crypto/sha256"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/engine"

	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/outline"
)

const (
	maxSessions = 6
	maxMissed   = 6 // pruned helpers that are missed, before none is pruned
	maxKept     = 32 << 20
)

var place = regexp.MustCompile(`/((?:charts|templates)/[^:"\n]+):(\d+)`)

// An Input is all that a render depends on beside the templates.
type Input struct {
	Cluster
	Values map[string]any // merged with the defaults; what a render changes is undone
	Key    string         // the same for equal Values

	Muted        []string // marks whose action does not run, or whose key shows its mark
	ChartVersion string   // in place of the chart's own
}

// ID is the same for two inputs that are the same.
func (in Input) ID() string {
	usual := in.KubeVersion == "" && in.Release == "" && in.Namespace == "" && in.ChartVersion == ""
	if usual && !in.Upgrade && !in.Live && len(in.APIVersions)+len(in.Muted) == 0 {
		return in.Key
	}
	words := []string{
		in.KubeVersion, in.Release, in.Namespace, strconv.FormatBool(in.Upgrade), strconv.FormatBool(in.Live),
		in.ChartVersion, in.Key,
	}
	return Digest(words, in.APIVersions, in.Muted)
}

// Digest returns a short key that is the same only for the same words.
func Digest(lists ...[]string) string {
	const usual = 4096 // So many bytes are not allocated.
	text := make([]byte, 0, usual)
	for _, words := range lists {
		for _, word := range words {
			text = append(append(text, word...), 0)
		}
		text = append(text, 1)
	}
	sum := sha256.Sum256(text)
	return string(sum[:16])
}

type outputKey struct {
	source      uint64
	name, input string
}

type session struct {
	source *Source
	files  map[string]bool
	name   string
	input  Input
	recorder
	journal journal
	memory
	next func() (struct{}, bool)
	stop func()
}

// Template renders one of the chart's own templates.
func (e *Engine) Template(source *Source, name string, in Input) *Output {
	key := outputKey{source.hash(name), name, in.ID()}
	if e.includesAny[name] {
		key.source = source.hashOfAll()
	}
	if known, ok := e.outputs[key]; ok {
		return known
	}
	e.beat(name)
	names := []string{name}
	if e.includesAny[name] {
		names = append(names, source.Names()...)
	}
	out := e.run(source, names, in)
	for out.Err != nil && e.learn(out.Err) {
		out = e.run(source, names, in)
	}
	if !e.includesAny[name] && e.includesUnseen(source, out) {
		e.includesAny[name] = true
		return e.Template(source, name, in)
	}
	if e.kept += len(out.Text); e.kept > maxKept {
		clear(e.outputs)
		*e.parser = manifest.Parser{}
		e.kept = 0
	}
	e.outputs[key] = out
	return out
}

// includesUnseen reports whether a render has included a file that no text names, as a value or a printf may.
func (e *Engine) includesUnseen(source *Source, out *Output) bool {
	isUnseen := func(file string) bool {
		return file != out.Template && !slices.Contains(source.Includes(append(source.Shared(), out.Template)...), file)
	}
	return strings.HasPrefix(undefinedIn(out.Err), e.chart.Name+"/") || slices.ContainsFunc(out.files, isUnseen)
}

var undefined = regexp.MustCompile(`template "([^"]+)" (?:associated|not defined)`)

func undefinedIn(err error) string {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Undefined
	}
	return ""
}

// learn notes a helper that was pruned, as only a value or a computed name calls it.
// It reports whether the render is worth another try.
func (e *Engine) learn(err error) bool {
	name := undefinedIn(err)
	if name == "" || e.unpruned {
		return false
	}
	e.unpruned = slices.Contains(e.called, name) || e.missed == maxMissed
	e.called, e.missed = append(e.called, name), e.missed+1
	e.Close() // their sessions lack it too
	return true
}

// run renders the first of the names, in a session that has them all.
func (e *Engine) run(source *Source, names []string, in Input) *Output {
	i := slices.IndexFunc(e.sessions, func(s *session) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !s.serves(source, name) })
	})
	var s *session
	if i >= 0 {
		s = e.sessions[i]
		e.sessions = slices.Delete(e.sessions, i, i+1)
	} else {
		s = e.open(source, slices.Concat(names, e.unserved(source)))
	}
	out := &Output{Template: names[0], parser: e.parser}
	s.name, s.input, s.calls, s.muted, s.output = names[0], in, 0, in.Muted, out
	s.events = s.events[:0]
	clear(s.repeats)
	s.startRender(in)
	defer s.journal.undo()
	if _, alive := s.next(); alive {
		if e.sessions = append(e.sessions, s); len(e.sessions) > maxSessions {
			e.sessions[0].stop()
			e.sessions = e.sessions[1:]
		}
	}
	return out
}

// serves reports whether a template renders in the session as it does in a source.
func (s *session) serves(source *Source, name string) bool {
	return s.files[name] && (s.source == source || s.source.hash(name) == source.hash(name))
}

// unserved returns those of the templates that a source expects which no session has.
func (e *Engine) unserved(source *Source) []string {
	return slices.DeleteFunc(slices.Clone(source.expected), func(name string) bool {
		return slices.ContainsFunc(e.sessions, func(s *session) bool { return s.serves(source, name) })
	})
}

func (e *Engine) open(source *Source, names []string) *session {
	s := &session{source: source, files: map[string]bool{}}
	s.journal.saved, s.known = map[unsafe.Pointer][2]map[string]any{}, e.results
	c := chart.Clone(e.lender)
	c.Templates = []*common.File{chart.File(standInFile, e.standIn)}
	for _, name := range source.Includes(slices.Concat(source.shared, names)...) {
		s.files[name] = true
		if file := chart.File(name, source.texts[name]); outline.IsTplFile(name) {
			c.Files = append(slices.Clip(c.Files), file) // Of two with one name, .Files has the later.
			s.filesHash += source.hashes[name]
		} else {
			c.Templates = append(c.Templates, file)
		}
	}
	s.helpers = prepare(c, preparation{asked: names, isIncluded: source.mentioned, called: e.called, keepsAll: e.unpruned})
	c.Templates = append(c.Templates, chart.File(driverFile, driverOf(source)+tplHelper+wrappers(s.helpers)))
	s.next, s.stop = iter.Pull(func(pause func(struct{}) bool) {
		d := &driver{session: s, chartName: c.Name(), pause: pause}
		funcs := s.stubs()
		s.journal.watch(funcs)
		s.addRecall(funcs)
		d.addFuncs(funcs)
		_, err := engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(context.Background(), c,
			common.Values{"Values": common.Values{}})
		if !d.isStopped {
			s.output.Err = tidy(err)
		}
	})
	return s
}
