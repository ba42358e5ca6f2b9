package misread

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/spelling"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/kube"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Undeclared returns the reads of keys that values.yaml does not have, where it has one that was evidently meant.
func Undeclared(pass *rewrite.Pass) (all []Misreading) {
	var keys []change.Path
	for _, operands := range byValue(pass, func(o outline.Operand) bool { return !declares(pass, o.Path) }) {
		if keys == nil {
			keys = keysOf(pass)
		}
		if m, found := (search{pass, operands[0].Path, operands}).among(keys); found {
			all = append(all, m)
		}
	}
	return all
}

// keysOf returns the keys of the defaults, and the others that templates read.
func keysOf(pass *rewrite.Pass) (keys []change.Path) {
	var walk func(at change.Path, value any)
	walk = func(at change.Path, value any) {
		section, _ := value.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(section)) {
			key := at.Child(name)
			keys = append(keys, key)
			walk(key, section[name])
		}
	}
	walk(nil, pass.Default(nil))
	for _, read := range pass.Reads {
		isFirst := len(read.Path) > 0 && pass.ReadsOf(read.Path)[0] == read
		if isFirst && !slices.Contains(read.Path, change.Each) && !declares(pass, read.Path) {
			keys = append(keys, read.Path)
		}
	}
	return keys
}

// A search looks for the key that some operands mean.
type search struct {
	*rewrite.Pass
	read     change.Path
	operands []outline.Operand
}

// A likeness is how the name of a key resembles the one that is read. The later ones say more.
type likeness int

const (
	unlike      likeness = iota
	wordLost             // existingLogClaim for existingTransactionLogClaim
	misplaced            // extraArgs for exporter.extraArgs
	oneLetter            // anotations for annotations
	regrouped            // image.pullSecrets for imagePullSecrets
	sameLetters          // serverName in other capitals, or with two letters swapped
)

// among returns the key with the most evidence.
func (s search) among(keys []change.Path) (best Misreading, found bool) {
	most, isShared := unlike, false
	if asked := s.askedFor(); asked != nil {
		keys = []change.Path{asked}
	}
	for _, key := range keys {
		like := resemblance(s.read, key)
		if like == unlike || like < most {
			continue
		}
		operands := s.misreading(key, like)
		switch {
		case len(operands) == 0 || !s.means(key, like, operands):
		case like == most:
			best.Doubt = "it may as well mean " + key.String()
			// A helper's nameOverride serves all the components that have such a key, and means none of them.
			isShared = like == misplaced && outline.IsPartial(operands[0].Step.File.Name)
		default:
			best, most = Misreading{Read: s.read, Meant: key, Operands: operands, Doubt: s.doubt(key, operands)}, like
			isShared = false
		}
	}
	return best, most != unlike && !isShared
}

// askedFor returns the value of the same name that a condition asks for just before the key is read, or nil.
func (s search) askedFor() change.Path {
	for _, o := range s.operands {
		g := o.Step.Guards
		isPlain := g != nil && g.Want && g.Branch != nil && g.Branch.Kind == tmpl.If && g.Expr.Op == outline.Value
		if isPlain && g.Expr.Path.Last() == s.read.Last() && declares(s.Pass, g.Expr.Path) {
			return g.Expr.Path
		}
	}
	return nil
}

func resemblance(read, key change.Path) likeness {
	common := shared(read, key)
	a, b := read[common:], key[common:]
	switch {
	case len(a) == 0 || len(b) == 0:
		return unlike
	case len(a) == len(b):
		return stepwise(a, b)
	case len(a) == len(b)+1 && a[1:].Equal(b), len(b) == len(a)+1 && b[1:].Equal(a):
		return misplaced
	case strings.EqualFold(a[0][:min(len(a[0]), 1)], b[0][:min(len(b[0]), 1)]) &&
		strings.EqualFold(strings.Join(a, ""), strings.Join(b, "")):
		return regrouped
	}
	return unlike
}

