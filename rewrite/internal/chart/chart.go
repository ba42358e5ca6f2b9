// Package chart reads a chart from disk, with its dependencies, and gives it to
// Helm's loader with edits overlaid.
package chart

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"chartmod/rewrite/change"
)

// The files that Helm knows by name.
const (
	MetadataFile = "Chart.yaml"
	ValuesFile   = "values.yaml"
	SchemaFile   = "values.schema.json"
)

// A Chart is a chart as it was read.
type Chart struct {
	Dir           string
	Name, Version string
	Library       bool
	Dependencies  []Dependency

	folder *folder
	loaded *helm.Chart
}

// Open returns the chart in dir, of which only single files can be read until it is loaded.
func Open(dir string) *Chart { return &Chart{Dir: dir, folder: &folder{}} }

// Load reads the chart as Helm does. The tree maps the names of the charts around
// it to their folders. A chart that is broken gives a *change.Fault.
func (c *Chart) Load(tree map[string][]string) error {
	f, loaded, err := load(c.Dir, func(string) bool { return true })
	if err != nil {
		return err
	}
	c.Name, c.Version, c.Library = loaded.Name(), loaded.Metadata.Version, loaded.Metadata.Type == "library"
	c.Dependencies, c.folder, c.loaded = complete(loaded, []string{c.Dir}, tree), f, loaded
	return nil
}

func load(dir string, keep func(name string) bool) (*folder, *helm.Chart, error) {
	f, err := readFolder(dir, keep)
	if err != nil {
		return nil, nil, err
	}
	files := make([]*archive.BufferedFile, len(f.names))
	for i, name := range f.names {
		files[i] = &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(f.data[name], []byte(change.BOM))}
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, nil, asFault(err)
	}
	if loaded.Metadata.APIVersion == "v3" {
		return nil, nil, refuseV3(string(f.data[MetadataFile]))
	}
	return f, loaded, nil
}

// refuseV3 turns down a chart that the v2 loader takes, but that Helm 4 gives to
// another loader, which it does not export. A proof would be of the wrong render.
func refuseV3(metadata string) *change.Fault {
	fault := &change.Fault{File: MetadataFile, Cause: "apiVersion v3 is not supported: only v1 and v2 can be proved"}
	if at := apiVersionKey.FindStringIndex(metadata); at != nil {
		fault.Line = change.LineAt(metadata, at[0])
	}
	return fault
}

var apiVersionKey = regexp.MustCompile(`(?m)^\x{feff}?["']?apiVersion\b`)

var (
	blamedFile = regexp.MustCompile(`^(?:cannot load (\S+)|error unpacking subchart (\S+) in \S+): `)
	blamedLine = regexp.MustCompile(`^.*?yaml: line (\d+): `)
)

// asFault finds the file and line in an error of Helm's loader.
func asFault(err error) *change.Fault {
	switch m := blamedFile.FindStringSubmatch(err.Error()); {
	case m == nil:
		return &change.Fault{File: MetadataFile, Cause: err.Error()}
	case m[2] != "":
		return &change.Fault{File: "charts/" + m[2], Cause: err.Error()[len(m[0]):]}
	default:
		return yamlFault(m[1], err.Error()[len(m[0]):])
	}
}

func yamlFault(file, message string) *change.Fault {
	fault := &change.Fault{File: file, Cause: message}
	if m := blamedLine.FindStringSubmatch(message); m != nil {
		fault.Line, _ = strconv.Atoi(m[1])
		fault.Cause = message[len(m[0]):]
	}
	return fault
}

// Templates returns the chart's own templates as they are saved, by name.
func (c *Chart) Templates() map[string]string {
	texts := map[string]string{}
	for _, file := range c.loaded.Templates {
		texts[file.Name] = string(c.folder.data[file.Name])
	}
	return texts
}

// Defaults returns what the chart's own values.yaml holds. The caller must not change it.
func (c *Chart) Defaults() map[string]any { return c.loaded.Values }

