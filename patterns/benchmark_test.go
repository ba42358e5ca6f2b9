package patterns_test

import (
	"fmt"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/patterns"
	"chartmod/rewrite"
)

// chartOf returns a chart with so many sound Deployments, and so many faults, each in a template of its own.
func chartOf(sound, faults int) map[string]string {
	files := map[string]string{
		"Chart.yaml": chartFile, "values.yaml": "nodeSelector: {}\ntolerations: []\naffinity: {}\nlabels: {}\n",
	}
	const block = "      {{- with .Values.%[1]s }}\n      %[1]s:\n        {{- toYaml . | nindent 8 }}\n      {{- end }}\n"
	var scheduling strings.Builder
	for _, field := range []string{"nodeSelector", "tolerations", "affinity"} {
		fmt.Fprintf(&scheduling, block, field)
	}
	deployment := "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app-%d\n%s" +
		"spec:\n  template:\n    spec:\n%s      containers:\n        - name: app\n"
	for i := range sound {
		files[fmt.Sprintf("templates/sound-%d.yaml", i)] = fmt.Sprintf(deployment, i, "", &scheduling)
	}
	for i := range faults {
		if name := fmt.Sprintf("templates/fault-%d.yaml", i); i%2 == 0 {
			files[name] = fmt.Sprintf(deployment, i, "", "")
		} else {
			const labels = "  labels:\n    {{ toYaml .Values.labels | indent 4 }}\n"
			files[name] = fmt.Sprintf(deployment, i, labels, &scheduling)
		}
	}
	return files
}

// BenchmarkProve shows how the time and memory of a whole run grow with a chart's templates, and with its findings.
func BenchmarkProve(b *testing.B) {
	for _, size := range []struct{ sound, faults int }{{50, 2}, {500, 2}, {0, 20}, {0, 200}} {
		b.Run(fmt.Sprintf("sound=%d,faults=%d", size.sound, size.faults), func(b *testing.B) {
			dir := testtool.Tree(b, chartOf(size.sound, size.faults))
			b.ReportAllocs()
			for b.Loop() {
				result, err := rewrite.Run(dir, patterns.All(), rewrite.Options{})
				if err != nil || len(result.Files) != size.faults {
					b.Fatalf("got %d files, %v", len(result.Files), err)
				}
			}
		})
	}
}
