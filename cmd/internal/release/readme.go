package release

import (
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

const readmeFile = "README.md"

// A mention is a version as helm-docs prints it into a README, before and after a bump.
type mention struct{ old, next string }

func versionMentions(old, next string) []mention {
	badge := func(version string) string { return "/badge/Version-" + strings.ReplaceAll(version, "-", "--") + "-" }
	return []mention{
		{"![Version: " + old + "]", "![Version: " + next + "]"},
		{badge(old), badge(next)},
		{"Current chart version is `" + old + "`", "Current chart version is `" + next + "`"},
	}
}

func dependencyRow(dependency *yaml.Node, old, next string) mention {
	name := field(dependency, "name")
	if alias := field(dependency, "alias"); alias != "" {
		name = alias + "(" + name + ")"
	}
	row := func(version string) string {
		return fmt.Sprintf("| %s | %s | %s |", field(dependency, "repository"), name, version)
	}
	return mention{row(old), row(next)}
}

var printsVersion = regexp.MustCompile(`"chart\.version"|\.Version\b`)

// updateReadme keeps a README as helm-docs would write it. Where the README's
// own template prints the old version in some other way, it warns.
func (r *bumpRun) updateReadme(dir, old string, mentions []mention) {
	file := place{dir, readmeFile}
	text, err := r.files.read(file)
	if err != nil {
		return // a symlink: the README is another folder's
	}
	var edits []change.Edit
	for _, mention := range mentions {
		for _, span := range regexp.MustCompile(regexp.QuoteMeta(mention.old)).FindAllStringIndex(text, -1) {
			edits = append(edits, change.Edit{File: readmeFile, Start: span[0], End: span[1], Text: mention.next})
		}
	}
	stale := r.files.edit(file, edits) != nil
	if template, _ := r.files.read(place{dir, readmeFile + ".gotmpl"}); old != "" && printsVersion.MatchString(template) {
		text, _ = r.files.read(file)
		stale = stale || strings.Contains(text, old)
	}
	if stale {
		r.warn(dir, change.StaleFile, readmeFile, "%s shows a version from before the bump. Generate it again.", readmeFile)
	}
}
