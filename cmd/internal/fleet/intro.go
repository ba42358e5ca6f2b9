package fleet

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// maxIntro leaves the report half of the smallest body, beside a template and a marker.
const maxIntro = 16 << 10

// ReadIntro reads the user's own Markdown for the top of each body.
func ReadIntro(name string, file io.Reader) (string, error) {
	text, err := readText(file, maxIntro+1)
	switch {
	case err != nil:
		return "", err
	case len(text) > maxIntro:
		return "", fmt.Errorf("%s: an intro may have %d KB at most", name, maxIntro>>10)
	case strings.TrimSpace(text) == "":
		return "", fmt.Errorf("%s is empty", name)
	}
	text = withLF(text)
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("%s:%d: this is not UTF-8 text", name, i+1)
		}
		if strings.Contains(line, markerStart) {
			return "", fmt.Errorf("%s:%d: %q is kept for chartmod's own comments", name, i+1, markerStart)
		}
	}
	return strings.TrimSpace(text), nil
}

// introDigest goes into the marker, so that new words reach the pull requests that are open.
func (o Options) introDigest() string {
	if o.Intro == "" {
		return ""
	}
	return digest(o.Intro)
}
