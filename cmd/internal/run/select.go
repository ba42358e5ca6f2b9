package run

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/cmd/internal/report"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A selection is the charts that a run's paths name. Its folders are absolute
// and free of symlinks, so that one chart has one name.
type selection struct {
	here    string
	charts  map[string]*chosen // by folder
	skipped []report.Skip
	found   map[string][]rewrite.Chart // what Discover said of a folder
}

type chosen struct {
	rewrite.Chart

	root  string   // its repository, or what stands in for one
	whole bool     // a path named more of it than templates and lines
	files []string // the templates that paths named
	lines []namedLine
}

// A namedLine is a path of the form FILE:LINE.
type namedLine struct {
	file   string // relative to the chart, with slashes
	number int
}

// has reports whether a report puts a finding on the line. Most formats put one without a line on the first.
func (l namedLine) has(f change.Finding) bool { return f.File == l.file && max(f.Line, 1) == l.number }

// withLine matches FILE:LINE, also with the column and colon that follow it in a report.
var withLine = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?::\d+)?:?$`)

// cutLine splits FILE:LINE. The line is 0 where there is none, or where a file has that whole name.
func cutLine(path string) (file string, line int) {
	match := withLine.FindStringSubmatch(path)
	if match == nil || exists(path, "") {
		return path, 0
	}
	line, _ = strconv.Atoi(match[2]) // It has at most nine digits.
	return match[1], line
}

func choose(here string, paths []string, byLine bool) (*selection, error) {
	here, err := realPath(here)
	if err != nil {
		return nil, err
	}
	s := &selection{here: here, charts: map[string]*chosen{}, found: map[string][]rewrite.Chart{}}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		path, line := absolute(here, path), 0
		if byLine {
			path, line = cutLine(path)
		}
		if err := s.add(path, line); err != nil {
			if failed, ok := errors.AsType[*fs.PathError](err); ok {
				err = fmt.Errorf("%s: %w", s.shown(failed.Path), failed.Err)
			}
			return nil, err
		}
	}
	return s, nil
}

func (s *selection) add(path string, line int) error {
	if _, err := os.Lstat(path); err != nil {
		return err
	}
	// A symlink to a folder is followed, as the user named it; one to a file is a file of the chart that holds it.
	folder, file := path, ""
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		folder, file = filepath.Split(path)
	} else if line > 0 {
		return fmt.Errorf("%s is a folder, and has no line %d", s.shown(path), line)
	}
	folder, err := realPath(folder)
	if err != nil {
		return err
	}
	owner := enclosingChart(folder)
	if owner != "" && vendored(filepath.Join(folder, file)) {
		if file == "" {
			skip := report.Skip{Dir: s.shown(folder), Reason: "vendored subcharts are never edited"}
			s.skipped = append(s.skipped, skip)
		}
		return nil
	}
	if file == "" {
		charts, err := s.discover(folder)
		for _, chart := range charts {
			s.choose(chart, folder).whole = true
		}
		if err != nil || len(charts) > 0 {
			return err
		}
	}
	if owner == "" {
		return nil
	}
	charts, err := s.discover(owner)
	if err != nil {
		return err
	}
	s.choose(charts[0], owner).narrow(filepath.Join(folder, file), line)
	return nil
}

// narrow adds a folder, a file or, unless that is 0, a line of the chart to what is looked at.
func (c *chosen) narrow(path string, line int) {
	switch name := relative(c.Dir, path); {
	case line > 0:
		c.lines = append(c.lines, namedLine{name, line})
	case strings.HasPrefix(name, "templates/"):
		c.files = append(c.files, filesBelow(c.Dir, path)...)
	default:
		c.whole = true
	}
}

func (s *selection) choose(chart rewrite.Chart, given string) *chosen {
	if s.charts[chart.Dir] == nil {
		s.charts[chart.Dir] = &chosen{Chart: chart, root: s.rootOf(given, chart.Dir)}
	}
	return s.charts[chart.Dir]
}

func (s *selection) discover(folder string) ([]rewrite.Chart, error) {
	if charts, ok := s.found[folder]; ok {
		return charts, nil
	}
	charts, err := rewrite.Discover(folder)
	if err == nil {
		s.found[folder] = charts
	}
	return charts, err
}

// rootOf returns the folder whose config and charts go with a chart that was
// found below given. A folder of clones has no repository, but each clone does.
func (s *selection) rootOf(given, chart string) string {
	for _, start := range []string{given, chart} {
		if root := above(start, ".git"); root != "" {
			return root
		}
	}
	home, _ := os.UserHomeDir() // Without a home, only the top of the file system is too large to search.
	if isVast := s.here == home || s.here == filepath.Dir(s.here); !isVast && holds(s.here, given) {
		return s.here
	}
	return given
}

// tree returns the charts from which those of root may take an absent dependency,
// themselves included. A folder that cannot be read only makes it smaller.
func (s *selection) tree(root string) []rewrite.Chart {
	folders := []string{root}
	looksBeside := !exists(root, ".git") && (root != s.here || exists(root, chartFile))
	if looksBeside {
		siblings, _ := os.ReadDir(filepath.Dir(root))
		for _, sibling := range siblings {
			if dir := filepath.Join(filepath.Dir(root), sibling.Name()); sibling.IsDir() && exists(dir, chartFile) {
				folders = append(folders, dir)
			}
		}
	}
	var charts []rewrite.Chart
	for _, folder := range folders {
		found, _ := s.discover(folder)
		charts = append(charts, found...)
	}
	for _, chart := range s.charts {
		if chart.root == root {
			charts = append(charts, chart.Chart)
		}
	}
	slices.SortFunc(charts, func(a, b rewrite.Chart) int { return strings.Compare(a.Dir, b.Dir) })
	return slices.Compact(charts)
}

// roots returns those of the charts, in order.
func (s *selection) roots() []string {
	roots := map[string]bool{}
	for _, chart := range s.charts {
		roots[chart.root] = true
	}
	return slices.Sorted(maps.Keys(roots))
}

// in returns the charts of a root, in order.
func (s *selection) in(root string) []*chosen {
	var charts []*chosen
	for _, chart := range s.charts {
		if chart.root == root {
			charts = append(charts, chart)
		}
	}
	slices.SortFunc(charts, func(a, b *chosen) int { return strings.Compare(a.Dir, b.Dir) })
	return charts
}

// commonRoot returns the nearest folder that holds all the roots.
func (s *selection) commonRoot(roots []string) string {
	if len(roots) == 0 {
		return s.here
	}
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(roots, func(root string) bool { return !holds(dir, root) })
	}
	if len(roots) > 1 && holdsAll(s.here) {
		return s.here
	}
	common := roots[0]
	for !holdsAll(common) && common != filepath.Dir(common) {
		common = filepath.Dir(common)
	}
	return common
}

// shown returns a path as the user would type it.
func (s *selection) shown(path string) string {
	if near, err := filepath.Rel(s.here, path); err == nil && (holds(s.here, path) || len(near) < len(path)) {
		return near
	}
	return path
}
