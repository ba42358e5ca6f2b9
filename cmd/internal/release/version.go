package release

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Level is the part of a version that a bump raises.
type Level string

// The levels.
const (
	Major Level = "major"
	Minor Level = "minor"
	Patch Level = "patch"
)

var levels = []Level{Major, Minor, Patch} // as they stand in a version

// Helm also takes "1" and "1.2".
var versionParts = regexp.MustCompile(`^(v?)(\d{1,18})(?:\.(\d{1,18}))?(?:\.(\d{1,18}))?([-+][0-9A-Za-z.+-]+)?$`)

// raise keeps the prefix and the suffix: dropping "-rc.1", as semver libraries
// do, would release a candidate to everyone.
func (l Level) raise(version string) (string, bool) {
	parts := versionParts.FindStringSubmatch(version)
	if parts == nil {
		return "", false
	}
	numbers, raised := parts[2:5], slices.Index(levels, l)
	for i, text := range numbers {
		switch {
		case i == raised:
			number, _ := strconv.ParseInt(text, 10, 64) // an absent part is 0
			numbers[i] = strconv.FormatInt(number+1, 10)
		case i > raised || text == "":
			numbers[i] = "0"
		}
	}
	return parts[1] + strings.Join(numbers, ".") + parts[5], true
}

// nextVersion returns the version that the chart has after a change. Where that
// is the present one, kept says why.
func (r *Repository) nextVersion(dir string, chart identity, level Level) (next, kept string, err error) {
	indexes := r.shelf().indexes
	for _, index := range indexes {
		if index.fault != nil {
			return "", "", fmt.Errorf("%s: %w", relative(r.root, index.path), index.fault)
		}
	}
	published := func(version string) bool { return r.published(chart.Name, version) }
	next, ok := level.raise(chart.Version)
	if !ok {
		return "", "", fmt.Errorf("%s: %q is not a semantic version", chartFile, chart.Version)
	}
	if len(indexes) > 0 && !published(chart.Version) {
		return chart.Version, relative(r.root, indexes[0].path) + " shows that it was never published", nil
	}
	if committed := r.committed()[dir]; r.raisedSinceCommit(dir, chart) {
		if next, _ = level.raise(committed); !before(chart.Version, next) {
			return chart.Version, "it was raised from " + committed + " since the last commit", nil
		}
	}
	for published(next) {
		next, _ = level.raise(next)
	}
	return next, "", nil
}

func (r *Repository) published(name, version string) bool {
	return slices.ContainsFunc(r.shelf().indexes, func(i index) bool { return i.lists(name, version) })
}

// raisedSinceCommit reports whether the chart's version is one that only the working tree has.
func (r *Repository) raisedSinceCommit(dir string, chart identity) bool {
	return !r.published(chart.Name, chart.Version) && before(r.committed()[dir], chart.Version)
}

// committedVersions returns each chart's version in git's HEAD, so that a second
// run with other patterns does not bump again. Outside git it returns nothing.
// cat-file runs no filter or hook that the repository could name.
func (r *Repository) committedVersions() map[string]string {
	var asked []string
	var names strings.Builder
	for _, dir := range r.charts {
		name := relative(r.root, filepath.Join(dir, chartFile))
		if filepath.IsLocal(name) && !strings.ContainsAny(name, "\r\n") {
			asked = append(asked, dir)
			fmt.Fprintf(&names, "HEAD:./%s\n", name)
		}
	}
	git := exec.Command("git", "cat-file", "--batch=%(objectsize)")
	git.Dir, git.Stdin = r.root, strings.NewReader(names.String())
	output, err := git.Output()
	if err != nil {
		return nil
	}
	versions := map[string]string{}
	answers := bufio.NewReader(bytes.NewReader(output))
	for _, dir := range asked {
		header, _ := answers.ReadString('\n')
		size, err := strconv.ParseInt(strings.TrimSpace(header), 10, 64)
		if err != nil {
			continue // "NAME missing"
		}
		text, _ := io.ReadAll(io.LimitReader(answers, size+1))
		versions[dir] = parseIdentity(string(text)).Version
	}
	return versions
}
