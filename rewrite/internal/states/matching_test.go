package states

import (
	"regexp"
	"testing"
)

func TestMadeUpTextsMatchTheirExpression(t *testing.T) {
	for pattern, count := range map[string]int{
		`^\d+(Mi|Gi)$`: 2, `^[a-z]([-a-z0-9]*[a-z0-9])?$`: 7, `^v?\d{1,3}\.x$`: 2, `[^a-z0-9]+`: 6, `^(?i)true$`: 1, `(`: 0,
	} {
		texts := matching(pattern)
		if len(texts) != count {
			t.Errorf("%s: got %q, want %d texts", pattern, texts, count)
		}
		for _, text := range texts {
			if !regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("%s does not match %q", pattern, text)
			}
		}
	}
}
