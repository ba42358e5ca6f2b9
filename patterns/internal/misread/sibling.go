package misread

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
)

// Siblings returns the reads of another component's key, in the templates of a component that has that key too
// and has no use for it.
func Siblings(pass *rewrite.Pass) (all []Misreading) {
	s := siblings{pass, map[string]string{}, map[[2]string][]string{}}
	isForeign := func(o outline.Operand) bool {
		key, g := s.own(o), o.Step.Guards
		isMismatch := g != nil && g.Expr.Op == outline.Value && g.Expr.Path.Equal(key)
		return key != nil && !isMismatch
	}
	for _, operands := range byValue(pass, isForeign) {
		for len(operands) > 0 {
			m := Misreading{Read: operands[0].Path, Meant: s.own(operands[0])}
			isIts := func(o outline.Operand) bool { return s.own(o).Equal(m.Meant) }
			m.Operands = slices.DeleteFunc(slices.Clone(operands), func(o outline.Operand) bool { return !isIts(o) })
			if operands = slices.DeleteFunc(operands, isIts); !s.isCopied(m) {
				continue
			}
			if !IsEmpty(pass.Default(m.Meant)) {
				m.Doubt = "the default of " + m.Meant.String() + " would hide " + m.Read.String() + " from those who set it"
			}
			all = append(all, m)
		}
	}
	return all
}

type siblings struct {
	*rewrite.Pass
	owners map[string]string      // by template
	named  map[[2]string][]string // by template and outer section
}

// own returns the key that the component of an operand's template has for it, where the operand names another
// component's and the template does not use its own. The scheduling keys are left to the patterns for pods.
func (s siblings) own(o outline.Operand) change.Path {
	template := o.Step.Template
	if len(o.Path) < 2 || o.Step.File.Name != template || o.Path[0] == "global" {
		return nil
	}
	depth, owner := s.rival(template, o.Path)
	if owner == "" || slices.Contains(kube.SchedulingFields(), o.Path.Last()) {
		return nil
	}
	key := o.Path[:depth].Child(owner).Child(o.Path[depth+1:]...)
	isUsedHere := func(read *outline.Read) bool { return read.Doc.Template == template && read.Use != outline.Tested }
	isUsed := slices.ContainsFunc(s.ReadsOf(key), isUsedHere) || slices.ContainsFunc(s.ReadsBelow(key), isUsedHere)
	isNamedAfterIt := names(template, o.Path[depth]) > names(template, owner)
	if isUsed || isNamedAfterIt || !spells(o, key) || fallsBack(o, key) {
		return nil
	}
	if isOffered := declares(s.Pass, key) || onlyTested(s.Pass, key); !isOffered {
		return nil
	}
	return key
}

// rival returns the step at which a value leaves the section that a template is about, and that section's name, or "".
// In servicemonitor.yaml, metrics.prometheusRule.namespace leaves serviceMonitor at step 1.
func (s siblings) rival(template string, value change.Path) (depth int, owner string) {
	if owner := s.owner(template); owner != "" && owner != value[0] {
		return 0, owner
	}
	for depth := 1; depth < len(value)-1; depth++ {
		if named := s.namedIn(template, value[:depth]); len(named) == 1 && names(template, value[depth]) == 0 {
			return depth, named[0]
		}
	}
	return 0, ""
}

// namedIn returns the sections inside another that a template's name has.
func (s siblings) namedIn(template string, outer change.Path) []string {
	key := [2]string{template, outer.String()}
	named, known := s.named[key]
	if known {
		return named
	}
	sections, _ := s.Default(outer).(map[string]any)
	for section, value := range sections {
		if change.TypeOf(value) == change.Object && names(template, section) > 0 {
			named = append(named, section)
		}
	}
	s.named[key] = named
	return named
}

// names returns where the name of a section ends in that of a template, or 0. In redis-slave-svc.yaml the later
// word is the narrower one.
func names(template, section string) int {
	file, name := strings.TrimSuffix(strings.TrimPrefix(template, "templates/"), path.Ext(template)), letters(section)
	if !strings.Contains(letters(file), name) {
		return 0 // Most names are not there, and splitting is slow.
	}
	words := change.Words(file)
	for end := len(words); end > 0; end-- {
		for start := range end {
			if strings.Join(words[start:end], "") == name {
				return end
			}
		}
	}
	return 0
}

