package render

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unsafe"

	"helm.sh/helm/v4/pkg/chart/common"

	"chartmod/rewrite/internal/footprint"
)

// Most of a render's time goes into helpers, and most renders give them what an earlier one has. So a session renames
// a helper, and puts a wrapper in its place which runs it only for an argument that differs within its footprint.
// Engine.Whole renders without this.
//
//	{{ define "web.name" }}...{{ end }}
//
// becomes
//
//	{{ define "web.name~chartmod" }}...{{ end }}
//	{{ define "web.name" }}{{ or (chartmodRecall 0 .) (include "web.name~chartmod" . | chartmodKeep) }}{{ end }}

// bodySuffix ends the name under which a wrapped helper's own text is defined.
const bodySuffix = "~chartmod"

// gapFunc is called by each branch that a footprint does not cover. It goes in before the tag's trim marker:
// `{{- if .x -}}` becomes `{{- if .x }}{{ chartmodGap -}}`.
const gapFunc = "chartmodGap"

// wrappers returns the definitions that stand in the place of some helpers.
func wrappers(helpers []*helper) string {
	var text strings.Builder
	for i, h := range helpers {
		fmt.Fprintf(&text, `{{define %s}}{{or (chartmodRecall %d .) (include %s . | chartmodKeep)}}{{end}}`,
			strconv.Quote(h.wrapper), i, strconv.Quote(h.name+bodySuffix))
	}
	return text.String()
}

// A result is what a call of a helper has printed and noted.
type result struct {
	text   string
	events []event
}

// String is what the wrapper prints.
func (r *result) String() string { return r.text }

// maxRecalled bounds the bytes of the calls that an engine remembers.
const maxRecalled = 16 << 20

// results are those of an engine's helpers, by helper and argument.
type results struct {
	byKey map[string]*result
	size  int
}

func (c *results) keep(key string, r *result) {
	const overhead, perEvent = 100, int(unsafe.Sizeof(event{}))
	size := overhead + len(key) + len(r.text) + perEvent*len(r.events)
	if c.size += size; c.byKey == nil || c.size > maxRecalled {
		c.byKey, c.size = map[string]*result{}, size
	}
	c.byKey[key] = r
}

// A call is one that is under way, with how far the render had come at its start.
type call struct {
	key                           string           // "" where it cannot be remembered
	inputs                        []unsafe.Pointer // the maps of its argument that it could change
	events, touched, unrepeatable int
}

// A memory is what a session needs to recall its helpers' results.
type memory struct {
	known     *results
	helpers   []*helper
	ownFiles  unsafe.Pointer // the chart's .Files
	filesHash uint64         // of those of them that edits may change

	// The rest is for one render.
	open        []call
	key         footprint.Key
	cluster     string
	mutedKey    string
	isSuspended bool
}

func (m *memory) startRender(in Input) {
	m.open, m.isSuspended, m.mutedKey = m.open[:0], false, ""
	cluster := Cluster{KubeVersion: in.KubeVersion, APIVersions: in.APIVersions, Live: in.Live}
	m.cluster = "cluster " + Input{Cluster: cluster}.ID()
	if len(in.Muted) > 0 {
		m.mutedKey = Digest(in.Muted)
	}
}

func (s *session) addRecall(funcs template.FuncMap) {
	s.key.Name = s.nameOf
	funcs["chartmodRecall"], funcs["chartmodKeep"], funcs[footprint.TplFunc] = s.recall, s.keep, s.startTpl
	funcs[gapFunc] = func() string {
		s.unrepeatable++
		return ""
	}
}

// nameOf returns a word for a part of the top context that is no plain data, or "".
func (m *memory) nameOf(value any) string {
	if _, isCluster := value.(*common.Capabilities); isCluster {
		return m.cluster
	}
	if isFiles(value) && reflect.ValueOf(value).UnsafePointer() == m.ownFiles {
		return "files " + strconv.FormatUint(m.filesHash, 16)
	}
	return ""
}

// recall returns a helper's result for an argument. Where that is nil, the helper runs, and keep ends the call.
func (s *session) recall(index int, argument any) *result {
	h, key := s.helpers[index], &s.key
	key.Bytes = binary.AppendUvarint(append(key.Bytes[:0], h.id...), uint64(len(s.mutedKey)))
	key.Bytes, key.Maps = append(key.Bytes, s.mutedKey...), key.Maps[:0]
	if s.isSuspended || !key.Add(h.footprint, argument) {
		s.open = append(s.open, call{})
		return nil
	}
	if known := s.known.byKey[string(key.Bytes)]; known != nil {
		for _, e := range known.events {
			s.record(e)
		}
		return known
	}
	s.open = append(s.open, call{
		key: string(key.Bytes), inputs: slices.Clone(key.Maps),
		events: len(s.events), touched: len(s.journal.touched), unrepeatable: s.unrepeatable,
	})
	return nil
}

// keep remembers what a helper has printed, if that is all that it has done.
func (s *session) keep(text string) string {
	ended := s.open[len(s.open)-1]
	s.open = s.open[:len(s.open)-1]
	isInput := func(changed unsafe.Pointer) bool { return slices.Contains(ended.inputs, changed) }
	isRepeatable := ended.key != "" && ended.unrepeatable == s.unrepeatable
	if isRepeatable && !slices.ContainsFunc(s.journal.touched[ended.touched:], isInput) {
		s.known.keep(ended.key, &result{text, slices.Clone(s.events[ended.events:])})
	}
	return text
}
