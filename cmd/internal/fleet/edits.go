package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chartmod/rewrite/change"
)

// An edit is a file that a script has added, removed or changed, if only in its mode.
type edit struct {
	name          string
	before, after string // the mode and the blob, such as "100644 e69de29..."; zeros where there is no file
}

// file stands for the edit in a Change. A blob's name is as good for a digest as its text.
func (e edit) file() change.File {
	return change.File{Name: e.name, Before: []byte(e.before), After: []byte(e.after)}
}

// edits compares the clone's files with the base. So it makes no difference whether a script has committed them.
func (c *clone) edits(ctx context.Context) ([]edit, error) {
	tree, err := c.stageAll(ctx)
	if err != nil {
		return nil, err
	}
	raw, err := c.git(ctx, "diff-tree", "-r", "-z", "--no-renames", c.base, tree)
	if err != nil || raw == "" {
		return nil, err
	}
	var edits []edit
	for pair := range slices.Chunk(strings.Split(strings.TrimSuffix(raw, "\x00"), "\x00"), 2) {
		about := strings.Fields(strings.TrimPrefix(pair[0], ":")) // both modes, both blobs, and a letter
		edits = append(edits, edit{name: pair[1], before: about[0] + " " + about[2], after: about[1] + " " + about[3]})
	}
	return edits, nil
}

// apply makes the clone's files those of the base with edits, and returns their tree.
func (c *clone) apply(ctx context.Context, edits []edit) (string, error) {
	var entries strings.Builder
	for _, edit := range edits {
		entries.WriteString(edit.after + "\t" + edit.name + "\x00")
	}
	if _, err := c.git(ctx, "read-tree", "--reset", c.base); err != nil {
		return "", err
	}
	if _, err := c.gitWith(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := c.git(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return tree, c.checkout(ctx, tree)
}

// copyOfBase checks the base out beside the clone, and returns that folder. Its
// symlinks are confined like the clone's, which those of `verify --base REF` are not.
func (c *clone) copyOfBase(ctx context.Context) (_ string, err error) {
	twin := clone{dir: filepath.Join(filepath.Dir(c.dir), "base"), base: c.base, links: c.links}
	if _, err := c.git(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", twin.dir, c.base); err != nil {
		return "", err
	}
	if twin.root, err = os.OpenRoot(twin.dir); err != nil {
		return "", err
	}
	defer twin.root.Close()
	return twin.dir, twin.checkout(ctx, c.base)
}

// patch returns the diff from the base to a tree.
func (c *clone) patch(ctx context.Context, tree string) (string, error) {
	return c.git(ctx, "diff-tree", "--patch", "--text", c.base, tree)
}

// changedLines returns the added and removed lines of a patch, without their
// places. Equal lines are numbered, so that one more of them makes another change.
func changedLines(patch string) (lines []string) {
	seen, inHunk := map[string]int{}, false
	for line := range strings.Lines(patch) {
		switch line = strings.TrimRight(line, "\r\n"); {
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "@@"):
			inHunk = line[0] == '@'
		case inHunk && (strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")):
			seen[line]++
			lines = append(lines, fmt.Sprint(line, "\n", seen[line]))
		}
	}
	return lines
}