// stepwise compares two paths of one length, whose first steps differ.
func stepwise(a, b change.Path) likeness {
	like := sameLetters
	for i := range a {
		switch slip := spelling.Between(a[i], b[i]); {
		case a[i] == b[i], slip > spelling.Letter, spelling.IsEvident(a[i], b[i]):
		case slip == spelling.Letter && like == sameLetters:
			like = oneLetter
		case len(a) == 1 && lacksWord(a[0], b[0]):
			return wordLost
		default:
			return unlike
		}
	}
	return like
}

// lacksWord reports whether a name is another without one of its inner words.
func lacksWord(name, full string) bool {
	if len(full) <= len(name) || name == "" || name[0] != full[0] || name[len(name)-1] != full[len(full)-1] {
		return false
	}
	words, all := change.Words(name), change.Words(full)
	for i := 1; i < len(all)-1 && len(words) > 2; i++ {
		if slices.Equal(words, slices.Concat(all[:i], all[i+1:])) {
			return true
		}
	}
	return false
}

// misreading returns the operands to edit. There are none where the chart reads both keys on purpose.
func (s search) misreading(key change.Path, like likeness) (operands []outline.Operand) {
	for _, o := range s.operands {
		switch {
		case fallsBack(o, key), s.choosesBetween(o, key, like):
			return nil
		case like == misplaced && !s.isAtHome(key, o):
		case spells(o, key) && !s.isRefusal(o) && !isNilSafeSection(o):
			operands = append(operands, o)
		}
	}
	return operands
}

// isNilSafeSection matches the `.Values.agent` of `(.Values.agent).key`.
func isNilSafeSection(o outline.Operand) bool {
	if len(o.Calls) == 0 {
		return false
	}
	_, isChain := o.Calls[len(o.Calls)-1].Node.(*parse.ChainNode)
	return isChain
}

// choosesBetween matches the old and the new name of a key:
//
//	{{ if .Values.imageTag }}...{{ else }}{{ .Values.image.tag }}{{ end }}
func (s search) choosesBetween(o outline.Operand, key change.Path, like likeness) bool {
	isTypo := like == sameLetters && !strings.EqualFold(s.read.String(), key.String())
	return !isTypo && slices.ContainsFunc(s.ReadsOf(key), func(read *outline.Read) bool {
		if read.File != o.Step.File || read.Expr.Node == nil {
			return false
		}
		at := int(read.Expr.Node.Position())
		if o.Step.Opens == nil {
			return o.Step.Holds(at)
		}
		branch := o.Step.Opens.Branch
		inBody := len(branch.Body) > 0 && branch.Tag.End <= at && at < branch.Body[len(branch.Body)-1].End
		return branch.Of.Holds(at) && !inBody
	})
}

// isRefusal reports whether an operand only asks for a retired key, in order to fail or to warn.
func (s search) isRefusal(o outline.Operand) bool {
	if o.Step.Opens == nil {
		return false
	}
	isItsOwn := func(demand outline.Demand) bool { return demand.Needs == nil && demand.Guards.Within(o.Step.Opens) }
	if slices.ContainsFunc(s.Demands[o.Step.Template], isItsOwn) {
		return true
	}
	for node := range tmpl.Walk(o.Step.Opens.Branch.Body) {
		text := strings.ToLower(o.Step.File.Source(node.Span))
		if node.Kind == tmpl.Text && strings.Contains(text, "deprecat") {
			return true
		}
	}
	return false
}

