package revision

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxSize bounds the bytes that are written of one revision.
const maxSize = 2 << 30

// Write puts those folders and files of the revision below target, with all that
// their symlinks and file:// dependencies lead to inside the repository.
func (r *Revision) Write(ctx context.Context, target string, folders []string) error {
	into, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer into.Close()
	for len(folders) > 0 {
		files := r.unwritten(folders)
		if len(files) == 0 {
			break
		}
		w := writer{root: r.root, into: into, crlf: r.converted(ctx, folders)}
		if err := r.read(ctx, files, w.write); err != nil {
			return err
		}
		folders = w.reached
	}
	return nil
}

// A writer writes files, and collects the paths that they lead to.
type writer struct {
	root    string
	into    *os.Root
	crlf    map[string]bool
	reached []string
}

var localDependency = regexp.MustCompile(`file://([^\s"',}]+)`)

func (w *writer) write(f file, data []byte) error {
	if err := w.into.MkdirAll(path.Dir(f.name), 0o700); err != nil {
		return err
	}
	if f.link {
		to := string(data)
		if !w.reach(f.name, to) && !path.IsAbs(to) {
			to = filepath.Join(w.root, path.Dir(f.name), to) // It leads where it does from the working tree.
		}
		return w.into.Symlink(to, f.name)
	}
	if base := path.Base(f.name); base == "Chart.yaml" || base == "requirements.yaml" {
		for _, match := range localDependency.FindAllSubmatch(data, -1) {
			w.reach(f.name, string(match[1]))
		}
	}
	if w.crlf[f.name] && !bytes.Contains(data, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return w.into.WriteFile(f.name, data, 0o600)
}

// reach notes a path that a file names, and reports whether it is inside the repository.
func (w *writer) reach(from, to string) bool {
	name := path.Join(path.Dir(from), to)
	inside := !path.IsAbs(to) && filepath.IsLocal(name)
	if inside {
		w.reached = append(w.reached, name)
	}
	return inside
}

// unwritten returns the files in those folders, and the symlinks on the way to them, and counts them as written.
func (r *Revision) unwritten(folders []string) []file {
	var files []file
	byName := func(f file, name string) int { return strings.Compare(f.name, name) }
	take := func(from string, matches func(name string) bool) {
		i, _ := slices.BinarySearchFunc(r.files, from, byName)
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

// pathspecs returns folders for git's command line, or none, which stands for all, where they might not fit on it.
func pathspecs(folders []string) []string {
	const most = 200
	if len(folders) > most {
		return nil
	}
	return folders
}

// converted returns the files that git keeps with LF and has checked out with
// CRLF. The base needs the same line ends, or every checksum would differ.
func (r *Revision) converted(ctx context.Context, folders []string) map[string]bool {
	args := append([]string{"ls-files", "--eol", "-z", "--"}, pathspecs(folders)...)
	entries, _ := names(git(ctx, r.root, args...)) // Without them, files stay as git keeps them.
	converted := map[string]bool{}
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) >= 2 && fields[0] == "i/lf" && fields[1] == "w/crlf" {
			converted[name] = true
		}
	}
	return converted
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
	defer func() { stop(); _ = command.Wait() }() // A failure shows as a blob that is missing.
	blobs := bufio.NewReader(pipe)
	for _, f := range files {
		header, _ := blobs.ReadString('\n')
		size, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
		if err != nil {
			missing := fmt.Errorf("%s: this clone does not have the file as it was; fetch that revision in full", f.name)
			return errors.Join(ctx.Err(), missing)
		}
		if err := r.count(f.name, size); err != nil {
			return err
		}
		data := make([]byte, size+1) // A newline follows the blob.
		if _, err = io.ReadFull(blobs, data); err == nil {
			err = use(f, data[:size])
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

// count adds a file to the bytes that are written.
func (r *Revision) count(name string, size int64) error {
	if r.size += size; r.size > maxSize {
		return fmt.Errorf("%s: the revision's charts are larger than the limit of %d GB", name, maxSize>>30)
	}
	return nil
}
