package document_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

// generated returns a chart with the README that a real generator makes of it.
func (c chart) generated(t *testing.T, program string, args ...string) chart {
	t.Helper()
	dir := t.TempDir()
	for name, text := range c {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	text, err := os.ReadFile(filepath.Join(dir, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	after := maps.Clone(c)
	after["README.md"] = string(text)
	return after
}

// agrees checks that a generator has nothing to change after a request, and that the README says some things.
func agrees(t *testing.T, files chart, r request, says []string, program string, args ...string) {
	t.Helper()
	after := r.run(t, files.generated(t, program, args...))
	after.mustBe(t, after.generated(t, program, args...))
	for _, text := range says {
		if !strings.Contains(after["README.md"], text) {
			t.Errorf("the README does not say %q:\n%s", text, after["README.md"])
		}
	}
}

const generatorRequest = `
new web.nodeSelector object Labels | for "größe" 😀.
new web.tolerations array (Some) taints that are long enough to widen the column of descriptions in a padded table.
new affinity object Rules.
new empty.affinity object Rules.
new unset.affinity object Rules.
new whole.affinity object Rules.
new job.pod.priority integer Rank.
commented hostNetwork boolean Host.
json web.rules string,array A list works too.
`

const helmDocsValues = `# -- Zone.
zone: a
web:
  # -- JSON rules. e.g. '[{\"a\":1}]'
  # @default -- none
  rules: ""
  # -- (int) The port,
  # on two lines.
  port:
  resources: {}
  hosts: [a, b]
empty: {}
unset:
# -- Documented as a whole.
whole:
  a: <1>
# @ignored
hidden: 1
# -- Image.
image: app
`

func TestHelmDocsChangesNothing(t *testing.T) {
	program := testtool.Need(t, "helm-docs")
	const (
		table  = "# Demo\n\n{{ template \"chart.valuesSection\" . }}\n"
		header = "| Description | Key | Default |\n|---|---|---|\n"
		row    = "\n| {{ or .Description .AutoDescription }} | `{{ .Key }}` | {{ or .Default .AutoDefault }} |"
	)
	rows := func(condition string) string {
		return header + "{{- range .Values }}{{ if " + condition + " }}" + row + "{{ end }}{{ end }}\n\n"
	}
	split := "## General\n\n" + rows(`not (hasPrefix "web" .Key)`) + "## Web\n\n" + rows(`hasPrefix "web" .Key`) +
		"## License\n"
	sectioned := strings.NewReplacer(
		"\nzone:", "\n# @section -- Place\nzone:", "\nimage:", "\n# @section -- Pods\nimage:").Replace(helmDocsValues)
	for name, c := range map[string]struct {
		values, template string
		args             []string
	}{
		"default template":   {values: helmDocsValues},
		"own template":       {values: helmDocsValues, template: table + "\n## License\n"},
		"footer":             {values: helmDocsValues, template: table + "\n{{ template \"helm-docs.versionFooter\" . }}\n"},
		"file order":         {values: helmDocsValues, template: table, args: []string{"--sort-values-order=file"}},
		"only described":     {values: helmDocsValues, template: table, args: []string{"--ignore-non-descriptions"}},
		"sections":           {values: sectioned, template: table},
		"own rows, 2 tables": {values: helmDocsValues, template: split},
	} {
		t.Run(name, func(t *testing.T) {
			files := chart{"Chart.yaml": "apiVersion: v2\nname: demo\nversion: 0.1.0\n", "values.yaml": c.values}
			r := parseRequest(generatorRequest + "note Even {{ this }} is text.")
			says := []string{"job.pod.priority", "web.tolerations", `A list works too. e.g. '[{"a":1}]'`}
			if c.template != "" {
				files["README.md.gotmpl"], says = c.template, append(says, "Even {{ this }} is text.")
			}
			agrees(t, files, r, says, program, c.args...)
		})
	}
}

func TestBitnamiGeneratorChangesNothing(t *testing.T) {
	files := chart{
		"README.md": "# Demo\n\n## Parameters\n\n## License\n",
		"values.yaml": `## @section Web parameters
## @descriptionStart
## About the web.
## @descriptionEnd

# @section With one mark, this is a comment

web:
  ## @param web.rules JSON rules. e.g. '[{\"a\":1}]'
  ##
  rules: ""
  ## @param web.resources Limits
  ##
  resources: {}
  ## @param web.script A | script
  ##
  script: |
    one

    # two
  ## @param web.hosts [array] Hosts
  ##
  hosts: [a, b]

## @section Other parameters

## @param empty Anything
##
empty: {}
## @param unset [nullable] Nothing
##
unset:
## @skip whole
whole:
  a: 1
`,
	}
	says := []string{
		"`job.pod.priority`", "`web.tolerations`", "`hostNetwork`", `A list works too. e.g. '[{"a":1}]'`,
		"A # and a `|` survive.",
	}
	r := parseRequest(generatorRequest + "note A # and a `|` survive.")
	agrees(t, files, r, says, testtool.Need(t, "readme-generator"), "-v", "values.yaml", "-r", "README.md")
}
