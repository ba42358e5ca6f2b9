package e2e

import (
	"path/filepath"
	"testing"

	"chartmod/internal/testtool"
)

// released returns a copy of a folder as the first release accepted it, or left it.
func released(t *testing.T, name string) string {
	t.Helper()
	return testtool.Tree(t, snapshot(t, filepath.Join("testdata", "released", name)))
}

func TestReleasedIgnoreCommentsStillSilence(t *testing.T) {
	finds(t, released(t, "comments"), "templates/map.yaml:42 nindent", "--only", "nindent")
}

// The release was killed after it had replaced some of this chart's files.
func TestReleasedJournalIsStillTakenBack(t *testing.T) {
	dir := released(t, "killed")
	says(t, chartmod(t, dir, 1, "check"), "a run was killed while it wrote this chart")
	chartmod(t, dir, 0, "fix", "--only", "json-env", "--skip", "unrendered")
	onlyChanged(t, dir, snapshot(t, filepath.Join("testdata", "released", "unkilled")), "")
}
