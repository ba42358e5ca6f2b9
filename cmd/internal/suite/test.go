package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

type test struct {
	It            string       `yaml:"it"`
	Template      string       `yaml:"template,omitempty"`
	Release       release      `yaml:"release,omitempty"`
	Capabilities  capabilities `yaml:"capabilities,omitempty"`
	Set           *yaml.Node   `yaml:"set,omitempty"`
	DocumentIndex int          `yaml:"documentIndex"`
	Asserts       []assertion  `yaml:"asserts"`
}

type release struct {
	Name      string `yaml:"name,omitempty"`
	Namespace string `yaml:"namespace,omitempty"`
	Upgrade   bool   `yaml:"upgrade,omitempty"`
}

type capabilities struct {
	Major       uint64   `yaml:"majorVersion,omitempty"`
	Minor       uint64   `yaml:"minorVersion,omitempty"`
	APIVersions []string `yaml:"apiVersions,omitempty"`
}

func (t test) equal(other test) bool { return reflect.DeepEqual(t, other) }

// newTest's error says why the evidence cannot be a test.
func newTest(evidence change.Evidence, chart chart) (test, error) {
	if evidence.Bypassed {
		return test{}, errors.New("the chart demands more values than the test would set")
	}
	if !slices.Contains([]string{".yaml", ".yml", ".tpl"}, path.Ext(evidence.Template)) {
		return test{}, errors.New("helm-unittest reads no manifests from a file with that extension")
	}
	next := test{
		It:            fmt.Sprintf("should render %s of the %s", jsonPath(evidence.Path), cmp.Or(evidence.Kind, "manifest")),
		Release:       release{Upgrade: evidence.Upgrade},
		DocumentIndex: evidence.Document,
	}
	var err error
	if next.Capabilities, err = capabilitiesOf(evidence, chart); err != nil {
		return test{}, err
	}
	if len(evidence.Values) > 0 {
		if next.Set, err = setOf(evidence.Values); err != nil {
			return test{}, err
		}
	}
	next.Asserts, err = assertionsOf(evidence, chart.version)
	return next, err
}

// capabilitiesOf states what the proof took for granted, as far as the chart may
// ask: helm-unittest's own cluster is Kubernetes 1.20, with no API at all.
func capabilitiesOf(evidence change.Evidence, chart chart) (capabilities, error) {
	stated := capabilities{APIVersions: slices.Clone(evidence.APIVersions)}
	kubeVersion, apiVersions := defaultCluster()
	for _, api := range apiVersions {
		if chart.asksFor(api) && !slices.Contains(stated.APIVersions, api) {
			stated.APIVersions = append(stated.APIVersions, api)
		}
	}
	if evidence.KubeVersion == "" && !chart.asksKubeVersion() {
		return stated, nil
	}
	version, err := semver.NewVersion(cmp.Or(evidence.KubeVersion, kubeVersion))
	if err != nil {
		return stated, fmt.Errorf("the Kubernetes version: %w", err)
	}
	stated.Major, stated.Minor = version.Major(), version.Minor()
	return stated, nil
}

// setOf returns values as `set` takes them: its own keys are paths, in which
// brackets protect a dot, and nothing protects a comma.
func setOf(values map[string]any) (*yaml.Node, error) {
	paths := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch {
		case key == "" || strings.ContainsAny(key, "[],{}="):
			return nil, fmt.Errorf("helm-unittest cannot set the key %q", key)
		case strings.Contains(key, "."):
			paths["["+key+"]"] = values[key]
		default:
			paths[key] = values[key]
		}
	}
	return nodeOf(paths, func(text string) string { return text })
}

var spaceAtLineEnd = regexp.MustCompile(`(?m)[ ]+\r?\n`)

// asCompared does to a wanted string what helm-unittest does to the rendered one.
func asCompared(text string) string {
	return strings.TrimLeft(spaceAtLineEnd.ReplaceAllString(text, "\n"), "\n")
}

// nodeOf goes through JSON, which prints Helm's float64 1000000 as the integer
// that a manifest holds.
func nodeOf(value any, eachString func(string) string) (*yaml.Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	var plain any
	if err := decoder.Decode(&plain); err != nil {
		return nil, err
	}
	return build(plain, eachString), nil
}

func build(value any, eachString func(string) string) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, text(key), build(value[key], eachString))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			node.Content = append(node.Content, build(item, eachString))
		}
		return node
	case string:
		return text(eachString(value))
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
}

// The library prints a block scalar that starts with white space at the wrong
// depth, and a plain << is a merge key.
var needsQuotes = regexp.MustCompile(`^(\s|<<$)|[\x{85}\x{2028}\x{2029}]`)

func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if needsQuotes.MatchString(value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

var plainKey = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// jsonPath returns spec.containers[0].env or data["config.json"].
func jsonPath(steps []change.Step) string {
	var out strings.Builder
	for _, step := range steps {
		switch {
		case step.Key == "":
			fmt.Fprintf(&out, "[%d]", step.Index)
		case plainKey.MatchString(step.Key):
			out.WriteString("." + step.Key)
		default:
			out.WriteString(`["` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(step.Key) + `"]`)
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}
