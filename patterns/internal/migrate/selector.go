package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// WithoutSelector returns the workloads of apps/v1 whose spec is written out, and has no selector.
func WithoutSelector(pass *rewrite.Pass) []Object {
	lacksSelector := func(o Object) bool {
		templates := o.at("spec.template")
		return len(templates) == 1 && len(o.at("spec.selector")) == 0 && !isOpen(templates[0].Parent)
	}
	isSound := func(o Object) bool { return o.APIVersion != "apps/v1" || !o.runs(pass) }
	return slices.DeleteFunc(objects(pass, lacksSelector), isSound)
}

// AddSelector returns the candidate that gives a workload the selector which it lacks.
// The error says why that takes a person.
func AddSelector(pass *rewrite.Pass, o Object) (change.Candidate, error) {
	c := &conversion{Object: o, pass: pass, to: o.API}
	c.addSelector(o.at("spec.template")[0])
	c.claim.At, c.claim.Want = o.kindKey.ID, change.Want{Region: beside("spec", "selector", "matchLabels")}
	return change.Candidate{Edits: c.edits, Claims: []change.Claim{c.claim}}, c.err
}

// addSelector selects the labels of a pod template that are always there, and the same from release to release.
func (c *conversion) addSelector(template *outline.Site) {
	var kept []*outline.Site
	var left []string
	for _, label := range c.labelsOf(template) {
		isAlways := template.Guards.Within(label.Guards) || c.kindKey.Guards.Within(label.Guards)
		if label.Kind == outline.Key && label.KeyEnd > 0 && isAlways && !c.isVolatile(label) {
			kept = append(kept, label)
		} else {
			left = append(left, describeLabel(label))
		}
	}
	if len(kept) == 0 {
		c.refuse("its pods have no label that stays the same from release to release")
		return
	}
	if rival := c.alsoSelected(template, kept); rival != nil {
		c.refuse("a selector of its labels would also match the pods of %s", rival.Doc.Template)
	}
	lines := []string{"selector:", splice.Spaces(indentation) + "matchLabels:"}
	for _, line := range c.labelLines(template, kept) {
		lines = append(lines, splice.Spaces(2*indentation)+line)
	}
	c.addBefore(template, lines...)
	if len(left) > 0 {
		c.warn(change.Immutable, "The %[1]s's selector is immutable, and %[2]s implied one with all labels of its pods. "+
			"The new one leaves out %[3]s. Where a release has such a label, run "+
			"`kubectl delete %[4]s NAME --cascade=orphan` before the upgrade.",
			c.Kind, c.APIVersion, strings.Join(slices.Compact(left), ", "), strings.ToLower(c.Kind))
	}
}

// labelsOf returns the keys and the actions that write the labels of a pod template.
func (c *conversion) labelsOf(template *outline.Site) (labels []*outline.Site) {
	for _, key := range c.keys(template, "metadata", "labels") {
		labels = append(labels, key.Children...)
	}
	return slices.DeleteFunc(labels, func(label *outline.Site) bool {
		return label.Print != nil && (label.Print.Position == outline.InKey || label.Print.Position == outline.InComment)
	})
}

func describeLabel(label *outline.Site) string {
	switch p := label.Print; {
	case p.Path() != nil:
		return "those of " + p.Path().String()
	case p != nil && p.Helper != nil:
		return "those of the helper " + p.Helper.Name
	case label.Kind == outline.Key && !strings.Contains(label.Key, outline.Hole):
		return label.Key
	}
	return "those that are computed"
}

// versionName matches the name of a label, a value or a field of .Chart that follows a version.
var versionName = regexp.MustCompile(`(?i)(^|/)chart$|(version|tag|digest|revision|image)$`)

