package patch

import "strings"

// Follow maps the number of each line of a text to its number in a later version, if that still has the line.
// The space around a line, and so its line end, may differ.
func Follow(before, after string) map[int]int {
	bare := func(text string) (lines []string) {
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimSpace(line))
		}
		return lines
	}
	moved := map[int]int{}
	var seen hunk
	for _, line := range compare(bare(before), bare(after)) {
		if seen.count(line); line.sign == ' ' {
			moved[seen.oldLines] = seen.newLines
		}
	}
	return moved
}
