package report

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The first release wrote the files in testdata/released. Each of their fields keeps its name, type and place.
func TestReleasedJSONOpensWhole(t *testing.T) {
	for _, name := range []string{"diff.json", "verify.json"} {
		stored, err := os.ReadFile(filepath.Join("testdata", "released", name))
		if err != nil {
			t.Fatal(err)
		}
		var opened jsonReport
		decoder := json.NewDecoder(bytes.NewReader(stored))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&opened); err != nil || opened.FormatVersion != jsonVersion {
			t.Fatalf("%s: version %d, %v", name, opened.FormatVersion, err)
		}
		var again strings.Builder
		if err := printJSON(&again, opened); err != nil || again.String() != string(stored) {
			t.Errorf("%s is now written as (%v):\n%s", name, err, &again)
		}
	}
}
