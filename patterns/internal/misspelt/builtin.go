// Package misspelt proposes the right name for a built-in object, a helper or a field of Kubernetes, and the value
// for braces inside a string. Nobody can have set such a name, so none needs a fallback.
package misspelt

import (
	"maps"
	"slices"

	"chartmod/patterns/internal/dot"
	"chartmod/patterns/internal/misread"
	"chartmod/patterns/internal/spelling"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// members are the names that Helm's built-in objects have.
var members = map[string][]string{
	"":         {"Values", "Release", "Chart", "Capabilities", "Files", "Template", "Subcharts"},
	"Release":  {"Name", "Namespace", "Service", "Revision", "IsInstall", "IsUpgrade"},
	"Template": {"Name", "BasePath"},
	"Files":    {"Get", "GetBytes", "Glob", "Lines", "AsConfig", "AsSecrets"},
	"Chart": {
		"Name", "Version", "AppVersion", "Description", "Home", "Sources", "Keywords", "Maintainers", "Icon", "Type",
		"APIVersion", "KubeVersion", "Annotations", "Dependencies", "Deprecated", "Condition", "Tags", "IsRoot",
	},
	"Capabilities":             {"KubeVersion", "APIVersions", "HelmVersion"},
	"Capabilities.KubeVersion": {"Version", "GitVersion", "Major", "Minor"},
	"Capabilities.APIVersions": {"Has"},
}

// BuiltIns matches `.Release.namespace`, `.values.port`, and `.image.tag` for `.Values.image.tag`.
func BuiltIns(pass *rewrite.Pass) (proposals []change.Proposal) {
	wrong := map[string][]outline.Operand{}
	for _, o := range pass.Operands() {
		if o.Op == outline.Context && len(o.Path) > 0 && corrected(pass, o) != nil {
			wrong[o.Path.String()] = append(wrong[o.Path.String()], o)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wrong)) {
		operands := wrong[name]
		if len(operands) == 0 || isPutThere(pass, operands[0].Path) || !dot.IsAlways(pass, operands) {
			continue
		}
		write := func(o outline.Operand) string {
			variable, _, _ := o.Written()
			return misread.Write(variable, corrected(pass, o), 0)
		}
		first := operands[0]
		proposal := dot.At(first, first.Source()+" is no built-in name; Helm has "+write(first))
		claims := dot.Changes(pass, operands)
		if fails(first.Path) {
			proposal.Suspect, claims = true, dot.Renders(pass, operands)
		}
		proposal.Candidates = []change.Candidate{{Edits: misread.Edits(operands, write), Claims: claims}}
		proposals = append(proposals, proposal)
	}
	return proposals
}

// fails reports whether a wrong name stops the render. Release and Template are maps, which give nothing for it.
func fails(path change.Path) bool {
	return len(path) > 2 || len(path) == 2 && path[0] != "Release" && path[0] != "Template"
}

// corrected returns the fields that an operand should have, or nil where it has those or they are not known.
func corrected(pass *rewrite.Pass, o outline.Operand) []string {
	_, fields, _ := o.Written()
	path := o.Path
	for i := 0; i < len(path); i++ {
		names := members[path[:i].String()]
		if slices.Contains(names, path[i]) {
			continue
		}
		if nearest, _ := spelling.Nearest(path[i], names); len(nearest) == 1 && len(path)-i <= len(fields) {
			path = slices.Concat(path[:i], nearest, path[i+1:])
		} else if i == 0 && len(path) > 1 && len(path) <= len(fields) && pass.Default(path) != nil {
			return slices.Insert(slices.Clone(fields), len(fields)-len(path), "Values")
		}
	}
	if path.Equal(o.Path) {
		return nil
	}
	written := min(len(fields), len(path))
	return slices.Concat(fields[:len(fields)-written], path[len(path)-written:])
}

// isPutThere reports whether some template may add a name to the top context, with set or merge.
func isPutThere(pass *rewrite.Pass, path change.Path) bool {
	return slices.ContainsFunc(pass.Operands(), func(o outline.Operand) bool {
		text, _ := o.Text()
		last := len(o.Calls) - 1
		isWrongName := text == path[0] && !slices.Contains(members[""], text)
		return last >= 0 && (isWrongName && o.Calls[last].Is("set", "dict") || text == path.Last() && o.Calls[last].Is("set"))
	})
}
