package prove_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

var (
	seed   = flag.Uint64("seed", 1, "of the random edits and values")
	riders = flag.Int("riders", 80, "how many random edits are drawn")
)

var riddenChart = files{
	values: "name: \"\"\nport: 80\ndebug: false\nmode: plain\nargs: []\nenv: {}\ntls:\n  secret: \"\"\n",
	helpers: `{{- define "app.name" -}}
{{ .Values.name | default "app" | trunc 20 }}
{{- end }}
`,
	page: `apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  hostname: {{ include "app.name" . }}
  {{- if eq .Values.mode "host" }}
  hostNetwork: true
  dnsPolicy: Default
  {{- end }}
  containers:
    - name: main
      image: example/app:1
      {{- with .Values.args }}
      args:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      ports:
        - containerPort: {{ .Values.port | default 80 }}
      env:
        - name: SECRET
          value: {{ (.Values.tls).secret | quote }}
        {{- range $name, $value := .Values.env }}
        - name: {{ $name }}
          value: {{ $value | quote }}
        {{- end }}
        {{- if and .Values.debug (not .Values.args) }}
        - name: DEBUG
          value: "1"
        {{- end }}
`,
}

// userForms are what users may give for each key. The prover knows nothing of them.
var userForms = map[string][]any{
	"name":  {"", nil, "web", "a-name-of-more-than-twenty-letters"},
	"port":  {80, nil, 0, 8443, "9090"},
	"debug": {false, true, true, nil, "false"},
	"mode":  {"plain", "host", "host", "other"},
	"args":  {[]any{}, nil, []any{"-v"}, []any{"--a", "b: c", "*"}},
	"env":   {map[string]any{}, nil, map[string]any{"A": 1}, map[string]any{"A": "x y", "B": true, "C": "it's"}},
	"tls":   {map[string]any{}, nil, map[string]any{"secret": "cert"}, map[string]any{"secret": 7}},
}

// slips replace some text. Whether that is harmless depends on where it stands.
var slips = [][2]string{
	{"{{-", "{{"}, {"{{ ", "{{- "}, {" }}", " -}}"}, {" }}", "}}"}, {" .Values", " $.Values"}, {" }}", " | quote }}"},
	{" | quote", ""}, {"quote", "squote"}, {"toYaml", "toJson"}, {"nindent 8", "nindent 10"}, {"nindent", "indent"},
	{"(.Values.tls)", ".Values.tls"}, {" | default 80", ""}, {"if and", "if or"}, {"if eq", "if ne"}, {"with", "if"},
	{"include", "template"}, {".Values.args", ".Values.env"}, {": ", ":  "}, {"\n", " # a comment\n"}, {"\n", "\n\n"},
	{"\n  ", "\n"}, {"\n  ", "\n    "}, {"true", "false"},
}

// randomEdit makes a slip, or deletes or repeats a line, somewhere below the pod's metadata.
func randomEdit(random *rand.Rand) change.Edit {
	text := riddenChart[page]
	slip := slips[random.IntN(len(slips))]
	pattern, replacement := regexp.QuoteMeta(slip[0]), strings.ReplaceAll(slip[1], "$", "$$")
	if random.IntN(5) == 0 {
		pattern, replacement = `.+\n`, []string{"", "$0$0"}[random.IntN(2)]
	}
	search := regexp.MustCompile(pattern)
	places := slices.DeleteFunc(search.FindAllStringIndex(text, -1), func(place []int) bool {
		return place[0] <= strings.Index(text, "spec:")
	})
	place := places[random.IntN(len(places))]
	replaced := search.ReplaceAllString(text[place[0]:place[1]], replacement)
	return change.Edit{File: page, Start: place[0], End: place[1], Text: replaced}
}

// randomUsers returns a parent that holds the chart once for each of many users, so that one run of Helm serves all.
func randomUsers(t *testing.T, random *rand.Rand) files {
	t.Helper()
	const count = 40
	dependencies, users := "dependencies:\n", map[string]map[string]any{}
	for i := range count {
		name := fmt.Sprint("user", i)
		dependencies += "  - {name: app, version: 0.1.0, alias: " + name + "}\n"
		users[name] = map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(userForms)) {
			users[name][key] = userForms[key][random.IntN(len(userForms[key]))]
		}
	}
	text, err := yaml.Marshal(users)
	if err != nil {
		t.Fatal(err)
	}
	return files{"Chart.yaml": chartFile("users") + dependencies, "users.yaml": string(text)}
}

// helmRenders returns what the real Helm renders for each user, parsed and printed again.
func helmRenders(t *testing.T, users, written files) []string {
	t.Helper()
	dir := testtool.Tree(t, users)
	for _, layer := range []files{{"Chart.yaml": chartFile("app")}, riddenChart, written} {
		testtool.Write(t, dir+"/charts/app", layer)
	}
	var manifests []string
	output := testtool.Run(t, dir, "helm", "template", ".", "--values", "users.yaml")
	for _, document := range strings.Split(output, "---\n")[1:] {
		source, _, _ := strings.Cut(document, "\n")
		manifests = append(manifests, fmt.Sprintf("%s\n%#v", source, testtool.Object(t, document)))
	}
	slices.Sort(manifests)
	return manifests
}

// A random second edit rides along with a true one, which adds a key that none of the users sets.
func TestWhatIsProvedRendersAlikeInHelm(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the real Helm")
	}
	testtool.Isolate(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	users := randomUsers(t, random)
	before := helmRenders(t, users, nil)
	proved := 0
	tried := map[change.Edit]bool{}
	for i := range *riders {
		rider := randomEdit(random)
		if tried[rider] {
			continue
		}
		tried[rider] = true
		s := scenario{files: riddenChart, mend: addLabels("labels", labelLines)}
		s.mend.riders = []change.Edit{rider}
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			o := s.run(t, "")
			if len(o.written) == 0 {
				return
			}
			proved++
			t.Logf("proved: %#v", rider)
			after := helmRenders(t, users, o.written)
			for k, want := range before {
				if len(after) != len(before) || after[k] != want {
					t.Fatalf("the proved template\n%s\nno longer renders\n%s", o.written[page], want)
				}
			}
		})
	}
	if t.Logf("%d of %d edits were proved", proved, len(tried)); proved == 0 || proved == len(tried) {
		t.Error("the test says nothing unless some edits are proved and some refused")
	}
}