// means weighs what the chart says beside the names. The less they are alike, the more it takes.
func (s search) means(key change.Path, like likeness, operands []outline.Operand) bool {
	about, meant := s.About(s.read), s.About(key)
	isDocumented := about.Prose != "" || len(about.SchemaTypes) > 0
	isOffered := declares(s.Pass, key) || meant.Commented || meant.Prose != "" && !isDocumented
	switch {
	case about.Declared || about.Commented || !isOffered:
		return false
	case like == sameLetters:
		return !isDocumented || s.NeverRead(key)
	case s.InSubchart(s.read) || s.InSubchart(key) || s.read[0] == "global" || key[0] == "global":
		return false // The keys of other charts are not all in sight.
	case !s.fits(key):
		return false
	case like == misplaced && slices.Contains(kube.SchedulingFields(), key.Last()):
		return false // Which key a pod reads is for the patterns for pods to say.
	case like == misplaced && (isDocumented || isAnOverride(operands[0]) && !IsEmpty(s.Default(key))):
		return false
	}
	isSwitch := change.TypeOf(s.Default(key)) == change.Boolean
	losesItsValue := !isSwitch && onlyTested(s.Pass, key) && !onlyTested(s.Pass, s.read)
	return losesItsValue || s.isNilPointer(operands) && like != wordLost || s.NeverRead(key) ||
		!isDocumented && s.isStray(key, like)
}

// isAnOverride matches a helper's optional value, which a section's key with a default of its own is not meant for:
//
//	{{ default .Chart.Name .Values.nameOverride }}
func isAnOverride(o outline.Operand) bool {
	isDefault := func(call *outline.Expr) bool { return call.Is("default") }
	return outline.IsPartial(o.Step.File.Name) && len(o.Path) == 1 && slices.ContainsFunc(o.Calls, isDefault)
}

// isStray reports whether a name that the chart nowhere speaks of is a slip, although other lines read the key well:
// a switch that has lost a dot or a letter, or a word that is printed as nothing.
func (s search) isStray(key change.Path, like likeness) bool {
	if change.TypeOf(s.Default(key)) == change.Boolean {
		return (like == regrouped || like == oneLetter) && onlyTested(s.Pass, s.read)
	}
	printsNothing := len(s.PrintsOf(s.read)) > 0 && !s.Used(s.read, outline.Tested, outline.Probed) &&
		!slices.ContainsFunc(s.PrintsOf(s.read), func(site *outline.Site) bool { return !site.Print.Only("quote") })
	isOfOneComponent := like == regrouped || like == misplaced && shared(s.read, key) > 0
	return isOfOneComponent && printsNothing && !IsEmpty(s.Default(key))
}

// fits reports whether a key has the shape that the templates take the misread one to have.
func (s search) fits(key change.Path) bool {
	shape := change.TypeOf(s.Default(key))
	isSection := shape == change.Object && !IsEmpty(s.Default(key))
	if s.Used(s.read, outline.Ranged, outline.Paired) || len(s.ReadsBelow(s.read)) > 0 {
		return shape == "" || shape.Collection()
	}
	printsAWord := func(site *outline.Site) bool { return site.Print.Only("quote", "squote", "default", "b64enc") }
	if shape.Collection() && slices.ContainsFunc(s.PrintsOf(s.read), printsAWord) {
		return false
	}
	return !isSection || !onlyTested(s.Pass, s.read)
}

// isNilPointer reports whether an operand goes through a section that is absent, and that the chart never offers.
func (s search) isNilPointer(operands []outline.Operand) bool {
	section := s.read.Parent()
	return AbsentSections(s.Pass, s.read) > 0 && !s.About(section).Commented &&
		slices.ContainsFunc(operands, func(o outline.Operand) bool { return !Guarded(o, section) })
}

// Guarded reports whether an operand's tag, or a condition around it, asks whether a section is there.
func Guarded(o outline.Operand, section change.Path) bool {
	asks := func(e *outline.Expr) bool {
		return e.Calls("hasKey") || slices.ContainsFunc(e.Values(), func(value *outline.Expr) bool {
			return value.Node != o.Node && value.Path.Within(section) && !value.Path.Equal(o.Path)
		})
	}
	holdsIt := func(g *outline.Guard) bool {
		isItself := func(value *outline.Expr) bool { return value.Path.Equal(o.Path) }
		return asks(g.Expr) || slices.ContainsFunc(g.Expr.Values(), isItself)
	}
	return asks(o.Step.Expr) || slices.ContainsFunc(o.Step.Guards.All(), holdsIt)
}

