package prove_test

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/prove"
	"chartmod/rewrite/outline"
)

const (
	page    = "templates/page.yaml"
	helpers = "templates/_helpers.tpl"
	values  = "values.yaml"
	schema  = "values.schema.json"

	metadata  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\n"
	configMap = metadata + "data:\n  size: small\n"
	pod       = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: app\nspec:\n" +
		"  containers:\n    - name: app\n      image: example/app:1\n"
	labelLines = "  {{- with .Values.labels }}\n  labels: {{ toJson . }}\n  {{- end }}\n"
)

type files = map[string]string

// A scenario is a chart, and what a pattern proposes for it.
type scenario struct {
	files   files // those of a parent start with ../parent/
	mend    mend
	beside  *mend // of another proposal, which comes first
	rival   *mend // with as much evidence as mend
	options rewrite.Options
}

// A mend is a candidate that names its places by their text.
type mend struct {
	file     string // page, unless it is set
	old, new string
	at       string // in page, where the site of the claims starts; change.Edited without it
	claims   []change.Claim
	keys     []change.Key
	riders   []change.Edit
}

var mayChangeDefaults = rewrite.Options{AllowDefaultChanges: true}

func chartFile(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 0.1.0\n" }

// region returns the region at a path such as spec.containers.
func region(field string) change.Region { return change.Region{Path: change.ParsePath(field)} }

func regions(field string) []change.Region { return []change.Region{region(field)} }

func given(key string, form change.Form) []change.Setting {
	return []change.Setting{{Path: change.ParsePath(key), Form: form}}
}

// when puts lines behind a switch that no own state turns, so that the last proof does not see them.
func when(lines string) string { return "{{- if .Values.debug }}\n" + lines + "{{- end }}\n" }

// addLabels adds lines to the metadata, and claims that they make a map arrive as the labels.
func addLabels(key, lines string) mend {
	want := change.Want{Region: region("metadata.labels"), Value: change.ParsePath(key)}
	return mend{
		old: "  name: app\n", new: "  name: app\n" + lines, at: "name: app",
		claims: []change.Claim{{Given: given(key, change.Map), Want: want}},
	}
}

// declaring adds the key of the first claim to the chart's documents.
func (m mend) declaring(as change.Type) mend {
	m.keys = []change.Key{{Path: m.claims[0].Given[0].Path, Types: []change.Type{as}, Description: "More labels."}}
	return m
}

// correctField gives a field of the pod's spec another line, and claims that this only corrects its name.
func correctField(old, line string) mend {
	field := func(line string) change.Region { return region("spec." + strings.Split(line, ":")[0]) }
	return mend{old: old, new: line, at: old, claims: []change.Claim{{
		Want:  change.Want{Region: field(line), Gone: change.UnknownField},
		Moves: []change.Shift{{From: field(old), To: field(line)}},
	}}}
}

func (m mend) candidate(t *testing.T, chart files, pass *rewrite.Pass) change.Candidate {
	t.Helper()
	file := cmp.Or(m.file, page)
	start := strings.Index(chart[file], m.old)
	if start < 0 {
		t.Fatalf("%s does not have %q", file, m.old)
	}
	edit := change.Edit{File: file, Start: start, End: start + len(m.old), Text: m.new}
	if added, isInsertion := strings.CutPrefix(m.new, m.old); isInsertion {
		edit.Start, edit.Text = edit.End, added
	}
	claims := slices.Clone(m.claims)
	for i := range claims {
		claims[i].At = m.site(t, chart, pass)
	}
	return change.Candidate{Edits: append([]change.Edit{edit}, m.riders...), Claims: claims, Keys: m.keys}
}

func (m mend) site(t *testing.T, chart files, pass *rewrite.Pass) int {
	t.Helper()
	if m.at == "" {
		return change.Edited
	}
	i := slices.IndexFunc(pass.Sites, func(s *outline.Site) bool {
		return s.File != nil && s.File.Name == page && s.Parent != nil && s.Offset == strings.Index(chart[page], m.at)
	})
	if i < 0 {
		t.Fatalf("no site starts at %q", m.at)
	}
	return pass.Sites[i].ID
}

const message = "the mend of the scenario"

func (s scenario) proposals(t *testing.T, pass *rewrite.Pass) (proposals []change.Proposal) {
	t.Helper()
	propose := func(message string, candidates ...change.Candidate) {
		first := candidates[0].Edits[0]
		proposal := change.Proposal{File: first.File, Offset: first.Start, Message: message, Candidates: candidates}
		proposals = append(proposals, proposal)
	}
	if s.beside != nil {
		propose("another mend", s.beside.candidate(t, s.files, pass))
	}
	candidates := []change.Candidate{s.mend.candidate(t, s.files, pass)}
	if s.rival != nil {
		candidates = append(candidates, s.rival.candidate(t, s.files, pass))
		candidates[1].Tied = true
	}
	propose(message, candidates...)
	return proposals
}

// An outcome is what became of a scenario's mend.
type outcome struct {
	change.Finding
	written files
}

// run takes the scenario through the real driver, so that every check has its say but the one that is named.
func (s scenario) run(t *testing.T, off string) outcome {
	t.Helper()
	tree := files{"app/Chart.yaml": chartFile("app")}
	for name, text := range s.files {
		tree[path.Join("app", name)] = text
	}
	root := testtool.Tree(t, tree)
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if dir, base := path.Split(name); base == "Chart.yaml" {
			chart := rewrite.Chart{Dir: filepath.Join(root, dir), Name: path.Base(dir), Version: "0.1.0"}
			s.options.Tree = append(s.options.Tree, chart)
		}
	}
	pattern := &rewrite.Pattern{Name: "scenario", Find: func(pass *rewrite.Pass) []change.Proposal {
		proverOf(pass).SwitchOff(off)
		for _, file := range pass.Files {
			if file.Text != s.files[file.Name] {
				return nil // This is a later round.
			}
		}
		return s.proposals(t, pass)
	}}
	result, err := rewrite.Run(filepath.Join(root, "app"), []*rewrite.Pattern{pattern}, s.options)
	if err != nil {
		t.Fatal(err)
	}
	o := outcome{written: files{}}
	for _, finding := range result.Findings {
		if finding.Message == message {
			o.Finding = finding
		} else if finding.Pattern == change.BadChart {
			t.Fatalf("the chart is broken: %+v", finding)
		}
	}
	for _, file := range result.Files {
		o.written[file.Name] = string(file.After)
	}
	return o
}

// proverOf reads the driver's prover by reflection, so that the product needs no way to switch a check off.
func proverOf(pass *rewrite.Pass) *prove.Prover {
	field := reflect.ValueOf(pass).Elem().FieldByName("try").Elem().FieldByName("prover")
	return (*prove.Prover)(field.UnsafePointer())
}
