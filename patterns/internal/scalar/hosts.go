package scalar

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// ingressHosts are the fields of an Ingress that take a wildcard.
var ingressHosts = []change.Path{
	{"spec", "rules", change.Each, "host"},
	{"spec", "tls", change.Each, "hosts", change.Each},
}

var wildcardWords = regexp.MustCompile(`(?i)\bwildcard (host|domain)|\*\.[a-z]`)

// Wildcards matches the host of an Ingress without quotes, as YAML takes *.example.com for an alias:
//
//	host: {{ .Values.ingress.hostname }}
func Wildcards(pass *rewrite.Pass) []change.Proposal {
	isBareHost := func(site *outline.Site) bool {
		return isHost(site) && fillsString(site) && site.Print.Only("required", "tpl") && splice.Editable(site)
	}
	var proposals []change.Proposal
	hosts := actions(pass, isBareHost)
	for i, sites := range hosts {
		site, path := sites[0], sites[0].Print.Path()
		// A host that is in the rules and under tls renders only once both have their quotes.
		isSame := func(other []*outline.Site) bool { return other[0].Print.Path().Equal(path) }
		if slices.IndexFunc(hosts, isSame) < i || !takesWildcards(pass, path) {
			continue
		}
		var claims []change.Claim
		var trimmed, asked []change.Edit
		for _, same := range hosts {
			if isSame(same) {
				claims = append(claims, wordClaims(same[0], change.Setting{Path: path, Form: change.Wildcard})...)
				trimmed, asked = append(trimmed, requoted(same[0])), append(asked, quotedIfWildcard(same[0])...)
			}
		}
		message := path.String() + " has no quotes, so a wildcard host does not render"
		ways := [][]change.Edit{asked}
		if isTested(site) {
			ways = slices.Insert(ways, 0, trimmed)
		}
		proposals = append(proposals, propose(site.Place(), message, claims, ways...))
	}
	return proposals
}

func isHost(site *outline.Site) bool {
	kinds, path := site.Object()
	return slices.Contains(kinds, "Ingress") && slices.ContainsFunc(ingressHosts, path.Equal)
}

// takesWildcards reports whether the chart shows a wildcard for a host, or quotes the same host in another field.
func takesWildcards(pass *rewrite.Pass, path change.Path) bool {
	isWildcard := func(value any) bool {
		text, _ := value.(string)
		return strings.HasPrefix(text, "*.")
	}
	isQuoted := func(site *outline.Site) bool {
		return isHost(site) && (site.Print.Calls("quote", "squote") || isWhole(site, `"`))
	}
	return slices.ContainsFunc(shown(pass, path), isWildcard) || wildcardWords.MatchString(docs(pass, path)) ||
		slices.ContainsFunc(pass.PrintsOf(path), isQuoted)
}

// isTested reports whether an action runs only where its value is set.
func isTested(site *outline.Site) bool {
	return slices.ContainsFunc(site.Guards.All(), func(g *outline.Guard) bool {
		return g.Want && g.Expr.Op == outline.Value && g.Expr.Path.Equal(site.Print.Path())
	})
}

// requoted takes away the quotes that users have put inside a host, which are never part of one.
func requoted(site *outline.Site) change.Edit {
	return printing(site, pipeline(site)+" | toString | trimAll `\"'` | quote")
}

func quotedIfWildcard(site *outline.Site) []change.Edit {
	plain := pipeline(site)
	return splice.EitherInline(site, `hasPrefix "*" (toString `+splice.Argument(plain)+")", plain+" | quote", plain)
}
