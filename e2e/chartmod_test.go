package e2e

import (
	"bytes"
	"errors"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
)

type files = map[string]string

// stores returns a chart that has faults to mend in each of the folders, and other files laid over them.
func stores(t *testing.T, over files, folders ...string) files {
	t.Helper()
	all := files{}
	for _, folder := range folders {
		maps.Copy(all, read(t, unpinnable, folder))
	}
	maps.Copy(all, over)
	return all
}

// run runs a program in dir, and returns all that it printed. It must exit with status.
func run(t *testing.T, dir string, status int, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), testtool.Need(t, program), args...)
	var output bytes.Buffer
	command.Dir, command.Stdout, command.Stderr = dir, &output, &output
	err := command.Run()
	_, exited := errors.AsType[*exec.ExitError](err)
	if err != nil && !exited || command.ProcessState.ExitCode() != status {
		t.Fatalf("%s %q: %v, want exit status %d:\n%s", program, args, err, status, &output)
	}
	return output.String()
}

func chartmod(t *testing.T, dir string, status int, args ...string) string {
	t.Helper()
	return run(t, dir, status, testtool.Chartmod(t), args...)
}

func says(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
}

// snapshot returns the files in dir, without git's.
func snapshot(t *testing.T, dir string) files {
	t.Helper()
	all, err := testtool.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(all, func(name, _ string) bool { return strings.HasPrefix(name, ".git/") })
	return all
}

// within returns the files that are in a folder.
func within(all files, folder string) files {
	part := files{}
	for name, text := range all {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			part[rest] = text
		}
	}
	return part
}

// changed lists the top folders in which two snapshots differ, in order.
func changed(before, after files) string {
	folders := map[string]bool{}
	for _, side := range []files{before, after} {
		for name := range side {
			if before[name] != after[name] {
				folder, _, _ := strings.Cut(name, "/")
				folders[folder] = true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(folders)), " ")
}

func onlyChanged(t *testing.T, dir string, before files, want string) {
	t.Helper()
	if got := changed(before, snapshot(t, dir)); got != want {
		t.Errorf("%q changed, want %q", got, want)
	}
}
