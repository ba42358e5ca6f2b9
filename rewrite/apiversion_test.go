package rewrite_test

import (
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite"
)

func TestChartOfAPIVersion3IsRefused(t *testing.T) {
	dir := testtool.Tree(t, map[string]string{"Chart.yaml": "name: app\r\napiVersion: v3\r\nversion: 1.0.0\r\n"})
	result, err := rewrite.Run(dir, nil, rewrite.Options{})
	if err != nil || !result.Broken() {
		t.Fatalf("got %+v and %v, want a broken chart", result, err)
	}
	if f := result.Findings[0]; f.File != "Chart.yaml" || f.Line != 2 || !strings.Contains(f.Message, "apiVersion v3") {
		t.Errorf("got %+v", f)
	}
}
