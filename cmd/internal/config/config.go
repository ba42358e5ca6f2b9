// Package config reads a repository's .chartmod.yaml.
package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"
	"helm.sh/helm/v4/pkg/chart/common"

	"chartmod/cmd/internal/rules"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// Name is the file's name, at the root of a repository.
const Name = ".chartmod.yaml"

const (
	formatVersion = 1
	maxSize       = 1 << 20
	maxItems      = 2000 // in a list; aliases could otherwise multiply a small file
)

// Bumps are the words that say how a changed chart's version grows.
var Bumps = []string{"patch", "minor", "major", "none"}

// A Config is what a repository asks of every run. It names no command: the
// file may come with a clone.
type Config struct {
	Only, With, Skip []string
	Exclude          []string // globs, relative to the root
	Keys             []string
	Fields           []string
	PerComponent     bool
	Values           []Values
	KubeVersion      string
	APIVersions      []string
	SchemaFields     []rewrite.SchemaField
	Bump             string
	Tests            bool
	PR               PR
	Rules            []rules.Rule
}

// Values names a values file that must render as before.
type Values struct {
	File   string   // relative to the root, and inside it
	Charts []string // globs; none means every chart
}

// PR is what a repository asks of pull requests.
type PR struct {
	Signoff bool
}

// Names are the words that a config may use.
type Names struct {
	Patterns, Fields []string
	Optional         []string // those of the Patterns that run only where they are named
	// Findings and Warnings are what reports print beside the names of patterns.
	Findings, Warnings []string
}

// Reported returns every name that a report may print.
func (n Names) Reported() []string { return slices.Concat(n.Patterns, n.Findings, n.Warnings) }

// CheckSkip refuses a name that no report prints.
func (n Names) CheckSkip(name string) error { return OneOf("pattern", name, n.Reported()) }

// CheckWith refuses a name that is no pattern's. It takes a default pattern, which may once have been opt-in.
func (n Names) CheckWith(name string) error { return OneOf("pattern", name, n.Patterns) }

// CheckOnly refuses a name that is no finding's.
func (n Names) CheckOnly(name string) error {
	if slices.Contains(n.Warnings, name) {
		return fmt.Errorf("%q is a warning, which goes with a pattern's edits; it can only be skipped", name)
	}
	return OneOf("pattern", name, slices.Concat(n.Patterns, n.Findings))
}

// Load reads the config at the root of a repository. Without one it returns the
// zero Config. A fault in the file is a *change.Fault.
func Load(root string, names Names) (Config, error) {
	if _, err := os.Lstat(filepath.Join(root, Name)); errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	}
	file, err := os.OpenInRoot(root, Name)
	if err != nil {
		return Config{}, err
	}
	defer file.Close()
	data, err := readBounded(file)
	if err != nil {
		return Config{}, err
	}
	return parse(data, names)
}

func readBounded(file io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if len(data) > maxSize {
		return nil, &change.Fault{File: Name, Cause: "it is larger than the limit of 1 MB"}
	}
	return data, err
}

// onlyDocument returns the content of a YAML file, or nil where it has none.
func onlyDocument(data []byte) (top *yaml.Node, err error) {
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return top, nil
		} else if err != nil {
			return nil, syntaxFault(err)
		}
		if content := document.Content[0]; !isNull(content) {
			if top != nil {
				return nil, fault(content, "a second YAML document; the config is one")
			}
			top = content
		}
	}
}

func parse(data []byte, names Names) (c Config, err error) {
	top, err := onlyDocument(data)
	if top == nil {
		return c, err
	}
	if err := checkVersion(top); err != nil {
		return c, err
	}
	if err := c.readRules(top, names); err != nil {
		return c, err
	}
	names = names.WithRules(c.Rules)
	err = mapping(map[string]reader{
		"rules":        func(*yaml.Node) error { return nil },
		"version":      func(*yaml.Node) error { return nil },
		"only":         texts(&c.Only, names.CheckOnly),
		"with":         texts(&c.With, names.CheckWith),
		"skip":         texts(&c.Skip, names.CheckSkip),
		"exclude":      texts(&c.Exclude, CheckGlob),
		"keys":         texts(&c.Keys, CheckKey),
		"fields":       texts(&c.Fields, func(name string) error { return OneOf("field", name, names.Fields) }),
		"perComponent": boolean(&c.PerComponent),
		"values":       list(c.readValues),
		"kubeVersion":  text(&c.KubeVersion, CheckKubeVersion),
		"apiVersions":  texts(&c.APIVersions, checkAPIVersion),
		"schemaFields": entries(c.readSchemaField),
		"bump":         text(&c.Bump, func(word string) error { return OneOf("bump", word, Bumps) }),
		"tests":        boolean(&c.Tests),
		"pr":           mapping(map[string]reader{"signoff": boolean(&c.PR.Signoff)}),
	})(top)
	return c, err
}

// checkVersion comes first, as the keys of a later version would look like mistakes.
func checkVersion(top *yaml.Node) error {
	found := false
	err := entries(func(key, value *yaml.Node) error {
		if key.Value != "version" {
			return nil
		}
		found = true
		if value.Value != strconv.Itoa(formatVersion) {
			return fault(value, "this chartmod reads version %d of the format, not %q", formatVersion, value.Value)
		}
		return nil
	})(top)
	if err == nil && !found {
		return fault(top, "the format's version is missing; add `version: %d`", formatVersion)
	}
	return err
}

func (c *Config) readValues(node *yaml.Node) error {
	var values Values
	file := text(&values.File, func(name string) error {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the values file %q is not inside the repository", name)
		}
		return nil
	})
	read := file
	if node.Kind == yaml.MappingNode {
		read = mapping(map[string]reader{"file": file, "charts": texts(&values.Charts, CheckGlob)})
	}
	if err := read(node); err != nil {
		return err
	}
	if values.File == "" {
		return fault(node, "the key `file` is missing")
	}
	c.Values = append(c.Values, values)
	return nil
}

func (c *Config) readSchemaField(key, node *yaml.Node) error {
	var value any
	if err := node.Decode(&value); err != nil {
		return fault(node, "%v", err)
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fault(node, "the schema field %q cannot be written as JSON", key.Value)
	}
	field := rewrite.SchemaField{Name: key.Value, JSON: strings.TrimSpace(data.String())}
	c.SchemaFields = append(c.SchemaFields, field)
	return nil
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxFault(err error) error {
	broken := &change.Fault{File: Name, Cause: err.Error()}
	if match := yamlError.FindStringSubmatch(broken.Cause); match != nil {
		broken.Line, _ = strconv.Atoi(match[1]) // 0 where there is none
		broken.Cause = broken.Cause[len(match[0]):]
	}
	return broken
}

// CheckGlob refuses a glob that cannot be matched.
func CheckGlob(glob string) error {
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob", glob)
	}
	return nil
}

// CheckKubeVersion refuses a version of Kubernetes that Helm cannot parse.
func CheckKubeVersion(version string) error {
	if _, err := common.ParseKubeVersion(version); err != nil {
		return fmt.Errorf("%q is not a version of Kubernetes, such as 1.30: %w", version, err)
	}
	return nil
}

func checkAPIVersion(version string) error {
	if version == "" || strings.ContainsAny(version, ", \t\n") {
		return fmt.Errorf("%q is not an API version, such as monitoring.coreos.com/v1", version)
	}
	return nil
}

// CheckKey refuses what is not the path of a value.
func CheckKey(key string) error {
	if key == "" || slices.Contains(change.ParsePath(key), "") {
		return fmt.Errorf("%q is not the path of a value, such as executor.nodeSelector", key)
	}
	return nil
}
