package patterns

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// findYAMLTexts matches a default that is YAML in a string, which toYaml prints as that string
// where Kubernetes needs a map or a list:
//
//	affinity: |
//	  podAntiAffinity: ...
func findYAMLTexts(pass *rewrite.Pass) []change.Proposal {
	var proposals []change.Proposal
	for sites := range actions(pass, func(site *outline.Site) bool { return dumpsYAMLText(pass, site) }) {
		site, path := sites[0], sites[0].Print.Path()
		asText, ok := printAsText(pass, site)
		if !ok {
			continue
		}
		candidate := change.Candidate{
			Edits: splice.Either(site, isKind(change.String, splice.Operand(site)), []change.Edit{asText}, nil),
			Keys:  []change.Key{{Path: path, Widened: true, Types: []change.Type{change.String, site.Type().Shape()}}},
		}
		for _, caller := range sites {
			field := change.Region{Path: caller.Path()}
			candidate.Claims = append(candidate.Claims, change.Claim{
				At: caller.ID, Want: change.Want{Region: field, Gone: change.WrongType},
				Drops: []change.Region{field}, Ends: []change.Form{change.Garbled},
			})
		}
		message := "the default of " + path.String() + " is YAML in a string, and arrives as that string"
		proposals = append(proposals, suspect(site, message, candidate))
	}
	return proposals
}

func dumpsYAMLText(pass *rewrite.Pass, site *outline.Site) bool {
	p := site.Print
	if !p.Calls("toYaml") || !p.Only("toYaml", "tpl", "indent", "nindent") || !splice.Editable(site) {
		return false
	}
	text, _ := pass.Default(p.Path()).(string)
	shape := site.Type().Shape()
	return shape.Collection() && shapeOfText(text) == shape && isLevel(site) && site.Parent.Opens() && !checksType(site)
}

// printAsText returns the edit that takes toYaml out of an action, and puts tpl in where the default has actions.
func printAsText(pass *rewrite.Pass, site *outline.Site) (change.Edit, bool) {
	dump := callOf(site, "toYaml")
	if text, _ := pass.Default(site.Print.Path()).(string); !strings.Contains(text, "{{") || site.Print.Calls("tpl") {
		return splice.Without(site, dump)
	}
	root, reachable := site.Scope.Root()
	upToIndent := site.Node.Tag.Inner
	upToIndent.End = site.File.SpanOf(dump.Node).End
	return splice.Replace(site.File, upToIndent, "tpl "+splice.Operand(site)+" "+root.Operand(0)), reachable
}

// shapeOfText returns the type of the YAML that a string holds, going by its first line, as the rest may have actions.
func shapeOfText(text string) change.Type {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	first, _, _ = strings.Cut(first, "{{")
	var decoded any
	_ = yaml.Unmarshal([]byte(first), &decoded) // What is no YAML has no type.
	return change.TypeOf(decoded)
}

// findManifestTexts matches whole manifests that users hand in, and that fail where they are given as strings:
//
//	{{- range .Values.extraObjects }}
//	---
//	{{ tpl (toYaml .) $ }}
func findManifestTexts(pass *rewrite.Pass) []change.Proposal {
	dumpsManifest := func(site *outline.Site) bool {
		p := site.Print
		isDocument := site.Parent.Kind == outline.Root && len(site.Parent.Children) == 1 && p.Path().Last() == change.Each
		return isDocument && p.Calls("toYaml") && p.Only("toYaml", "tpl") && splice.Editable(site) && !checksType(site) &&
			(isAsked(pass, p.Path()) || showsTextItems(pass, p.Path().Parent()))
	}
	var proposals []change.Proposal
	for sites := range actions(pass, dumpsManifest) {
		site, path := sites[0], sites[0].Print.Path()
		plain, ok := splice.Without(site, callOf(site, "toYaml"))
		if !ok {
			continue
		}
		proposals = append(proposals, suspect(site, path.String()+" takes only a map, not a string", change.Candidate{
			Edits: splice.Either(site, isKind(change.String, splice.Operand(site)), []change.Edit{plain}, nil),
			Claims: []change.Claim{{
				At: site.ID, Given: []change.Setting{{Path: path, Form: change.MapText}},
				Want: change.Want{Gone: change.Fails}, May: []change.Region{{}},
			}},
			Keys: []change.Key{{
				Path: path, Widened: true, Types: []change.Type{change.Object, change.String},
				Description: "An entry takes a map, or a string.",
			}},
		}))
	}
	return proposals
}

// showsTextItems reports whether a list's default or example has an item that is a string of several lines.
func showsTextItems(pass *rewrite.Pass, list change.Path) bool {
	defaults, _ := pass.Default(list).([]any)
	examples, _ := pass.About(list).Example.([]any)
	return slices.ContainsFunc(slices.Concat(defaults, examples), func(item any) bool {
		text, _ := item.(string)
		return strings.Contains(text, "\n")
	})
}
