package disk

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	// stage is in the chart, as a rename cannot leave its file system, and
	// outside templates/, so that Helm renders nothing of it.
	stage          = ".chartmod-write"
	journalName    = stage + "/journal.json"
	journalVersion = 1
)

func oldName(i int) string { return fmt.Sprintf("%s/%d.old", stage, i) }
func newName(i int) string { return fmt.Sprintf("%s/%d.new", stage, i) }

type journal struct {
	Version int     `json:"version"`
	Files   []entry `json:"files"`
}

// An entry holds the SHA-256 of a file's two texts. Old is "" for a new file.
type entry struct {
	Name string `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Interrupted reports whether the chart in dir may be half old and half new.
func Interrupted(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, journalName))
	return err == nil
}

// Recover takes back what a run that was killed has left in the chart in dir.
func Recover(dir string) error {
	if _, err := os.Lstat(filepath.Join(dir, stage)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	w, err := open(dir)
	if err != nil {
		return err
	}
	return w.Undo()
}

// Undo puts the old files back.
func (w *Write) Undo() error {
	defer w.close()
	return w.clear()
}

func (w *Write) clear() error {
	if _, err := w.root.Lstat(stage); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := w.restore(); err != nil {
		return fmt.Errorf("an unfinished write cannot be taken back: %w; "+
			"restore the chart from version control, and delete its folder %s", err, stage)
	}
	return w.root.RemoveAll(stage)
}

func (w *Write) writeJournal(record journal) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := w.create(journalName+".new", data, nil); err != nil {
		return err
	}
	return w.rename(journalName+".new", journalName)
}

func (w *Write) dropJournal() error {
	if err := step(); err != nil {
		return err
	}
	return w.root.Remove(journalName)
}

// restore checks each name and checksum in the journal, as that may have come with a clone.
func (w *Write) restore() error {
	if err := w.direct(journalName); err != nil {
		return fmt.Errorf("%s: %w", journalName, err)
	}
	data, err := w.root.ReadFile(journalName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var record journal
	if err := json.Unmarshal(data, &record); err != nil || record.Version != journalVersion {
		return fmt.Errorf("%s is not a journal of version %d", journalName, journalVersion)
	}
	var replaced []int
	for i, file := range record.Files {
		now, err := w.sumOf(file.Name)
		if err != nil {
			return err
		}
		if now == file.Old {
			continue
		}
		if now != file.New {
			return fmt.Errorf("%s has changed since", file.Name)
		}
		if kept, err := w.sumOf(oldName(i)); err != nil || kept != file.Old {
			return fmt.Errorf("the old text of %s is gone", file.Name)
		}
		replaced = append(replaced, i)
	}
	for _, i := range replaced {
		if file := record.Files[i]; file.Old == "" {
			err = w.root.Remove(file.Name)
		} else {
			err = w.rename(oldName(i), file.Name)
		}
		if err != nil {
			return err
		}
	}
	return w.dropJournal()
}

// sumOf returns "" for a file that does not exist.
func (w *Write) sumOf(name string) (string, error) {
	if err := w.direct(name); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	data, err := w.root.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return sum(data), err
}
