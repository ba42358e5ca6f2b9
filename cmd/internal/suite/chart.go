package suite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gobwas/glob"

	"chartmod/rewrite/change"
)

// headSize is how much of a file is read to tell whether it is a suite, and in what style.
const headSize = 64 << 10

// A chart is what a suite needs to know of the files around it.
type chart struct {
	dir, version string
	templates    string // the text of them all
	hasSubcharts bool
	suites       []sample
	newline      string
	style        style
}

func readChart(dir string) (chart, error) {
	read := chart{dir: dir, newline: "\n"}
	var templates strings.Builder
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "charts" && entry.IsDir():
			read.hasSubcharts = true
			return fs.SkipDir
		case entry.IsDir() && name != "." && entry.Name()[0] == '.':
			return fs.SkipDir
		case !entry.Type().IsRegular():
		case strings.HasPrefix(name, "templates/"):
			data, err := fs.ReadFile(files, name)
			templates.Write(data)
			return err
		case path.Ext(name) == ".yaml" || path.Ext(name) == ".yml":
			head, err := readHead(files, name)
			if name == "Chart.yaml" {
				read.newline = change.Newline(head)
			} else if path.Dir(name) != "." && isSuite(head) {
				read.suites = append(read.suites, sample{name, head})
			}
			return err
		}
		return nil
	})
	read.templates = templates.String()
	return read, err
}

func readHead(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, headSize))
	return string(data), err
}

func (c chart) asksFor(api string) bool {
	return strings.Contains(c.templates, "Has "+strconv.Quote(api))
}

// asksKubeVersion is true of any chart with subcharts, whose helpers may ask from inside an archive.
func (c chart) asksKubeVersion() bool {
	return c.hasSubcharts || strings.Contains(c.templates, ".KubeVersion")
}

// freeName returns the name of a new suite about topic.
func (c chart) freeName(topic string) (string, error) {
	if info, err := os.Lstat(filepath.Join(c.dir, c.style.folder)); err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", c.style.folder)
	}
	for n := 1; ; n++ {
		words := strings.Split(topic, "-")
		if n > 1 {
			words = append(words, strconv.Itoa(n))
		}
		name := c.style.fileName(words)
		_, err := os.Lstat(filepath.Join(c.dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			return name, c.unseen(name)
		}
		if err != nil {
			return "", err
		}
	}
}

var filesGlob = regexp.MustCompile(`Files\.Glob\s+"([^"]*)"`)

// unseen refuses a name that the chart would render: the proof did not see this file.
func (c chart) unseen(name string) error {
	for _, call := range filesGlob.FindAllStringSubmatch(c.templates, -1) {
		if pattern, err := glob.Compile(call[1], '/'); err == nil && pattern.Match(name) {
			return fmt.Errorf("the chart's %s would put %s into a manifest", call[0], name)
		}
	}
	return nil
}
