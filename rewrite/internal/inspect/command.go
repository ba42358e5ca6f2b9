package inspect

import (
	"cmp"
	"regexp"
	"strings"

	"chartmod/internal/sentence"
	"chartmod/rewrite/internal/manifest"
	"chartmod/rewrite/internal/states"
	"chartmod/rewrite/outline"
)

var (
	plainWord = regexp.MustCompile(`^[\w./=@:-]+$`)
	typedWord = regexp.MustCompile(`^(?i:true|false|null|-?\d+)$`)
)

// survivesSet reports whether `--set` gives a value to the templates as it is.
func survivesSet(value any) bool {
	text, isText := value.(string)
	return value == true || value == false || isText && plainWord.MatchString(text) && !typedWord.MatchString(text)
}

// command returns the helm command that renders a state, in the chart's folder.
func (n *Inspection) command(template string, state states.State) string {
	words := []string{"helm", "template", "."}
	user := states.Over(n.Defaults.Values, state.Values)
	for _, path := range states.Leaves(user, nil) {
		value := states.Get(user, path)
		if survivesSet(value) {
			words = append(words, "--set", path.String()+"="+manifest.Spell(value))
		} else { // Unlike --set, this gives a number the type that it has in a values file.
			words = append(words, "--set-json", path.String()+"="+cmp.Or(manifest.Encode(value), "null"))
		}
	}
	if state.KubeVersion != "" {
		words = append(words, "--kube-version", state.KubeVersion)
	}
	for _, api := range state.APIVersions {
		words = append(words, "--api-versions", api)
	}
	if state.Namespace != "" {
		words = append(words, "--namespace", state.Namespace)
	}
	if state.Upgrade {
		words = append(words, "--is-upgrade")
	}
	if !outline.IsNotes(template) {
		words = append(words, "--show-only", template)
	}
	for i, word := range words {
		words[i] = sentence.ShellWord(word)
	}
	return strings.Join(words, " ")
}