// isVolatile reports whether a label may change when a release is upgraded with the same values.
func (c *conversion) isVolatile(label *outline.Site) bool {
	volatile := versionName.MatchString(label.Key)
	look := func(e *outline.Expr) {
		isOfTheMoment := e.Op == outline.Context && len(e.Path) > 1 &&
			(e.Path[0] == "Capabilities" || slices.Contains([]string{"Time", "IsUpgrade", "IsInstall"}, e.Path[1]))
		isFresh := e.Is("now", "uuidv4", "sha256sum", "sha1sum", "adler32sum") || strings.HasPrefix(e.Func, "rand")
		isVersion := versionName.MatchString(e.Path.Last()) && e.Path.Last() != "Chart"
		volatile = volatile || isOfTheMoment || isFresh || isVersion
	}
	for _, action := range actionsOf(label) {
		action.Print.Expr.Visit(func(e *outline.Expr) {
			look(e)
			if expansion := c.pass.Expand(e); expansion != nil {
				for _, step := range expansion.Steps {
					if step.Expr != nil {
						step.Expr.Visit(look)
					}
				}
			}
		})
	}
	return volatile
}

// labelLines writes labels once more. A helper whose labels are all among them is included, and others are copied.
func (c *conversion) labelLines(template *outline.Site, labels []*outline.Site) (lines []string) {
	root, _ := rootAt(template)
	for _, label := range labels {
		line := strings.TrimSpace(label.File.Text[label.Offset:label.File.LineEnd(label.Offset)])
		if strings.HasSuffix(line, " -}}") {
			line = strings.TrimSuffix(line, "-}}") + "}}"
		}
		ownRoot, _ := rootAt(label)
		if call := c.widestCall(template, label, labels); call != nil && root != "" {
			width := template.Column - template.Shift + 2*indentation
			line = fmt.Sprintf("{{- include %s %s | nindent %d }}", strconv.Quote(call.Print.Helper.Name), root, width)
		} else if label.Caller != template.Caller && len(actionsOf(label)) > 0 && ownRoot != root {
			c.refuse("the label %s is written in a helper that has another context", label.Key)
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// widestCall returns the outermost include of a label, with the top context, that prints none but the given labels.
func (c *conversion) widestCall(template, label *outline.Site, labels []*outline.Site) (widest *outline.Site) {
	for call := label.Caller; call != nil && call != template.Caller; call = call.Caller {
		printsAnother := slices.ContainsFunc(label.Parent.Children, func(other *outline.Site) bool {
			return isCalledBy(other, call) && !slices.Contains(labels, other)
		})
		if include := call.Print.Through[len(call.Print.Through)-1]; !printsAnother && include.Args[1].IsRoot() {
			widest = call
		}
	}
	return widest
}

func isCalledBy(site, call *outline.Site) bool {
	for site != nil && site != call {
		site = site.Caller
	}
	return site != nil
}

// alsoSelected returns the pod template of another workload that has all the labels of a selector, or nil.
// A Job counts only if it lacks a label that the old API's selector had.
func (c *conversion) alsoSelected(template *outline.Site, selector []*outline.Site) *outline.Site {
	for _, other := range c.pass.Sites {
		isPodTemplate := other.Key == "template" && other.Parent.Key == "spec" && !other.Doc.Detached && other.Block == nil
		if !isPodTemplate || other == template || !hasAll(c.labelsOf(other), selector) {
			continue
		}
		kinds, _ := other.Object()
		isJob := slices.Contains(kinds, "Job") || slices.Contains(kinds, "CronJob")
		wasSelected := isJob && hasAll(c.labelsOf(other), c.labelsOf(template))
		if !wasSelected && c.pass.RunsOnTarget(template.Guards, other.Guards) {
			return other
		}
	}
	return nil
}

func hasAll(labels, wanted []*outline.Site) bool {
	return !slices.ContainsFunc(wanted, func(want *outline.Site) bool {
		isSame := func(label *outline.Site) bool { return label.Key == want.Key && meaning(label) == meaning(want) }
		return want.Kind == outline.Key && !slices.ContainsFunc(labels, isSame)
	})
}

// meaning is the same for two labels whose values are written alike, whatever their quotes.
func meaning(label *outline.Site) string {
	words := []string{label.Text()}
	for _, action := range actionsOf(label) {
		action.Print.Expr.Visit(func(e *outline.Expr) {
			if !e.Is("quote", "squote") {
				words = append(words, fmt.Sprint(e.Op, e.Func, e.Path, e.Literal))
			}
		})
	}
	return strings.Join(words, " ")
}
