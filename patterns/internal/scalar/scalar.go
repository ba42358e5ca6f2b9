// Package scalar finds the numbers, switches and words that a template gives the wrong type, and the edits that
// mend them. Each kind of fault has a file. All ask first what the chart itself shows of a value.
package scalar

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// garbled lets a form change that had the claim's fault before, and so was of no use to anybody.
var garbled = []change.Form{change.Garbled}

// misspeltNumber is how Go prints a large number, or one under the wrong verb.
var misspeltNumber = regexp.MustCompile(`\de\+\d\d|%!\w\((float64|int64|bool)=`)

// Explains reports whether a problem is about the type of a scalar, or about an item that should be one.
func Explains(problem rewrite.Problem) bool {
	text, _ := problem.Value.(string)
	switch {
	case problem.Kind == change.GoFormat:
		return misspeltNumber.MatchString(text) || !problem.NeedsASample
	case problem.Kind != change.WrongType || problem.Site == nil:
		return false
	case change.TypeOf(problem.Value).Collection(): // As the value of a key, it is for the patterns of depth and JSON.
		return !problem.NeedsASample && problem.Field.Last() == change.Each && !problem.Site.Opens()
	}
	isWord := text != "" && !strings.Contains(text, "<nil>")
	wantsScalar := !problem.Site.Type().Shape().Collection()
	// The site prints a whole map, such as annotations, and this is an entry of it.
	isAnEntry := len(problem.Field) > len(problem.Site.Path()) && (!isWord || !problem.NeedsASample)
	return (isNumberOrSwitch(problem.Value) || isWord) && (wantsScalar || isAnEntry)
}

// actions returns the actions that print into a manifest and that match, each with a site for every caller.
func actions(pass *rewrite.Pass, match func(*outline.Site) bool) [][]*outline.Site {
	var sites []*outline.Site
	for _, site := range pass.Sites {
		isPrinted := site.Print != nil && !site.Doc.Detached && !site.Print.Inlined && isManifest(site.Doc.Template)
		if isPrinted && site.Print.Position < outline.InKey && match(site) {
			sites = append(sites, site)
		}
	}
	return outline.ByPlace(sites, func(site *outline.Site) *outline.Site { return site })
}

func isManifest(template string) bool {
	return !outline.IsNotes(template) && !outline.IsPartial(template)
}

// isWhole reports whether an action is all of a scalar, but for the quotes that may be written around it.
func isWhole(site *outline.Site, quote string) bool {
	p := site.Print
	if site.Block != nil || p.Indent != nil || p.Position == outline.Alone || site.Node.Tag.TrimLeft {
		return false
	}
	line, _, _ := strings.Cut(site.Parent.Inline, " #")
	return strings.TrimSpace(line) == quote+outline.Hole+quote
}

// fillsString reports whether an action is, without any quotes, a field that Kubernetes wants as a string.
func fillsString(site *outline.Site) bool {
	isQuoted := site.Print.Calls("quote", "squote", "toJson", "b64enc", "sha256sum") || site.Print.Uses("quote", "squote")
	return isWhole(site, "") && !isQuoted && site.Type().Shape() == change.String
}

// holdsText reports whether a field is free text, such as an env value or an annotation, rather than a name.
func holdsText(field *outline.Site) bool {
	return field.Parent.Type().Name() == "EnvVar" && field.Key == "value" || field.Parent.Type().Free()
}

// fieldOf returns the region of the field that an action prints into, and the site that a claim about it is at.
func fieldOf(site *outline.Site) (region change.Region, at int) {
	if key := site.Parent; site.Block == nil && key.KeyEnd > 0 && key.Guards == site.Guards {
		return change.Region{Path: change.Path{key.Key}, Beside: true}, key.ID
	}
	return change.Region{Path: site.Path()}, site.ID
}

// ridOf returns the claim that the field of an action no longer has a kind of problem.
func ridOf(problem change.ProblemKind, site *outline.Site, given ...change.Setting) change.Claim {
	region, at := fieldOf(site)
	return change.Claim{
		At: at, Given: given, Want: change.Want{Region: region, Gone: problem},
		Drops: []change.Region{region}, Ends: garbled,
	}
}

// wordClaims say that an action's value renders and arrives as it is spelt, and that a form which Kubernetes refused
// for its type may change.
func wordClaims(site *outline.Site, given ...change.Setting) []change.Claim {
	path := site.Print.Path()
	renders := ridOf(change.Fails, site, given...)
	renders.Want.Value, renders.Want.As, renders.Ends = path, change.Word, nil
	return []change.Claim{renders, ridOf(change.WrongType, site, change.Setting{Path: path, Form: change.Set})}
}

