package scalar

import (
	"regexp"
	"slices"
	"strconv"
	"text/template/parse"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

// Defaults matches a default that takes the place of false, or of a 0 that means something:
//
//	checkCertificate: {{ .Values.checkCertificate | default true }}
func Defaults(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for _, callers := range groupBy(calls(pass, "default"), call.place) {
		var claims []change.Claim
		for _, c := range callers {
			if form := c.swallows(pass); form != "" {
				given := change.Setting{Path: c.Args[1].Path, Form: form}
				claims = append(claims, claimAbout(pass, c.step, change.Swallowed, given)...)
			}
		}
		if len(claims) == 0 {
			continue
		}
		c, given := callers[0], claims[0].Given[0]
		span, fallback, _ := c.operand(c.Args[0])
		_, operand, _ := c.operand(c.Args[1])
		empty := map[change.Form]string{change.False: "false", change.Zero: "0"}[given.Form]
		message := given.Path.String() + " cannot be " + empty + ", as `default " + fallback + "` takes its place"
		edit := splice.Replace(c.step.File, span, unless(operand, empty, fallback))
		proposals = append(proposals, propose(c.place(), message, withoutEnds(claims), []change.Edit{edit}))
	}
	return proposals
}

// unless returns a default that gives way to one empty value. Null and "" still get the fallback.
func unless(operand, empty, fallback string) string {
	test := "(toString " + operand + ") " + strconv.Quote(empty)
	if fallback == "true" {
		return "(ne " + test + ")"
	}
	if bringsQuotes(fallback) {
		empty = strconv.Quote(empty)
	}
	return "(eq " + test + " | ternary " + empty + " " + fallback + ")"
}

func withoutEnds(claims []change.Claim) []change.Claim {
	for i := range claims {
		claims[i].Ends = nil
	}
	return claims
}

// swallows returns the form that a call of default drops although it means something, or "".
func (c call) swallows(pass *rewrite.Pass) change.Form {
	if len(c.Args) != 2 || c.Args[0].Op != outline.Literal || c.Args[0].Borrowed || c.Args[1].Op != outline.Value {
		return ""
	}
	_, _, isWord := c.operand(c.Args[1])
	_, isNumber := c.Args[0].Node.(*parse.NumberNode)
	switch fallback, path := c.Args[0].Literal, c.Args[1].Path; {
	case !isWord || len(path) == 0 || asksForType(c.step.Guards):
	case fallback == true, fallback == "true" && isSwitch(pass, path):
		if !isHeededElsewhere(pass, c) {
			return change.False
		}
	case isNumber && fallback != 0.0:
		site := actionOf(pass, c.step)
		refusesZero := func(other *outline.Site) bool { return isField(other, "minReplicas") }
		isMeant := site != nil && (takesZero(site) || isField(site, "replicas"))
		if isMeant && !showsZero(pass, path) && !slices.ContainsFunc(pass.PrintsOf(path), refusesZero) {
			return change.Zero
		}
	}
	return ""
}

// isHeededElsewhere reports whether another file takes a call's value without a default. Those who set it to false
// today do so for that file, and may count on this one to stay as it is.
func isHeededElsewhere(pass *rewrite.Pass, c call) bool {
	defaults := calls(pass, "default")
	return slices.ContainsFunc(pass.ReadsOf(c.Args[1].Path), func(read *outline.Read) bool {
		hasDefault := func(other call) bool { return slices.Contains(other.Args, read.Expr) }
		return read.File != c.step.File && isManifest(read.Doc.Template) && !slices.ContainsFunc(defaults, hasDefault)
	})
}

// zeroFields are the fields of an object's spec for which 0 is a common choice, and not what leaving them out means.
// A condition around replicas is not a fault, as 0 is then the way to leave their number to an autoscaler.
var zeroFields = []string{
	"backoffLimit", "revisionHistoryLimit", "successfulJobsHistoryLimit", "failedJobsHistoryLimit",
}

func takesZero(site *outline.Site) bool { return isField(site, zeroFields...) }

func isField(site *outline.Site, names ...string) bool {
	return slices.Contains(names, site.Parent.Key) && isWhole(site, "") && site.Type().Shape() == change.Integer
}

// showsZero reports whether the chart itself uses 0 for a value, which is then its way to say "not set".
func showsZero(pass *rewrite.Pass, path change.Path) bool {
	return slices.Contains(shownNumbers(pass, path), 0)
}

var (
	limitName = regexp.MustCompile(`(?i)(lifetime|ttl|idle(limit|time(out)?))(seconds)?$`)
	zeroWord  = regexp.MustCompile(`(?i)(^|[\s(\x60"'])(0|zero)([\s),\x60"']|\.?$|\.\s)`)
)

// isTimeLimit reports whether a value is a time after which a program drops something. For those, 0 is "never".
// Where the docs speak of 0, the condition is what does as they say.
func isTimeLimit(pass *rewrite.Pass, site *outline.Site) bool {
	path := site.Print.Path()
	return limitName.MatchString(path.Last()) && isNumber(pass, path) && holdsText(site.Parent) &&
		!zeroWord.MatchString(docs(pass, path))
}

// Conditions matches a condition that takes 0 for "not set", where it means something else:
//
//	{{- if .Values.backoffLimit }}
//	backoffLimit: {{ .Values.backoffLimit }}
func Conditions(pass *rewrite.Pass) []change.Proposal {
	dropsZero := func(site *outline.Site) bool {
		p := site.Print
		return p.Value != nil && site.Block == nil && p.Only("quote", "int", "int64") && isAloneUnderIf(site) &&
			(takesZero(site) || isTimeLimit(pass, site)) && !showsZero(pass, p.Path())
	}
	var proposals []change.Proposal
	for _, sites := range actions(pass, dropsZero) {
		var claims []change.Claim
		for _, site := range sites {
			claims = append(claims, zeroArrives(site)...)
		}
		g := sites[0].Guards
		span := g.File.SpanOf(g.Expr.Node)
		operand := g.File.Source(span)
		edit := splice.Replace(g.File, span, "or "+operand+" (eq (toString "+operand+`) "0")`)
		message := subject(sites[0]) + " cannot be 0, as the condition takes that for not set"
		if len(claims) > 0 {
			place := outline.Place{File: g.File.Name, Offset: g.Branch.Tag.Start}
			proposals = append(proposals, propose(place, message, claims, []change.Edit{edit}))
		}
	}
	return proposals
}

// isAloneUnderIf reports whether an action is the only one in an `if` without an `else` that asks for its value.
func isAloneUnderIf(site *outline.Site) bool {
	g := site.Guards
	if g == nil || g.Branch == nil || g.Branch.Kind != tmpl.If || len(g.Branch.Of.Branches) > 1 {
		return false
	}
	commands := g.Branch.Tag.Pipe.Cmds
	isBare := len(commands) == 1 && len(commands[0].Args) == 1
	isOther := func(node *tmpl.Node) bool {
		return node != site.Node && node.Kind != tmpl.Text && node.Kind != tmpl.Comment
	}
	return isBare && g.Expr.Op == outline.Value && g.Expr.Path.Equal(site.Print.Path()) &&
		!slices.ContainsFunc(g.Branch.Body, isOther)
}

// zeroArrives returns the claim that 0 adds the lines of an action's condition to what holds them.
func zeroArrives(site *outline.Site) []change.Claim {
	holder := site.Parent
	for holder.Kind != outline.Root && holder.Guards.Within(site.Guards) {
		holder = holder.Parent
	}
	if holder.Kind == outline.Root {
		return nil
	}
	return []change.Claim{{
		At: holder.ID, Given: []change.Setting{{Path: site.Print.Path(), Form: change.Zero}},
		Want: change.Want{Gone: change.Swallowed}, May: []change.Region{{Path: holder.Path()}},
	}}
}
