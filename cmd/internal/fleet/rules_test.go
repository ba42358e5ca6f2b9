package fleet

import (
	"path/filepath"
	"testing"

	"chartmod/cmd/internal/forge"
	"chartmod/internal/testtool"
)

func TestRulesOfAFileAndOfTheRepository(t *testing.T) {
	on(t, []forge.Kind{forge.GitHub}, func(t *testing.T, b *bench) {
		content := faultyChart("charts/web")
		content[".chartmod.yaml"] = "version: 1\nrules: [{id: from-the-top, match: .Release.Name, replace: $.Release.Name}]\n"
		b.seed(content)
		dir := testtool.Tree(t, files{"rules.yaml": "- {id: top-image, match: .Values.image, replace: $.Values.image}\n"})
		args := []string{"pr", "--dry-run", "--rules", filepath.Join(dir, "rules.yaml"), "--only=from-the-top,top-image"}

		entry := b.chartmod(args, Opened)[0]
		contains(t, entry.Diff, "+  name: {{ $.Release.Name }}", "+          image: {{ $.Values.image }}")
		contains(t, entry.Body, "This rewrites 4 places", "The manifests are the same as before")
	})
}
