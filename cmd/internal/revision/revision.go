// Package revision reads the charts of a git revision, and says what has changed
// since. The user's git runs no hook or filter for it, and fetches nothing.
package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Revision is the files of one commit.
type Revision struct {
	root    string // the working tree
	id      string
	files   []file // by name
	written map[string]bool
	size    int64
}

type file struct {
	name, object string
	link         bool
}

// inHook matches the variables that would aim git at the repository of a hook, wherever it is run.
var inHook = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)=`)

func git(ctx context.Context, root string, args ...string) *exec.Cmd {
	options := []string{
		"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.allow=never",
		"--literal-pathspecs",
	}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	environ := slices.DeleteFunc(os.Environ(), inHook.MatchString)
	command.Dir, command.Env = root, append(environ, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return command
}

func output(command *exec.Cmd) (string, error) {
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return string(out), err
}

// lookUp runs a command that prints one word, or fails without a message where there is no answer.
func lookUp(command *exec.Cmd) (word string, found bool, err error) {
	out, err := output(command)
	if _, silent := errors.AsType[*exec.ExitError](err); silent {
		return "", false, nil
	}
	return strings.TrimSpace(out), err == nil, err
}

// Open lists a revision of the repository whose working tree is root.
func Open(ctx context.Context, root, ref string) (*Revision, error) {
	id, found, err := lookUp(git(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}"))
	if err != nil {
		return nil, err
	} else if !found {
		return nil, fmt.Errorf("%q is neither a folder with charts nor a revision that this clone has", ref)
	}
	return list(ctx, root, id)
}

func list(ctx context.Context, root, id string) (*Revision, error) {
	listing, err := output(git(ctx, root, "ls-tree", "-r", "-z", "--full-tree", id))
	if err != nil {
		return nil, err
	}
	r := &Revision{root: root, id: id, written: map[string]bool{}}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" && filepath.IsLocal(name) {
			r.files = append(r.files, file{name, fields[2], fields[0] == "120000"})
		}
	}
	slices.SortFunc(r.files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return r, nil
}

// Charts returns the folders that hold a chart and are not inside one, relative to the root, with slashes.
func (r *Revision) Charts() []string {
	all := map[string]bool{}
	for _, f := range r.files {
		if path.Base(f.name) == "Chart.yaml" {
			all[path.Dir(f.name)] = true
		}
	}
	var charts []string
	for dir := range all {
		inside := false
		for above := dir; above != "." && !inside; inside = all[above] {
			above = path.Dir(above)
		}
		if !inside {
			charts = append(charts, dir)
		}
	}
	slices.Sort(charts)
	return charts
}