// Read returns a file as it is saved, also one that .helmignore hides from Helm.
func (c *Chart) Read(name string) ([]byte, bool) {
	if data, ok := c.folder.data[name]; ok {
		return data, true
	}
	data, err := readFile(c.Dir, name)
	return data, err == nil
}

// Above returns the nearest file of that name in the folders above the chart,
// up to the root of its repository.
func (c *Chart) Above(name string) ([]byte, bool) {
	dir, _ := filepath.Abs(c.Dir)
	for dir != filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
		if data, err := readFile(dir, name); err == nil {
			return data, true
		}
	}
	return nil, false
}

// List returns the names of the files in one of the chart's folders, sorted.
func (c *Chart) List(sub string) []string {
	entries, _ := os.ReadDir(filepath.Join(c.Dir, sub)) // a folder that is not there has none
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Linked reports whether a file is a symlink, or is reached through one.
func (c *Chart) Linked(name string) bool {
	for ; name != "."; name = filepath.Dir(name) {
		if info, err := os.Lstat(filepath.Join(c.Dir, name)); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

// Hidden reports whether a file is on disk, but .helmignore keeps it from Helm.
func (c *Chart) Hidden(name string) bool {
	_, loaded := c.folder.data[name]
	_, err := os.Lstat(filepath.Join(c.Dir, name))
	return !loaded && err == nil
}

// LoadValues decodes a values file as Helm does.
func LoadValues(name, text string) (map[string]any, error) {
	values, err := loader.LoadValues(strings.NewReader(strings.TrimPrefix(text, change.BOM)))
	if err != nil {
		return nil, yamlFault(name, err.Error())
	}
	return values, nil
}

// Helm returns a copy of the chart that Helm may change.
func (c *Chart) Helm() *helm.Chart { return Clone(c.loaded) }

// With returns the chart with other texts for some of its files and, unless nil, other defaults.
// Read and Templates still give the files as they are saved.
func (c *Chart) With(texts map[string]string, defaults map[string]any) *Chart {
	edited, out := *c, Clone(c.loaded)
	if edited.loaded = out; defaults != nil {
		out.Values = defaults
	}
	if text, ok := texts[SchemaFile]; ok && out.Schema != nil {
		out.Schema = File(SchemaFile, text).Data
	}
	left := maps.Clone(texts)
	overlay := func(files []*common.File) []*common.File {
		files = slices.Clone(files)
		for i, file := range files {
			if text, ok := left[file.Name]; ok {
				files[i] = File(file.Name, text)
				delete(left, file.Name)
			}
		}
		return files
	}
	out.Templates, out.Files = overlay(out.Templates), overlay(out.Files)
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if strings.HasPrefix(name, "templates/") {
			out.Templates = append(out.Templates, File(name, left[name]))
		}
	}
	return &edited
}

// Schema returns the schema as Helm has it, or nil.
func (c *Chart) Schema() []byte { return c.loaded.Schema }

// HasSchema reports whether the chart or a subchart has a schema.
func (c *Chart) HasSchema() bool { return hasSchema(c.loaded) }

func hasSchema(c *helm.Chart) bool {
	return c.Schema != nil || slices.ContainsFunc(c.Dependencies(), hasSchema)
}

// KubeVersions returns the constraint that Chart.yaml puts on Kubernetes, or "".
func (c *Chart) KubeVersions() string { return c.loaded.Metadata.KubeVersion }

// File returns a saved text as Helm's loader would have read it.
func File(name, text string) *common.File {
	return &common.File{Name: name, Data: []byte(strings.TrimPrefix(text, change.BOM))}
}

// Clone copies all that Helm changes when it processes a chart's dependencies.
func Clone(c *helm.Chart) *helm.Chart {
	out, metadata := *c, *c.Metadata
	out.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	out.SetDependencies()
	for _, sub := range c.Dependencies() {
		out.AddDependency(Clone(sub))
	}
	return &out
}

// Files returns the names of the chart's own files that templates can read, sorted.
func (c *Chart) Files() []string {
	var names []string
	for _, file := range c.loaded.Files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return names
}