// propose returns a suspect with a candidate for each way, the best first.
func propose(place outline.Place, message string, claims []change.Claim, ways ...[]change.Edit) change.Proposal {
	proposal := change.Proposal{File: place.File, Offset: place.Offset, Message: message, Suspect: true}
	for _, edits := range ways {
		proposal.Candidates = append(proposal.Candidates, change.Candidate{Edits: edits, Claims: claims})
	}
	return proposal
}

// subject names what an action prints.
func subject(site *outline.Site) string {
	if path := site.Print.Path(); len(path) > 0 {
		return path.String()
	}
	return "what this action prints"
}

// pipeline returns what an action prints, as it is written. A `template` becomes the `include` that can be piped.
func pipeline(site *outline.Site) string {
	text := site.File.Source(site.Node.Tag.Inner)
	if site.Node.Kind != tmpl.Template {
		return text
	}
	text = "include" + strings.TrimPrefix(text, "template")
	if site.Node.Tag.Pipe == nil {
		return text + " nil"
	}
	return text
}

// printing returns the edit that gives an action another pipeline.
func printing(site *outline.Site, pipeline string) change.Edit {
	return splice.Replace(site.File, site.Node.Tag.Inner, pipeline)
}

// A call is a function call in some tag, as one caller reaches it.
type call struct {
	*outline.Expr
	step *outline.Step
}

// calls returns the calls of some functions in all that manifests are made from, once for each caller.
func calls(pass *rewrite.Pass, functions ...string) []call {
	var found []call
	var visit func(*outline.Step, *outline.Expr)
	visit = func(step *outline.Step, e *outline.Expr) {
		if e.Op != outline.Call || e.Borrowed {
			return
		}
		if _, isWritten := e.Node.(*parse.CommandNode); isWritten && e.Is(functions...) {
			found = append(found, call{e, step})
		}
		for _, arg := range e.Args {
			visit(step, arg)
		}
	}
	for _, step := range pass.Steps {
		if step.Expr != nil && isManifest(step.Template) {
			visit(step, step.Expr)
		}
	}
	return found
}

func (c call) place() outline.Place {
	return outline.Place{File: c.step.File.Name, Offset: c.step.File.SpanOf(c.Node).Start}
}

// operand returns the span of an argument that is one word, such as .Values.port or 3, and that word.
func (c call) operand(arg *outline.Expr) (span tmpl.Span, text string, ok bool) {
	if arg.Node == nil || !c.step.Holds(int(arg.Node.Position())) {
		return span, "", false
	}
	if _, isCommand := arg.Node.(*parse.CommandNode); isCommand {
		return span, "", false
	}
	span = c.step.File.SpanOf(arg.Node)
	return span, c.step.File.Source(span), true
}

// groupBy returns the calls that have the same key, in the order in which the keys first appear.
func groupBy[K comparable](all []call, key func(call) K) [][]call {
	var groups [][]call
	index := map[K]int{}
	for _, c := range all {
		i, seen := index[key(c)]
		if !seen {
			i, index[key(c)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	return groups
}

// actionOf returns the site of a step that prints straight into a manifest, or nil.
func actionOf(pass *rewrite.Pass, step *outline.Step) *outline.Site {
	i := slices.IndexFunc(pass.Sites, func(site *outline.Site) bool {
		return site.Print != nil && site.Print.Expr == step.Expr && !site.Doc.Detached && !site.Print.Inlined
	})
	if i < 0 {
		return nil
	}
	return pass.Sites[i]
}

// claimAbout returns the claim that a step no longer causes a kind of problem. Where the step prints nothing itself,
// its result may end up anywhere in the template, and the claim is at a key that is written whenever the step runs.
func claimAbout(
	pass *rewrite.Pass, step *outline.Step, problem change.ProblemKind, given change.Setting,
) []change.Claim {
	if site := actionOf(pass, step); site != nil && site.Print.Position != outline.Alone && !site.Print.Breaks() {
		return []change.Claim{ridOf(problem, site, given)}
	}
	for _, site := range slices.Backward(pass.Sites) {
		isOwnKey := site.File.Name == step.Template && site.Doc.Template == step.Template && site.KeyEnd > 0
		if isOwnKey && step.Guards.Within(site.Guards) {
			return []change.Claim{{
				At: site.ID, Given: []change.Setting{given}, Want: change.Want{Gone: problem},
				Drops: []change.Region{{}}, Ends: garbled,
			}}
		}
	}
	return nil
}
