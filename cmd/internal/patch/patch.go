// Package patch keeps a change to a file as the hunks of its diff, so that a
// run over thousands of charts need not hold their files. What `diff` prints
// and what `fix` writes both come from these hunks.
package patch

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"chartmod/rewrite/change"
)

// contextLines is how many unchanged lines stand on each side of a change.
const contextLines = 3

// ErrChanged says that a file is no longer the one that a patch was made for.
var ErrChanged = errors.New("it has changed since it was read")

// A File is the change to one file.
type File struct {
	Name  string // relative to the chart, with slashes
	New   bool
	sum   [sha256.Size]byte // of the file as it was read
	hunks []hunk
}

type hunk struct {
	oldStart, newStart int // how many lines come before it
	oldLines, newLines int
	old                span   // the bytes that it replaces
	body               string // its lines as a diff shows them
}

type span struct{ start, end int }

// A line is one line of a diff: ' ', '-' or '+', and the text with its line end.
type line struct {
	sign byte
	text string
}

// Make returns the patch that turns file.Before into file.After.
func Make(file change.File) File {
	made := File{Name: file.Name, New: file.New, sum: sha256.Sum256(file.Before)}
	lines := compare(slices.Collect(strings.Lines(string(file.Before))), slices.Collect(strings.Lines(string(file.After))))
	shown := make([]bool, len(lines))
	for i, line := range lines {
		if line.sign != ' ' {
			for near := max(i-contextLines, 0); near <= min(i+contextLines, len(lines)-1); near++ {
				shown[near] = true
			}
		}
	}
	var next hunk
	for i := 0; i < len(lines); {
		var body strings.Builder
		visible := shown[i]
		for ; i < len(lines) && shown[i] == visible; i++ {
			next.count(lines[i])
			if visible {
				body.WriteString(lines[i].String())
			}
		}
		if visible {
			next.body = body.String()
			made.hunks = append(made.hunks, next)
		}
		next = hunk{
			oldStart: next.oldStart + next.oldLines, newStart: next.newStart + next.newLines,
			old: span{next.old.end, next.old.end},
		}
	}
	return made
}

func (h *hunk) count(line line) {
	if line.sign != '+' {
		h.oldLines++
		h.old.end += len(line.text)
	}
	if line.sign != '-' {
		h.newLines++
	}
}

const noNewline = "\n\\ No newline at end of file\n"

func (l line) String() string {
	if !strings.HasSuffix(l.text, "\n") {
		return string(l.sign) + l.text + noNewline
	}
	return string(l.sign) + l.text
}

// compare returns the shortest diff of two lists of lines.
func compare(before, after []string) []line {
	const firstRune = 0xE000 // Each line becomes a rune above the surrogates, which a string cannot hold.
	runes := map[string]rune{}
	encode := func(lines []string) []rune {
		encoded := make([]rune, len(lines))
		for i, text := range lines {
			if runes[text] == 0 {
				runes[text] = firstRune + rune(len(runes))
			}
			encoded[i] = runes[text]
		}
		return encoded
	}
	from, to := encode(before), encode(after)
	diffs := []diffmatchpatch.Diff{
		{Type: diffmatchpatch.DiffDelete, Text: string(from)}, {Type: diffmatchpatch.DiffInsert, Text: string(to)},
	}
	if firstRune+len(runes) <= utf8.MaxRune {
		differ := diffmatchpatch.New()
		differ.DiffTimeout = 0 // A deadline would make the diff depend on the machine's load.
		diffs = differ.DiffMainRunes(from, to, false)
	}
	lines := make([]line, 0, len(after))
	for _, diff := range diffs {
		for range utf8.RuneCountInString(diff.Text) {
			switch diff.Type {
			case diffmatchpatch.DiffDelete:
				lines, before = append(lines, line{'-', before[0]}), before[1:]
			case diffmatchpatch.DiffInsert:
				lines, after = append(lines, line{'+', after[0]}), after[1:]
			case diffmatchpatch.DiffEqual:
				lines, before, after = append(lines, line{' ', before[0]}), before[1:], after[1:]
			}
		}
	}
	return lines
}

// Apply returns the file's new text. It returns ErrChanged unless before is,
// byte for byte, the text that the patch was made from.
func (f File) Apply(before []byte) ([]byte, error) {
	if sha256.Sum256(before) != f.sum {
		return nil, ErrChanged
	}
	var after []byte
	at := 0
	for _, hunk := range f.hunks {
		after = append(after, before[at:hunk.old.start]...)
		at = hunk.old.end
		kept := false
		for text := range strings.Lines(hunk.body) {
			if text[0] == '\\' && kept {
				after = after[:len(after)-1]
			}
			if kept = text[0] == ' ' || text[0] == '+'; kept {
				after = append(after, text[1:]...)
			}
		}
	}
	return append(after, before[at:]...), nil
}

// Read returns both texts of the file, which is in the chart in dir and has not been patched yet.
func (f File) Read(dir string) (file change.File, err error) {
	file = change.File{Name: f.Name, New: f.New}
	if !f.New {
		file.Before, err = os.ReadFile(filepath.Join(dir, f.Name))
	}
	if err == nil {
		file.After, err = f.Apply(file.Before)
	}
	return file, err
}
