// Package disk writes all of a chart's files or none.
//
// New and old texts are first staged in a folder of the chart, beside a journal
// that lists them; then each new file is renamed into place, and the journal is
// removed. Whoever finds a journal puts the old files back, so that the next
// run sees the chart as it was and does the whole job again.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chartmod/cmd/internal/patch"
)

// step is called before each change to the disk, so that a test can fail or kill a write at any point.
var step = func() error { return nil }

// A Write is a chart whose new files are in place, and can still be taken back.
// It must end in Commit or Undo.
type Write struct {
	root   *os.Root
	unlock func()
}

// Begin puts the files of the chart in dir into place. After an error the chart is as it was.
func Begin(dir string, files []patch.File) (*Write, error) {
	w, err := open(dir)
	if err != nil {
		return nil, err
	}
	if err := w.clear(); err != nil {
		w.close()
		return nil, err
	}
	if err := w.replace(files); err != nil {
		return nil, errors.Join(err, w.Undo())
	}
	return w, nil
}

// Commit makes the write final.
func (w *Write) Commit() error {
	if err := w.dropJournal(); err != nil {
		return errors.Join(err, w.Undo())
	}
	defer w.close()
	_ = w.root.RemoveAll(stage) // The chart is written, and the next run clears what is left.
	return nil
}

func open(dir string) (*Write, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Write{root: root, unlock: lock(root)}, nil
}

func (w *Write) close() {
	w.unlock()
	_ = w.root.Close()
}

func (w *Write) replace(files []patch.File) error {
	if err := w.root.Mkdir(stage, 0o700); err != nil {
		return fmt.Errorf("the chart's folder: %w", cause(err))
	}
	record := journal{Version: journalVersion}
	for i, file := range files {
		staged, err := w.prepare(i, file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, cause(err))
		}
		record.Files = append(record.Files, staged)
	}
	if err := w.writeJournal(record); err != nil {
		return cause(err)
	}
	for i, file := range record.Files {
		err := w.root.MkdirAll(path.Dir(file.Name), 0o777)
		if err == nil {
			err = w.rename(newName(i), file.Name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, cause(err))
		}
	}
	return nil
}

// prepare stages both texts of a file, so that neither going on nor going back needs space.
func (w *Write) prepare(i int, file patch.File) (entry, error) {
	if err := w.direct(file.Name); err != nil {
		return entry{}, err
	}
	staged := entry{Name: file.Name}
	var before []byte
	info, err := w.root.Lstat(file.Name)
	switch {
	case file.New && errors.Is(err, fs.ErrNotExist):
	case file.New && err == nil, errors.Is(err, fs.ErrNotExist):
		return entry{}, patch.ErrChanged
	case err != nil:
		return entry{}, err
	case !info.Mode().IsRegular():
		return entry{}, errors.New("it is not a regular file")
	case info.Mode()&0o200 == 0: // A rename would replace such a file without an error.
		return entry{}, errors.New("it is read-only")
	default:
		if before, err = w.root.ReadFile(file.Name); err != nil {
			return entry{}, err
		}
		staged.Old = sum(before)
		if err := w.create(oldName(i), before, info); err != nil {
			return entry{}, err
		}
	}
	after, err := file.Apply(before)
	if err != nil {
		return entry{}, err
	}
	staged.New = sum(after)
	return staged, w.create(newName(i), after, info)
}

// create writes a file through to the disk, with the mode and owner of like, if there is one.
func (w *Write) create(name string, data []byte, like fs.FileInfo) error {
	if err := step(); err != nil {
		return err
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode())
	}
	if err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (w *Write) rename(from, to string) error {
	if err := step(); err != nil {
		return err
	}
	return w.root.Rename(from, to)
}

// direct refuses a name that does not lead straight to a file of the chart.
func (w *Write) direct(name string) error {
	target, err := Resolve(w.root.Name(), name)
	if err == nil && target != name {
		return errors.New("it is reached through a symlink")
	}
	return err
}

// Resolve returns the name, relative to the chart in dir, of the file that name
// leads to; the file need not exist. It refuses one that must not be written.
func Resolve(dir, name string) (string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	existing, rest := filepath.Join(dir, name), ""
	for {
		if _, err := os.Lstat(existing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	if existing, err = filepath.EvalSymlinks(existing); err != nil {
		return "", cause(err)
	}
	target, err := filepath.Rel(dir, filepath.Join(existing, rest))
	if err != nil || !filepath.IsLocal(target) {
		return "", errors.New("it lies outside the chart")
	}
	target = filepath.ToSlash(target)
	steps := strings.Split(strings.ToLower(target), "/")
	if slices.Contains(steps, ".git") {
		return "", errors.New("it belongs to git")
	}
	if steps[0] == "charts" {
		return "", errors.New("it belongs to a vendored subchart")
	}
	return target, nil
}

// cause drops the name of a staged file from an error: the user knows no such file.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
