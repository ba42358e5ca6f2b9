package release

import (
	"errors"
	"io/fs"
	"path/filepath"

	"chartmod/rewrite/change"
)

// A place is a file of a chart.
type place struct {
	dir  string // a real path
	name string
}

// A draft holds new texts of files, over those of its parent or of the disk.
// A step that may fail halfway works in a draft of its own.
type draft struct {
	parent   *draft
	texts    map[place]string
	writable func(dir, name string) bool
}

func (d *draft) branch() *draft {
	return &draft{parent: d, texts: map[place]string{}, writable: d.writable}
}

// read returns "" for a file that does not exist.
func (d *draft) read(file place) (string, error) {
	for layer := d; layer != nil; layer = layer.parent {
		if text, ok := layer.texts[file]; ok {
			return text, nil
		}
	}
	text, err := readFile(filepath.Join(file.dir, file.name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", &change.Fault{File: file.name, Cause: err.Error()}
	}
	return text, nil
}

func (d *draft) document(file place) (document, error) {
	text, err := d.read(file)
	if err != nil {
		return document{}, err
	}
	return parseDocument(file.name, text)
}

// edit makes edits to the text that read returns.
func (d *draft) edit(file place, edits []change.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	if !d.writable(file.dir, file.name) {
		return &change.Fault{File: file.name, Cause: "must change, but is excluded or outside the given paths"}
	}
	text, err := d.read(file)
	if err == nil {
		text, err = change.Apply(text, edits)
	}
	if err == nil {
		d.texts[file] = text
	}
	return err
}
