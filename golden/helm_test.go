package golden

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"sigs.k8s.io/yaml"

	"chartmod/internal/testtool"
)

// An expectation is what must hold of a set of values, beyond both Helms agreeing.
type expectation int

const (
	sameIfRendered expectation = iota
	same
	mended
)

// checkRenders compares the original chart with chart/, which holds result.
func (s *script) checkRenders(t testing.TB, result map[string]string) error {
	sets := map[string]expectation{} // by values file; "" for the defaults
	if s.defaultsDiffer {
		sets[""] = mended
	} else if !maps.Equal(s.original, result) { // an untouched chart may be one that Helm never finishes
		sets[""] = sameIfRendered
	}
	for folder, expected := range map[string]expectation{"same": same, "witness": mended} {
		entries, _ := os.ReadDir(filepath.Join(s.work, folder)) // both are optional
		for _, entry := range entries {
			sets[filepath.Join(folder, entry.Name())] = expected
		}
	}
	if len(sets) == 0 {
		return nil
	}
	helm4, helm3 := testtool.Need(t, "helm"), testtool.Need(t, "helm3")
	original, home := testtool.Tree(t, s.original), t.TempDir()

	var errs []error
	for _, values := range slices.Sorted(maps.Keys(sets)) {
		flags := slices.Clone(s.helmFlags)
		if values != "" {
			flags = append(flags, "--values", filepath.Join(s.work, values))
		}
		for _, chart := range chartsIn(result) {
			render := func(helm, root string) rendering { return template(helm, home, filepath.Join(root, chart), flags) }
			after4, after3 := render(helm4, s.chart()), render(helm3, s.chart())
			err := errors.Join(sets[values].check("Helm 4", render(helm4, original), after4),
				sets[values].check("Helm 3", render(helm3, original), after3))
			if err == nil && after4.manifests != after3.manifests {
				err = fmt.Errorf("the two Helms disagree:\n%s", after4.diff("Helm 4", after3, "Helm 3"))
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("%s with %s: %w", path.Join("chart", chart), cmp.Or(values, "its defaults"), err))
			}
		}
	}
	return errors.Join(errs...)
}

func (e expectation) check(helm string, before, after rendering) error {
	switch {
	case e == sameIfRendered && before.err != nil:
		return nil //nolint:nilerr // nobody could install the chart with these values
	case e == same && before.err != nil:
		return fmt.Errorf("%s did not render it before: %w", helm, before.err)
	case after.err != nil:
		return fmt.Errorf("%s does not render it now: %w", helm, after.err)
	case e == mended && before.err == nil && before.manifests == after.manifests:
		return fmt.Errorf("%s renders it as before", helm)
	case e != mended && before.manifests != after.manifests:
		return fmt.Errorf("%s does not render it as before:\n%s", helm, before.diff("before", after, "after"))
	}
	return nil
}

// chartsIn returns the folders of the charts that lie in no other.
func chartsIn(files map[string]string) []string {
	var charts []string
	for name := range files {
		if path.Base(name) != "Chart.yaml" {
			continue
		}
		nested := false
		for dir := path.Dir(name); dir != "." && !nested; {
			dir = path.Dir(dir)
			_, nested = files[path.Join(dir, "Chart.yaml")]
		}
		if !nested {
			charts = append(charts, path.Dir(name))
		}
	}
	slices.Sort(charts)
	return charts
}

// A rendering is manifests that were parsed, printed again and sorted.
type rendering struct {
	manifests string
	err       error
}

func (r rendering) diff(name string, other rendering, otherName string) []byte {
	return diff.Diff(name, []byte(r.manifests), otherName, []byte(other.manifests))
}

var documentStart = regexp.MustCompile(`(?m)^---\s*$`)

func template(helm, home, chart string, flags []string) rendering {
	// Each Helm has another default for the version of Kubernetes.
	command := exec.Command(helm, append([]string{"template", chart, "--kube-version", "1.34.0"}, flags...)...)
	var stderr bytes.Buffer
	command.Env, command.Stderr = []string{"HOME=" + home}, &stderr
	output, err := command.Output()
	if err != nil {
		return rendering{err: fmt.Errorf("%w: %s", err, &stderr)}
	}
	var manifests []string
	for _, document := range documentStart.Split(string(output), -1) {
		text, err := yaml.YAMLToJSON([]byte(document))
		if err == nil {
			text, err = yaml.JSONToYAML(text)
		}
		if err != nil {
			return rendering{err: err}
		}
		if string(text) != "null\n" {
			manifests = append(manifests, string(text))
		}
	}
	slices.Sort(manifests)
	return rendering{manifests: strings.Join(manifests, "---\n")}
}

func TestHarnessRefusesAWrongChange(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the real Helm")
	}
	chart := func(value string) map[string]string {
		return map[string]string{
			"Chart.yaml":            "apiVersion: v2\nname: app\nversion: 0.1.0\n",
			"templates/config.yaml": "kind: ConfigMap\ndata:\n  a: " + value + "\n",
		}
	}
	for _, test := range []struct{ values, after, want string }{
		{"same/a.yaml", "  {{ .Values.a }} # a comment", ""},
		{"same/a.yaml", "changed", "chart with its defaults: Helm 4 does not render it as before"},
		{
			"same/a.yaml", "{{ with .Values.a }}{{ quote . }}{{ end }}",
			"chart with same/a.yaml: Helm 4 does not render it as before",
		},
		{"witness/a.yaml", "{{ .Values.a }} # a comment", "Helm 4 renders it as before"},
		{"witness/a.yaml", "{{ if .Values.a }}[{{ end }}", "Helm 4 does not render it now"},
		{"witness/a.yaml", "{{ if .Values.a }}{{ .Capabilities.HelmVersion.Version }}{{ end }}", "the two Helms disagree"},
	} {
		s := script{work: testtool.Tree(t, map[string]string{test.values: "a: 1\n"}), original: chart("{{ .Values.a }}")}
		testtool.Write(t, s.chart(), chart(test.after))
		err := s.checkRenders(t, chart(test.after))
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.after, err, test.want)
		}
	}
}