// letters returns a name's letters and digits in lower case.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// dominance is how many times more often than any other a template reads the section that it is about.
const dominance = 3

// owner returns the section of the component that a template is about: the one that it reads by far the most,
// or else the only one that its name has.
func (s siblings) owner(template string) string {
	owner, known := s.owners[template]
	if known {
		return owner
	}
	counts := map[string]int{}
	for _, read := range s.ReadsIn(template) {
		if len(read.Path) > 1 && read.File.Name == template {
			counts[read.Path[0]]++
		}
	}
	if named := s.namedIn(template, nil); len(named) == 1 {
		owner = named[0]
	}
	for section, count := range counts {
		dominates := count > dominance
		for other, theirs := range counts {
			dominates = dominates && (other == section || count >= dominance*theirs)
		}
		if dominates {
			owner = section
		}
	}
	if s.InSubchart(change.Path{owner}) {
		owner = ""
	}
	s.owners[template] = owner
	return owner
}

// isCopied reports whether the lines stem from the sibling's own template, and were left with its name.
func (s siblings) isCopied(m Misreading) bool {
	depth := shared(m.Read, m.Meant)
	isTheSiblings := func(read *outline.Read) bool {
		if depth > 0 {
			return names(read.Doc.Template, m.Read[depth]) > 0
		}
		return s.owner(read.Doc.Template) == m.Read[0]
	}
	if !slices.ContainsFunc(s.ReadsOf(m.Read), isTheSiblings) || !s.describesItself(m) {
		return false
	}
	// A policy or a Service may select by a component's own key, although its pods never get it.
	shape := change.TypeOf(s.Default(m.Meant))
	inPod := func(o outline.Operand) bool { return s.hasPod(o.Step.Template) }
	readsInPod := func(read *outline.Read) bool { return s.hasPod(read.Doc.Template) }
	missesItsPod := shape.Collection() && IsEmpty(s.Default(m.Meant)) && slices.ContainsFunc(m.Operands, inPod) &&
		len(s.ReadsOf(m.Meant)) > 0 && !slices.ContainsFunc(s.ReadsOf(m.Meant), readsInPod)
	return missesItsPod || onlyTested(s.Pass, m.Meant) || s.NeverRead(m.Meant)
}

func (s siblings) hasPod(template string) bool {
	return slices.ContainsFunc(s.Outline.Pods(), func(pod outline.Pod) bool { return pod.Site.Doc.Template == template })
}

// describesItself reports whether a value sets a property of the template's own object. A word in an argument,
// an address or a switch may well be about the sibling.
func (s siblings) describesItself(m Misreading) bool {
	prints := slices.DeleteFunc(slices.Clone(s.PrintsOf(m.Read)), func(site *outline.Site) bool {
		return !slices.ContainsFunc(m.Operands, func(o outline.Operand) bool { return o.Step.Template == site.Doc.Template })
	})
	pointsAway := func(site *outline.Site) bool {
		isPointer := func(step string) bool { return slices.Contains(pointers, step) }
		return site.Block != nil || slices.ContainsFunc(site.Path(), isPointer)
	}
	if slices.ContainsFunc(prints, pointsAway) {
		return false
	}
	if shown := s.Shown(m.Meant); len(shown) > 0 && shown[0].Collection() {
		return !onlyAsked(m.Operands)
	}
	isOwnField := func(site *outline.Site) bool {
		key := site.Parent.Key
		return key == m.Read.Last() && key != "name" && key != "port" && site.Print.Position == outline.AfterKey
	}
	return slices.ContainsFunc(prints, isOwnField)
}

// pointers are the fields under which an object speaks of others.
var pointers = []string{"data", "stringData", "backend", "from", "to", "subjects", "valueFrom", "value"}

// onlyAsked reports whether some operands are all in the conditions of an `if`.
func onlyAsked(operands []outline.Operand) bool {
	return !slices.ContainsFunc(operands, func(o outline.Operand) bool { return !isIf(o.Step) })
}
