package rules

import (
	"errors"
	"strings"
	"testing"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

var mistakes = map[string]string{
	`f X`:                                 "column 4: expected MATCH -> REPLACE, but there is no ->",
	` -> f`:                               "column 1: MATCH is empty",
	`f X ->`:                              "column 7: REPLACE is empty; to delete tags, put MATCH in {{ }}",
	`f X -> g Y`:                          "column 10: MATCH has no hole Y",
	`f "é" X -> g R.a`:                    "column 14: MATCH has no hole R",
	`f (a) (b "x" -> g`:                   "column 7: unclosed left paren",
	`f X -> g X) 1`:                       "column 11: unexpected right paren",
	`f "a X -> g X`:                       "column 3: unterminated quoted string",
	`f X -> g X # 1`:                      `column 12: unexpected "#" in operand`,
	`F X -> X`:                            "column 1: the hole F cannot stand for a function",
	`X -> f X`:                            "column 1: a hole by itself would match everything",
	`f X -> {{ g X }}`:                    "column 8: REPLACE has {{ }}, so MATCH needs them",
	`f X }} a -> g X`:                     "column 5: a side with tags must start with {{",
	`a: {{ f X }} -> b`:                   "column 1: text never matches; MATCH can have it only inside a branch",
	`{{/* a */}} -> b`:                    "column 1: comments never match",
	`{{ f X }}{{ end }} -> b`:             "column 13: unexpected {{end}}",
	`{{ if X }}{{ A }}{{ end }} -> {{B}}`: "column 33: MATCH has no hole B",
	`{{ define "a" }}{{ end }} -> b`:      "column 1: a rule cannot hold a define or a block",
	"f X ->\n  g Y":                       "line 2, column 5: MATCH has no hole Y",
	`eq A B -> eq B A`: "column 11: all that MATCH finds looks like REPLACE already, " +
		"so the rule could not tell when it is done",
	strings.Repeat("a", maxLength+1) + "-> b": "column 4097: it is longer than the limit of 4096 bytes",
}

func TestMistakesHaveTheirColumn(t *testing.T) {
	for text, want := range mistakes {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

func TestAnArrowInAStringIsText(t *testing.T) {
	rule, err := Parse(`printf "a -> b" X->print X`)
	if err != nil || rule.Match != `printf "a -> b" X` || rule.Replace != "print X" {
		t.Errorf("got %+v, %v", rule, err)
	}
}

// FuzzParse checks that a text is either refused with a place in it, or is a rule that can be run on any template.
func FuzzParse(f *testing.F) {
	for _, c := range rewrites {
		f.Add(c.rule, c.before)
	}
	for text := range mistakes {
		f.Add(text, "{{ f .a }}")
	}
	f.Fuzz(func(t *testing.T, text, template string) {
		rule, err := Parse(text)
		if mistake, ok := errors.AsType[*Error](err); ok {
			if mistake.Text != text || !strings.Contains(mistake.Error(), "column ") || mistake.Cause == "" {
				t.Fatalf("got %#v", mistake)
			}
			return
		}
		p, err := compile(rule)
		if err != nil {
			t.Fatalf("Parse took it, but: %v", err)
		}
		p.inValues(template)
		file, err := tmpl.Parse("a.yaml", template)
		if err != nil {
			return
		}
		for _, proposal := range p.propose(file, change.Candidate{}) {
			for _, candidate := range proposal.Candidates {
				if _, err := change.Apply(template, candidate.Edits); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}
