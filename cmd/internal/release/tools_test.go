package release

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

func TestHelmBuildsDependentsAfterABump(t *testing.T) {
	const requirement = "dependencies:\n  - name: db\n    version: 1.0.0\n    repository: file://../db\n"
	helm2 := sha256.Sum256([]byte(`{"dependencies":[{"name":"db","version":"1.0.0","repository":"file://../db"}]}`))
	for _, helm := range []string{"helm", "helm3"} {
		f := newFixture(t, files{
			"db/Chart.yaml": metadata("db", "1.0.0"),
			"pinned/Chart.yaml": dependent("pinned", "2.0.0", "db", "&db 1.0.0") +
				"    alias: one\n    condition: one.enabled\n    tags: [a]\n    import-values: [x, {parent: p, child: c}]\n" +
				"  - {name: db, alias: two, version: *db, repository: 'file://../db'}\n",
			"ranged/Chart.yaml":     dependent("ranged", "2.0.0", "db", `">=1.0.0 <2"`),
			"old/Chart.yaml":        "apiVersion: v1\nname: old\nversion: 2.0.0\n",
			"old/requirements.yaml": requirement,
			"old/requirements.lock": fmt.Sprintf("%sdigest: sha256:%x\n", requirement, helm2),
		})
		testtool.Run(t, f.root, helm, "dependency", "update", "pinned")
		testtool.Run(t, f.root, helm, "dependency", "update", "ranged")
		if warnings := f.apply(f.bumper(Patch), f.changed("db")); warnings != "" {
			t.Error(warnings)
		}
		for _, chart := range []string{"pinned", "ranged", "old"} {
			testtool.Run(t, f.root, helm, "dependency", "build", chart)
			if _, ok := f.read()[chart+"/charts/db-1.0.1.tgz"]; !ok {
				t.Errorf("%s did not give %s the new version", helm, chart)
			}
		}
	}
}

func TestHelmDocsFindsNothingToChangeAfterABump(t *testing.T) {
	f := newFixture(t, files{
		"db/Chart.yaml": metadata("db", "1.0.0-rc.1"), "db/values.yaml": "",
		"app/Chart.yaml": dependent("app", "v2.0.0", "db", "1.0.0-rc.1") + "    alias: store\n", "app/values.yaml": "",
		"own/Chart.yaml": metadata("own", "3.0.0"), "own/values.yaml": "",
		"own/README.md.gotmpl": `--version {{ template "chart.version" . }}`,
	})
	testtool.Run(t, f.root, "helm-docs")
	db := f.changed("db")
	db.Files[0].After = []byte("{}\n")
	const want = "README.md shows a version from before the bump. Generate it again."
	if got := f.apply(f.bumper(Patch), db, f.changed("own")); got != want {
		t.Errorf("warned %q, want %q", got, want)
	}
	bumped := f.read()
	testtool.Run(t, f.root, "helm-docs")
	f.want(files{"db/README.md": bumped["db/README.md"], "app/README.md": bumped["app/README.md"]})
}

func TestChartTestingAcceptsABump(t *testing.T) {
	if testing.Short() {
		t.Skip("runs ct lint")
	}
	ct, err := filepath.EvalSymlinks(testtool.Need(t, "ct"))
	if err != nil {
		t.Fatal(err)
	}
	for _, program := range []string{"helm", "yamale", "yamllint"} {
		testtool.Need(t, program)
	}
	t.Setenv("CT_CONFIG_DIR", filepath.Join(ct, "..", "..", "etc"))
	f := newFixture(t, files{
		"charts/app/Chart.yaml":  metadata("app", "v1.0.0") + "annotations:\n  artifacthub.io/changes: |\n    - Old\n",
		"charts/app/values.yaml": "{}\n",
	})
	f.commit()
	testtool.Run(t, f.root, "git", "remote", "add", "origin", f.root)
	testtool.Run(t, f.root, "git", "fetch", "-q", "origin")
	lint := func() (string, error) {
		command := exec.Command(ct, "lint", "--target-branch", "main",
			"--validate-maintainers=false", "--skip-helm-dependencies")
		command.Dir = f.root
		output, err := command.CombinedOutput()
		return string(output), err
	}

	testtool.Write(t, f.root, files{"charts/app/values.yaml": "affinity: {}\n"})
	if output, err := lint(); err == nil || !strings.Contains(output, "Needs a version bump") {
		t.Fatalf("without a bump: %v\n%s", err, output)
	}
	f.apply(f.bumper(Patch), f.changed("charts/app"))
	if output, err := lint(); err != nil || !strings.Contains(output, "Chart version ok") {
		t.Fatalf("with a bump: %v\n%s", err, output)
	}
}
