package sentence

import "testing"

func TestAdd(t *testing.T) {
	for description, want := range map[string]string{
		"":                        "More.",
		"Rules":                   "Rules. More.",
		"Rules. More":             "Rules. More",
		"Rules. e.g. `a`":         "Rules. More. e.g. `a`",
		"See https://example.com": "See https://example.com More.",
	} {
		if got := Add(description, "More."); got != want {
			t.Errorf("%q: got %q, want %q", description, got, want)
		}
	}
}

func TestPlainJSON(t *testing.T) {
	for text, want := range map[string]string{
		`e.g. '[{\"a\":\"b\\\\c\"}]'`: `e.g. '[{"a":"b\\c"}]'`,
		`e.g. "[{\"a\":1}]"`:          `e.g. "[{\"a\":1}]"`,
		`e.g. '{"a":"[\"b\"]"}'`:      `e.g. '{"a":"[\"b\"]"}'`,
		`escape it as \"`:             `escape it as \"`,
	} {
		if got := PlainJSON(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestOneLine(t *testing.T) {
	if got, want := OneLine(" a\r\nb\u2028c\x1b\xff d "), "a b c d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
