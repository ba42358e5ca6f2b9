package run

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite/change"
)

// faultsIn has a finding for each line that starts with "bad". Its message quotes the line's place.
func faultsIn(files map[string]string) (all []change.Finding) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for i, line := range strings.Split(files[name], "\n") {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "bad" {
				message := fmt.Sprintf("%s:%d: %s is wrong", name, i+1, words[1])
				all = append(all, change.Finding{Pattern: "p", File: name, Line: i + 1, Source: line, Message: message})
			}
		}
	}
	return all
}

func TestFaultsAreFollowed(t *testing.T) {
	type files = map[string]string
	const old = "one\nbad x\ntwo\nthree\nbad y\n"
	for name, test := range map[string]struct {
		now  files
		want string
	}{
		"untouched":             {files{"a": old}, ""},
		"lines above":           {files{"a": "new\nnew\n" + old}, ""},
		"swapped":               {files{"a": "three\nbad y\none\nbad x\ntwo\n"}, ""},
		"indented, with CRLF":   {files{"a": strings.ReplaceAll(old, "\n", "\r\n  ")}, ""},
		"edited, and as wrong":  {files{"a": strings.Replace(old, "bad x", "bad x | quote", 1)}, ""},
		"renamed":               {files{"b": old}, ""},
		"split":                 {files{"a": "one\nbad x\n", "b": "bad y\n"}, ""},
		"another fault":         {files{"a": old + "bad z\n"}, "a:6"},
		"another in its place":  {files{"a": strings.Replace(old, "bad x", "bad z", 1)}, "a:2"},
		"the same again, above": {files{"a": "bad y\n" + old}, "a:1"},
		"the same again, below": {files{"a": old + "bad x\n"}, "a:6"},
		"copied":                {files{"0": old, "a": old}, "0:2 0:5"},
	} {
		before, after := testtool.Tree(t, files{"a": old}), testtool.Tree(t, test.now)
		olds := oldFaults(faultsIn(files{"a": old}), func(file string) (string, string, string) {
			return filepath.Join(before, file), filepath.Join(after, file), file
		})
		findings := faultsIn(test.now)
		var got []string
		for _, f := range findings {
			if isNew(findings, olds)(f) {
				got = append(got, fmt.Sprint(f.File, ":", f.Line))
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
