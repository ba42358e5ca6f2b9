package release

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

func TestGroups(t *testing.T) {
	root := realPath(t.TempDir())
	var dirs []string
	for chart, needs := range map[string]string{
		"lib": "", "db": "", "app": "lib db", "top": "app",
		"alone": "sound", "sound": "", "ping": "pong", "pong": "ping",
	} {
		lines := []string{"name: " + chart, "dependencies:"}
		for need := range strings.FieldsSeq(needs) {
			lines = append(lines, "  - repository: file://../"+need)
		}
		testtool.Write(t, root, map[string]string{chart + "/Chart.yaml": strings.Join(lines, "\n")})
		dirs = append(dirs, filepath.Join(root, chart))
	}
	changed := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return !slices.Contains([]string{"lib", "db", "alone", "ping"}, filepath.Base(dir))
	})
	var got []string
	for _, group := range Open(root, dirs).Groups(changed) {
		got = append(got, strings.ReplaceAll(strings.Join(group, " "), root+string(filepath.Separator), ""))
	}
	if want := []string{"alone", "top app db lib", "pong ping"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
