package images

import (
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"chartmod/rewrite/tmpl"
)

func TestHelperReplacesOnlyAHost(t *testing.T) {
	helper := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Parse(withRegistry.Body))
	run := func(image string, values map[string]any) string {
		var out strings.Builder
		argument := map[string]any{"image": image, "context": map[string]any{"Values": values}}
		if err := helper.Execute(&out, argument); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	for image, want := range map[string]string{
		"busybox":                "mirror.example/hub/busybox",
		"busybox:1.36":           "mirror.example/hub/busybox:1.36",
		"org/app:1.2":            "mirror.example/hub/org/app:1.2",
		"quay.io/org/app":        "mirror.example/hub/org/app",
		"quay.io/my.org/app":     "mirror.example/hub/my.org/app",
		"localhost/app":          "mirror.example/hub/app",
		"localhosts/app":         "mirror.example/hub/localhosts/app",
		"host:5000/app@sha256:a": "mirror.example/hub/app@sha256:a",
		"":                       "",
	} {
		if got := run(image, map[string]any{"global": map[string]any{"imageRegistry": "mirror.example/hub"}}); got != want {
			t.Errorf("with a mirror, %q becomes %q, want %q", image, got, want)
		}
		if got := run(image, map[string]any{}); got != image {
			t.Errorf("without a mirror, %q becomes %q", image, got)
		}
	}
}

func TestNamesEndBeforeTheTag(t *testing.T) {
	for source, want := range map[string]string{
		`busybox:1 # a comment`:                               `busybox:1`,
		`"redis:{{ .tag }}"`:                                  `redis`,
		`{{ .host }}:{{ .port }}/{{ .name }}:{{ .tag }}`:      `{{ .host }}:{{ .port }}/{{ .name }}`,
		`{{ .name }}{{ if .sha }}@{{ .sha }}{{ end }}`:        `{{ .name }}`,
		`{{ if .a }}"a:1"{{ else }}{{ .b }}:2{{ end }}`:       `a:1|{{ .b }}`,
		`{{ if .a }}a.io/{{ else }}b.io/{{ end }}{{ .name }}`: ``,
		`{{ with .host }}{{ . }}/{{ end }}app`:                ``,
		`>-`:                                                  ``,
	} {
		file, err := tmpl.Parse("pod.yaml", source)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, n := range (reader{file}).names(file.Nodes, 0, true) {
			got = append(got, file.Text[n[0].Start:n[len(n)-1].End])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s has the names %q, want %q", source, got, want)
		}
	}
}
