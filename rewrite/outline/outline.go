package outline

import (
	"path"
	"slices"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// MaxSites is how many sites a chart may have, with its helpers expanded.
const MaxSites = 1_000_000

// An Outline is the outline of one chart's own templates.
type Outline struct {
	Files          []*tmpl.File
	Sites          []*Site
	Documents      []*Document
	Reads          []*Read
	Steps          []*Step
	Missing        []string            // helpers that are called, and that nothing defines
	AsksForUpgrade bool                // some template reads .Release.IsUpgrade or IsInstall
	Demands        map[string][]Demand // by template

	spent      int // nodes and lines walked
	library    []*tmpl.File
	parts      map[*tmpl.File]*Outline // of each template alone
	helpers    map[string]*Helper
	expansions map[string]*Expansion
	readsOf    map[string][]*Read
	readsBelow map[string][]*Read
	readsIn    map[string][]*Read
	printsOf   map[string][]*Site
	merged     []change.Path      // sections that are merged with others
	sought     []change.Path      // values that get a default only while they are absent
	textOrNot  []change.Path      // values of which a template asks whether they are strings
	stepsOf    map[string][]*Step // by template
	stepsIn    map[string][]*Step
	hashes     map[string][]*Step // by template
	counted    []change.Path
	operands   []Operand
	sitesAt    map[Place][]*Site
}

// A Read is one use of a value.
type Read struct {
	Path   change.Path
	Use    Use
	Doc    *Document
	Guards *Guard
	File   *tmpl.File
	Expr   *Expr
}

// A Use is what a template does with a value that it reads.
type Use int

// The uses.
const (
	Passed   Use = iota // bound, or handed to a function that is none of the below
	Tested              // a condition asks whether it is empty
	Compared            // with a word
	Probed              // hasKey asks for it
	Ranged              // its items are read
	Paired              // its keys and entries are read
	Dumped              // it is printed or encoded whole
)

// A Demand is a call of required or fail.
type Demand struct {
	Guards *Guard
	Needs  *Expr // what must not be empty; nil for fail
}

// IsPartial reports whether Helm does not render a file by itself: it holds helpers, or goes to tpl.
func IsPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") || IsTplFile(name) }

// IsNotes reports whether Helm shows what a template prints, rather than installing it.
func IsNotes(template string) bool { return strings.HasSuffix(template, "NOTES.txt") }

// pathKey ends each step with a zero byte, so that the key "" differs from no key at all.
func pathKey(path change.Path) string {
	if len(path) == 0 {
		return ""
	}
	return strings.Join(path, "\x00") + "\x00"
}

// Helper returns the named template, or nil.
func (o *Outline) Helper(name string) *Helper { return o.helpers[name] }

// ReadsOf returns the reads of exactly that value.
func (o *Outline) ReadsOf(path change.Path) []*Read { return o.readsOf[pathKey(path)] }

// ReadsIn returns the reads that a template's render makes, those in helpers too.
// A partial is taken to be included by its file name, with the top context.
func (o *Outline) ReadsIn(template string) []*Read {
	if _, known := o.readsIn[template]; !known && IsPartial(template) {
		aside := o.aside()
		if i := slices.IndexFunc(o.Files, func(file *tmpl.File) bool { return file.Name == template }); i >= 0 {
			aside.walk(o.Files[i], true)
		}
		o.readsIn[template] = aside.Reads
	}
	return o.readsIn[template]
}

// ReadsBelow returns the reads of the value's entries and items, at any depth.
func (o *Outline) ReadsBelow(path change.Path) []*Read { return o.readsBelow[pathKey(path)] }

// PrintsOf returns the actions that print that value.
func (o *Outline) PrintsOf(path change.Path) []*Site { return o.printsOf[pathKey(path)] }

// Counted reports whether a template counts up to a value, so that a large one would take a render for ever.
func (o *Outline) Counted(path change.Path) bool { return slices.ContainsFunc(o.counted, path.Equal) }

// TextOnly reports whether the templates print a value only as the text that it is.
func (o *Outline) TextOnly(path change.Path) bool {
	encodes := func(s *Site) bool { return s.Print.Dumps() || s.Print.Uses("toJson") }
	return len(o.PrintsOf(path)) > 0 && !slices.ContainsFunc(o.PrintsOf(path), encodes)
}

// NamesOnly reports whether the templates take a value as a list of words, and print each as `- name: WORD`.
func (o *Outline) NamesOnly(path change.Path) bool {
	items := o.PrintsOf(path.Child(change.Each))
	isOther := func(s *Site) bool { return s.Print.Dumps() || s.Parent.Key != "name" }
	return len(items) > 0 && !slices.ContainsFunc(items, isOther)
}

// Used reports whether a template puts the value to one of those uses.
func (o *Outline) Used(path change.Path, uses ...Use) bool {
	return slices.ContainsFunc(o.ReadsOf(path), func(read *Read) bool { return slices.Contains(uses, read.Use) })
}
