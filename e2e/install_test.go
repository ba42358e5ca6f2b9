package e2e

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"chartmod/internal/testtool"
)

// newRepository returns a git repository in which files are committed.
func newRepository(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := testtool.Tree(t, files)
	for _, args := range []string{"init -q", "add .", "commit -qm start"} {
		testtool.Run(t, dir, "git", strings.Fields(args)...)
	}
	return dir
}

// sources returns the checkout's files as they are now, committed or not.
func sources(t *testing.T) map[string]string {
	t.Helper()
	root, files := testtool.Root(t), map[string]string{}
	entries, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".git" || name == "bin" || name == "dist" || name == "chartmod":
		case entry.IsDir():
			maps.Copy(files, read(t, filepath.Join(root, name), name))
		default:
			files[name] = readFile(t, root, name)
		}
	}
	return files
}

// read returns the files of dir, named as if they were in the folder as.
func read(t *testing.T, dir, as string) map[string]string {
	t.Helper()
	files, err := testtool.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	moved := map[string]string{}
	for name, text := range files {
		moved[as+"/"+name] = text
	}
	return moved
}

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const userChart = "my charts/store"

func TestEachWayToInstallFixesAChart(t *testing.T) {
	if testing.Short() {
		t.Skip("builds chartmod for each way")
	}
	testtool.Isolate(t)
	// pre-commit sets a GOPATH of its own, and would build Helm from cold there.
	t.Setenv("GOMODCACHE", strings.TrimSpace(testtool.Run(t, "", "go", "env", "GOMODCACHE")))
	source := newRepository(t, sources(t))
	url := "file://" + source

	plugin := func(helm string, flags ...string) func(*testing.T, string) {
		return func(t *testing.T, user string) {
			testtool.Isolate(t)
			testtool.Run(t, user, helm, append([]string{"plugin", "install", url}, flags...)...)
			testtool.Run(t, user, helm, "chartmod", "fix")
		}
	}
	for name, fix := range map[string]func(t *testing.T, user string){
		"Helm 4 plugin":    plugin("helm", "--verify=false"),
		"Helm 3 plugin":    plugin("helm3"),
		"Helm 3.17 plugin": plugin("helm3.17"),
		"pre-commit": func(t *testing.T, user string) {
			t.Setenv("PRE_COMMIT_HOME", t.TempDir())
			rev := testtool.Run(t, source, "git", "rev-parse", "HEAD")
			testtool.Write(t, user, map[string]string{
				".pre-commit-config.yaml": "repos:\n- repo: " + url + "\n  rev: " + rev +
					"  hooks: [{id: chartmod-fix}, {id: chartmod-check}]\n",
			})
			first := exec.Command(testtool.Need(t, "pre-commit"), "run", "--all-files")
			first.Dir = user
			if output, _ := first.CombinedOutput(); !strings.Contains(string(output), "files were modified by this hook") {
				t.Fatalf("the commit was not stopped:\n%s", output)
			}
			testtool.Run(t, user, "pre-commit", "run", "--all-files")
		},
		"the Action's scripts": func(t *testing.T, user string) {
			temp := t.TempDir()
			for name, value := range map[string]string{
				"GITHUB_ACTION_PATH": source, "GITHUB_OUTPUT": temp + "/output", "RUNNER_TEMP": temp,
				"INPUT_COMMAND": "fix", "INPUT_FLAGS": "--format=github\n--only=scheduling\n", "INPUT_PATHS": userChart,
			} {
				t.Setenv(name, value)
			}
			for _, step := range actionSteps(t) {
				for name, value := range step.Env {
					if isLiteral := !strings.Contains(value, "${{"); isLiteral {
						t.Setenv(name, value)
					}
				}
				testtool.Run(t, user, "bash", "-eo", "pipefail", "-c", step.Run)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := read(t, unpinnable, userChart)
			files["site/templates/page.html"] = "{% block no-chart %}"
			user := newRepository(t, files)
			fix(t, user)
			if pod := readFile(t, user, userChart+"/templates/seed-pod.yaml"); !strings.Contains(pod, ".Values.nodeSelector") {
				t.Errorf("the chart was not fixed:\n%s", pod)
			}
		})
	}
}

type actionStep struct {
	If, Uses, Run string
	Env           map[string]string
}

func actionSteps(t *testing.T) []actionStep {
	t.Helper()
	var action struct {
		Runs struct{ Steps []actionStep }
	}
	if err := yaml.Unmarshal([]byte(readFile(t, testtool.Root(t), "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	return action.Runs.Steps
}

// firstOutputs runs the Action's first step as if the Action were in dir, and returns its outputs.
func firstOutputs(t *testing.T, dir string) string {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("GITHUB_ACTION_PATH", dir)
	t.Setenv("GITHUB_OUTPUT", filepath.Join(temp, "output"))
	testtool.Run(t, temp, "bash", "-eo", "pipefail", "-c", actionSteps(t)[0].Run)
	return readFile(t, temp, "output")
}

func TestActionHashesItsSourcesWhereverItLies(t *testing.T) {
	testtool.Isolate(t)
	own := files{"go.mod": "module chartmod\n", "cmd/a b.go": "package main\n"}
	want := firstOutputs(t, testtool.Tree(t, own))
	checkout := newRepository(t, files{"go.mod": "module theirs\n"})
	subfolder := filepath.Join(checkout, "tools", "chartmod")
	testtool.Write(t, subfolder, own)
	for _, dir := range []string{newRepository(t, own), subfolder} {
		if got := firstOutputs(t, dir); got != want {
			t.Errorf("in %s the outputs are %q, want %q", dir, got, want)
		}
	}
	testtool.Write(t, subfolder, files{"cmd/a b.go": "package other\n"})
	if firstOutputs(t, subfolder) == want {
		t.Error("a changed source has the same hash")
	}
}

func TestActionKeepsTheGoOfTheJob(t *testing.T) {
	says(t, firstOutputs(t, testtool.Tree(t, files{"go.mod": ""})), "has-go=true\n")
	for _, step := range actionSteps(t) {
		if strings.HasPrefix(step.Uses, "actions/setup-go") {
			says(t, step.If, "&& steps.sources.outputs.has-go != 'true'")
		}
	}
}

// No container engine runs here, so this checks only what the file shares with others.
func TestDockerfileAgreesWithGoModAndTheJob(t *testing.T) {
	root := testtool.Root(t)
	find := func(file, pattern string) string {
		return regexp.MustCompile(pattern).FindStringSubmatch(readFile(t, root, file))[1]
	}
	says(t, readFile(t, root, "Dockerfile"),
		"FROM golang:"+find("go.mod", `(?m)^go (\d+\.\d+)`)+" ",
		"USER "+find("examples/fleet/job.yaml", `runAsUser: (\d+)`)+":")
}

// actionlint checks an action through a workflow that uses it.
func TestActionAndWorkflowPassActionlint(t *testing.T) {
	testtool.Isolate(t)
	root := testtool.Root(t)
	user := newRepository(t, map[string]string{
		".chartmod-action/action.yml":     readFile(t, root, "action.yml"),
		".github/workflows/chartmod.yaml": readFile(t, root, "examples/github/chartmod.yaml"),
	})
	testtool.Run(t, user, "actionlint")
}

func TestReleaseConfigurationIsValid(t *testing.T) {
	testtool.Isolate(t)
	dir := newRepository(t, map[string]string{".goreleaser.yaml": readFile(t, testtool.Root(t), ".goreleaser.yaml")})
	testtool.Run(t, dir, "goreleaser", "check")
}
