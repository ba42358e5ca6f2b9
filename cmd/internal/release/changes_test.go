package release

import (
	"reflect"
	"strings"
	"testing"

	"chartmod/rewrite/change"
)

func TestDescribe(t *testing.T) {
	got := describe(change.Result{
		Keys: []change.Key{
			{Path: change.Path{"a"}}, {Path: change.Path{"b", "c"}}, {Path: change.Path{"`x`\n# y"}},
			{Path: change.Path{"d"}, Widened: true},
		},
		Findings: []change.Finding{
			{Pattern: "scheduling", File: "templates/job.yaml", Fixed: true, AddsKeys: true},
			{Pattern: "glued-lines", File: "templates/service.yaml", Fixed: true},
			{Pattern: "nindent", File: "templates/pod.yaml", Fixed: true},
			{Pattern: "nindent", File: "templates/pod.yaml", Fixed: true},
			{Pattern: "nindent", File: "templates/left.yaml"},
		},
	})
	want := []entry{
		{added, "Added support for `a`, `b.c` and `` `x` # y ``"},
		{changed, "Changed `d` to accept structured YAML as well as a string"},
		{fixed, "Fixed how values are rendered in `service.yaml` and `pod.yaml`"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

// checkInsertion takes a file in which new lines start with "+".
func checkInsertion(t *testing.T, add func(string, []entry) ([]change.Edit, error), marked string) {
	t.Helper()
	var before, want strings.Builder
	for line := range strings.Lines(marked) {
		text, isNew := strings.CutPrefix(line, "+")
		want.WriteString(text)
		if !isNew {
			before.WriteString(text)
		}
	}
	for name, form := range forms {
		text := form(before.String())
		for range 2 { // the second run adds nothing
			edits, err := add(text, []entry{{added, "Added `a: 'b'`"}, {fixed, "Fixed it"}})
			if err == nil {
				text, err = change.Apply(text, edits)
			}
			if err != nil || text != form(want.String()) {
				t.Errorf("%s: %v\n%s\nwant\n%s", name, err, text, marked)
				break
			}
		}
	}
}

func TestArtifactHubChanges(t *testing.T) {
	for _, marked := range []string{
		"name: app\nannotations:\n  category: none\n",
		`annotations:
  "artifacthub.io/changes": | # newest last
    - kind: added
      description: Old

      links:
        - name: a
+    - kind: added
+      description: "Added ~a: 'b'~"
+    - kind: fixed
+      description: Fixed it

  # about the category
  category: none
`, `annotations:
    artifacthub.io/changes: |-

        # a comment
          - 'Old'
+          - 'Added ~a: ''b''~'
+          - 'Fixed it'
`} {
		checkInsertion(t, extendAnnotation, strings.ReplaceAll(marked, "~", "`"))
	}
	_, err := extendAnnotation("annotations:\n  artifacthub.io/changes: \"- Old\"\n", []entry{{fixed, "Fixed it"}})
	if want := "Chart.yaml:2: artifacthub.io/changes is not a list in a | block"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestNewVersionStartsItsOwnArtifactHubList(t *testing.T) {
	const head = "annotations:\n  artifacthub.io/changes: |\n    # one version's\n"
	const old = "    - kind: fixed\n      description: Old\n      links:\n        - name: a\n"
	added := func(key string) string {
		return "    - kind: added\n      description: \"Added support for `" + key + "`\"\n"
	}
	for name, form := range forms {
		for _, rest := range []string{"", "\n  category: none\n"} {
			t.Run(name, func(t *testing.T) {
				chart := func(version, list string) files {
					return files{"app/Chart.yaml": form(metadata("app", version) + head + list + rest)}
				}
				f := newFixture(t, chart("1.0.0", old))
				f.commit()
				f.apply(f.bumper(Patch), f.changed("app"))
				f.want(chart("1.0.1", added("affinity")))

				// 1.0.1 is not even committed, so its changes are part of the next version.
				second := f.changed("app")
				second.Keys[0].Path = change.Path{"tolerations"}
				f.apply(f.bumper(Minor), second)
				f.want(chart("1.1.0", added("affinity")+added("tolerations")))
			})
		}
	}
}

func TestChangelog(t *testing.T) {
	for _, marked := range []string{
		"# Changelog\n\n```\n## Unreleased\n```\n\n## 1.0.0\n\n- First\n",
		`<!-- start -->
## Unreleased

Some words.

+* Added ~a: 'b'~
+* Fixed it
* Old
`, `Unreleased
----------
+
+*   Added ~a: 'b'~
+*   Fixed it
+
## 1.0.0

*   Fixed it
`, `## Unreleased
+
+- Added ~a: 'b'~
+- Fixed it
`, `## [Unreleased]
+
+### Added
+
+- Added ~a: 'b'~

### Fixed

+- Fixed it
- Old

[Unreleased]: compare/1.0.0
`, `## [Unreleased]
+
+### Added
+
+- Added ~a: 'b'~
+
+### Fixed
+
+- Fixed it

## [1.0.0]

### Added

- First
`} {
		checkInsertion(t, logChanges, strings.ReplaceAll(marked, "~", "`"))
	}
}
