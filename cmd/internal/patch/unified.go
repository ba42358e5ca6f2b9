package patch

import (
	"fmt"
	"path"
	"strings"
)

// Unified returns the patch as `git diff` prints it. Dir is the chart's folder
// relative to the repository's root, with slashes.
func (f File) Unified(dir string) string {
	name := path.Join(dir, f.Name)
	from, to := quote("a/"+name), quote("b/"+name)
	var out strings.Builder
	fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
	if f.New {
		out.WriteString("new file mode 100644\n")
		from = "/dev/null"
	}
	if len(f.hunks) > 0 {
		fmt.Fprintf(&out, "--- %s\n+++ %s\n", endName(from), endName(to))
	}
	for _, hunk := range f.hunks {
		before, after := lineRange(hunk.oldStart, hunk.oldLines), lineRange(hunk.newStart, hunk.newLines)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n%s", before, after, hunk.body)
	}
	return out.String()
}

// Near returns the lines of the hunk that is nearest to a line of the old file.
func (f File) Near(line int) string {
	body, best := "", 0
	for _, hunk := range f.hunks {
		if distance := max(hunk.oldStart+1-line, line-hunk.oldStart-hunk.oldLines, 0); body == "" || distance < best {
			body, best = hunk.body, distance
		}
	}
	return body
}

func lineRange(before, lines int) string {
	switch lines {
	case 0:
		return fmt.Sprintf("%d,0", before)
	case 1:
		return fmt.Sprint(before + 1)
	}
	return fmt.Sprintf("%d,%d", before+1, lines)
}

// endName adds the tab by which patch(1) knows where a name with a space ends.
func endName(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quote writes a name as git does: in C's quotes if it is not plain ASCII.
func quote(name string) string {
	var out strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			out.Write([]byte{'\\', b})
		case b < ' ' || b > '~':
			fmt.Fprintf(&out, `\%03o`, b)
		default:
			out.WriteByte(b)
		}
	}
	if out.Len() == len(name) {
		return name
	}
	return `"` + out.String() + `"`
}
