package sentence

import (
	"regexp"
	"strings"
)

var bareWord = regexp.MustCompile(`^[\w./=,:+@-]+$`)

// ShellWord quotes a word for a shell, where it needs that.
func ShellWord(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
