// Package revision reads the charts of a git revision. It asks the user's git
// only for trees and blobs, which runs no hook or filter and fetches nothing.
package revision

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxSize bounds the bytes that are written of one revision.
const maxSize = 2 << 30

// A Revision is the files of one commit.
type Revision struct {
	root    string // the working tree
	files   []file // by name
	written map[string]bool
	size    int64
}

type file struct {
	name, object string
	link         bool
}

func git(ctx context.Context, root string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--literal-pathspecs"}, args...)...)
	// In a hook these would aim git at the repository of the hook, wherever root is.
	environ := slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)=`).MatchString)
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

// Open lists a revision of the repository whose working tree is root.
func Open(ctx context.Context, root, ref string) (*Revision, error) {
	id, err := output(git(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}"))
	if _, unknown := errors.AsType[*exec.ExitError](err); unknown {
		return nil, fmt.Errorf("%q is neither a folder with charts nor a revision that this clone has", ref)
	} else if err != nil {
		return nil, err
	}
	listing, err := output(git(ctx, root, "ls-tree", "-r", "-z", "--full-tree", strings.TrimSpace(id)))
	if err != nil {
		return nil, err
	}
	r := &Revision{root: root, written: map[string]bool{}}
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

var localDependency = regexp.MustCompile(`file://([^\s"',}]+)`)

// Write puts those folders of the revision below target, with all that their
// symlinks and file:// dependencies lead to inside the repository.
func (r *Revision) Write(ctx context.Context, target string, folders []string) error {
	into, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer into.Close()
	for len(folders) > 0 {
		files := r.unwritten(folders)
		crlf := r.converted(ctx, folders)
		folders = nil
		lead := func(from, to string) bool {
			name := path.Join(path.Dir(from), to)
			inside := !path.IsAbs(to) && filepath.IsLocal(name)
			if inside {
				folders = append(folders, name)
			}
			return inside
		}
		err := r.read(ctx, files, func(f file, data []byte) error {
			if err := into.MkdirAll(path.Dir(f.name), 0o700); err != nil {
				return err
			}
			if to := string(data); f.link {
				if !lead(f.name, to) && !path.IsAbs(to) {
					to = filepath.Join(r.root, path.Dir(f.name), to) // where it leads from the working tree
				}
				return into.Symlink(to, f.name)
			}
			if base := path.Base(f.name); base == "Chart.yaml" || base == "requirements.yaml" {
				for _, m := range localDependency.FindAllSubmatch(data, -1) {
					lead(f.name, string(m[1]))
				}
			}
			if crlf[f.name] && !bytes.Contains(data, []byte("\r\n")) {
				data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
			}
			return into.WriteFile(f.name, data, 0o600)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// unwritten returns the files in those folders, and the symlinks on the way to them, and counts them as written.
func (r *Revision) unwritten(folders []string) []file {
	var files []file
	take := func(from string, matches func(name string) bool) {
		i, _ := slices.BinarySearchFunc(r.files, from, func(f file, name string) int { return strings.Compare(f.name, name) })
		for ; i < len(r.files) && matches(r.files[i].name); i++ {
			if f := r.files[i]; !r.written[f.name] {
				r.written[f.name], files = true, append(files, f)
			}
		}
	}
	for _, folder := range folders {
		prefix := strings.TrimPrefix(folder+"/", "./")
		take(prefix, func(name string) bool { return strings.HasPrefix(name, prefix) })
		for way := folder; way != "."; way = path.Dir(way) {
			take(way, func(name string) bool { return name == way })
		}
	}
	return files
}

// converted returns the files that git keeps with LF and has checked out with
// CRLF. The base needs the same line ends, or every checksum would differ.
func (r *Revision) converted(ctx context.Context, folders []string) map[string]bool {
	const most = 200 // a command line has its limit
	if len(folders) > most {
		folders = nil
	}
	listing, _ := output(git(ctx, r.root, append([]string{"ls-files", "--eol", "-z", "--"}, folders...)...)) // without it, files stay as git keeps them
	names := map[string]bool{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) >= 2 && fields[0] == "i/lf" && fields[1] == "w/crlf" {
			names[name] = true
		}
	}
	return names
}

func (r *Revision) read(ctx context.Context, files []file, use func(file, []byte) error) error {
	var objects strings.Builder
	for _, f := range files {
		objects.WriteString(f.object + "\n")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command := git(ctx, r.root, "cat-file", "--batch=%(objectsize)", "--buffer")
	command.Stdin = strings.NewReader(objects.String())
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	defer func() { stop(); _ = command.Wait() }() // a failure shows as a blob that is missing
	blobs := bufio.NewReader(pipe)
	for _, f := range files {
		header, _ := blobs.ReadString('\n')
		size, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
		if err != nil {
			return errors.Join(ctx.Err(), fmt.Errorf("%s: this clone does not have the file as it was; fetch that revision in full", f.name))
		}
		if r.size += size; r.size > maxSize {
			return fmt.Errorf("%s: the revision's charts are larger than the limit of %d GB", f.name, maxSize>>30)
		}
		data := make([]byte, size+1) // and a newline
		if _, err = io.ReadFull(blobs, data); err == nil {
			err = use(f, data[:size])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}