// isAtHome reports whether the lines around an operand are about the section of a key: a value that they read
// just before or after it is in there, or that a condition around it asks for.
func (s search) isAtHome(key change.Path, o outline.Operand) bool {
	home := key[:min(shared(s.read, key)+1, len(key)-1)]
	if len(key) < len(s.read) || s.askedFor() != nil {
		return true // The section that is too much is no other component's, or the condition names the key.
	}
	isAbout := func(g *outline.Guard) bool {
		return slices.ContainsFunc(g.Expr.Values(), func(value *outline.Expr) bool { return value.Path.Within(home) })
	}
	isInAHelper := outline.IsPartial(o.Step.File.Name) // It has no neighbours.
	if slices.ContainsFunc(o.Step.Guards.All(), isAbout) || isInAHelper && s.isNilPointer([]outline.Operand{o}) {
		return true
	}
	const neighbours = 2
	isElsewhere := func(read *outline.Read) bool { return read.File != o.Step.File }
	reads := slices.DeleteFunc(slices.Clone(s.ReadsIn(o.Step.Template)), isElsewhere)
	at := slices.IndexFunc(reads, func(read *outline.Read) bool { return read.Expr.Node == o.Node })
	before := slices.Clone(reads[:max(at, 0)])
	slices.Reverse(before)
	isItself := func(read *outline.Read) bool { return read.Path.Within(s.read) || len(read.Path) == 0 }
	isInHome := func(read *outline.Read) bool { return read.Path.Within(home) }
	return at >= 0 && slices.ContainsFunc([][]*outline.Read{before, reads[at:]}, func(side []*outline.Read) bool {
		others := slices.DeleteFunc(slices.Clone(side), isItself)
		return slices.ContainsFunc(others[:min(len(others), neighbours)], isInHome)
	})
}

// doubt says why it may be wrong to have some operands read a key, or returns "".
func (s search) doubt(key change.Path, operands []outline.Operand) string {
	staysBehind := func(o outline.Operand) bool {
		isEdited := slices.ContainsFunc(operands, func(edited outline.Operand) bool { return edited.Node == o.Node })
		return !isEdited && o.Step.Opens == nil && spells(o, key)
	}
	shape := change.TypeOf(s.Default(key))
	if i := slices.IndexFunc(s.operands, staysBehind); i >= 0 && (shape == change.String || shape == change.Number) {
		return s.operands[i].Step.File.Name + " prints " + s.read.String() + " too, and may have to agree with it"
	}
	if helper := s.unfollowedReader(); helper != "" {
		return "the helper " + helper + " reads " + s.read.String() + " too, and its callers are not known"
	}
	isAField := func(path change.Path) bool { return kube.Usual(path.Last()).Known() }
	isRespelt := s.read.Parent().Equal(key.Parent()) && spelling.Between(s.read.Last(), key.Last()) != spelling.None
	if isRespelt && isAField(s.read) && !isAField(key) && s.NeverRead(key) {
		return "Kubernetes spells it " + s.read.Last() + " too, so values.yaml has the wrong name"
	}
	if s.About(s.read).Prose != "" && s.About(key).Prose == "" && s.NeverRead(key) {
		return "the chart's docs name " + s.read.String() + ", so values.yaml may have the wrong name"
	}
	return ""
}

// unfollowedReader returns a helper that writes the misread name, and that the outline has found no call of, or "".
// If it runs all the same, an edit of the other lines would turn on half of a feature.
func (s search) unfollowedReader() string {
	written := regexp.MustCompile(regexp.QuoteMeta(".Values."+s.read.String()) + `\b`)
	for _, name := range s.HelperNames() {
		h := s.Helper(name)
		if h.Own && written.MatchString(h.File.Source(h.Node.Span)) && len(s.StepsAt(h.File.Name, h.Node.Span)) == 0 {
			return name
		}
	}
	return ""
}
