package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"chartmod/cmd/internal/config"
	"chartmod/internal/sentence"
	"chartmod/rewrite"
	"chartmod/rewrite/kube"
)

// podFields is the opt-in pattern that naming one of its fields turns on.
const podFields = "pod-fields"

// Settings are the flags of `fix`. They win over a repository's config.
type Settings struct {
	Only, With, Skip    []string
	Exclude             []string
	Keys, Fields        []string
	PerComponent        *bool // nil leaves it to the config
	AllowDefaultChanges bool
	MechanicalOnly      bool
	SchemaFields        []string // KEY=JSON
	ValueFiles          []string // relative to the process's current folder
	Set                 []string
	KubeVersion         string
	APIVersions         []string
	Bump                string // "" leaves it to the config
	Tests               *bool  // nil leaves it to the config
	RuleFiles           RuleFiles
	After               string // only `fix` has this flag
}

// Check refuses bad usage. Plan does so too; this is for those who have much to do before it. No config has been
// read yet, so an unknown name passes for that of a rule unless it looks like a slip.
func (s Settings) Check() error {
	names := Names().WithRules(s.RuleFiles.rules)
	known := names.Reported()
	for _, name := range slices.Concat(s.Only, s.With, s.Skip) {
		if config.Nearest(name, known) == "" {
			names.Patterns = append(names.Patterns, name)
		}
	}
	return cmp.Or(s.checkNames(names), s.checkOthers())
}

// A flagCheck refuses the bad values of one flag.
type flagCheck struct {
	name   string
	values []string
	check  func(string) error
}

func checkFlags(flags []flagCheck) error {
	for _, flag := range flags {
		for _, value := range flag.values {
			if err := flag.check(value); err != nil {
				return fmt.Errorf("--%s: %w", flag.name, err)
			}
		}
	}
	return nil
}

func (s Settings) checkNames(names config.Names) error {
	return checkFlags([]flagCheck{
		{"only", s.Only, names.CheckOnly},
		{"with", s.With, names.CheckWith},
		{"skip", s.Skip, names.CheckSkip},
	})
}

// checkOthers checks the flags that name no pattern.
func (s Settings) checkOthers() error {
	if s.MechanicalOnly && s.AllowDefaultChanges {
		return errors.New("--mechanical-only and --allow-default-changes contradict each other")
	}
	names := Names()
	return checkFlags([]flagCheck{
		{"exclude", s.Exclude, config.CheckGlob},
		{"key", s.Keys, config.CheckKey},
		{"field", s.Fields, func(name string) error { return config.OneOf("field", name, names.Fields) }},
		{"schema-field", s.SchemaFields, checkSchemaField},
		{"bump", given(s.Bump), func(word string) error { return config.OneOf("part", word, config.Bumps) }},
		{"kube-version", given(s.KubeVersion), config.CheckKubeVersion},
	})
}

func given(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func checkSchemaField(field string) error {
	name, value, ok := strings.Cut(field, "=")
	if !ok || name == "" {
		return fmt.Errorf("%q is not KEY=JSON, such as mutable=true", field)
	}
	if !json.Valid([]byte(value)) {
		return fmt.Errorf("%q is not JSON; for a string, write %s", value, sentence.ShellWord(name+"="+strconv.Quote(value)))
	}
	return nil
}

// over returns the config with the flags laid over it. Lists grow, so that no
// flag makes chartmod edit a chart that the repository excludes; but --only
// replaces all that the config says of which patterns run.
func (s Settings) over(c config.Config) config.Config {
	if len(s.Only) > 0 {
		c.Only, c.With, c.Skip = s.Only, nil, nil
	}
	c.With = union(c.With, s.With)
	namesASetting := func(fields []string) bool { return slices.ContainsFunc(fields, kube.IsPodSetting) }
	if namesASetting(s.Fields) || namesASetting(c.Fields) && len(s.Only) == 0 {
		c.With = union(c.With, []string{podFields})
	}
	c.Skip = slices.DeleteFunc(slices.Clone(c.Skip), func(name string) bool { return slices.Contains(s.With, name) })
	c.Skip = append(c.Skip, s.Skip...)
	c.Rules = s.rulesOver(c.Rules)
	c.Keys = union(c.Keys, s.Keys)
	c.Fields = union(c.Fields, s.Fields)
	c.KubeVersion = cmp.Or(s.KubeVersion, c.KubeVersion)
	if len(s.APIVersions) > 0 { // They describe one cluster, so two lists do not add up.
		c.APIVersions = s.APIVersions
	}
	c.PerComponent = *cmp.Or(s.PerComponent, &c.PerComponent)
	c.Tests = *cmp.Or(s.Tests, &c.Tests)
	c.Bump = cmp.Or(s.Bump, c.Bump, "none")
	for _, field := range s.SchemaFields {
		name, value, _ := strings.Cut(field, "=")
		others := slices.DeleteFunc(c.SchemaFields, func(known rewrite.SchemaField) bool { return known.Name == name })
		c.SchemaFields = append(others, rewrite.SchemaField{Name: name, JSON: strings.TrimSpace(value)})
	}
	return c
}

func union(lists ...[]string) []string {
	var all []string
	for _, word := range slices.Concat(lists...) {
		if !slices.Contains(all, word) {
			all = append(all, word)
		}
	}
	return all
}
