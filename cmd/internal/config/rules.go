package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"chartmod/cmd/internal/rules"
	"chartmod/rewrite/change"
)

// maxRules bounds a list of rules, each of which is parsed for every chart.
const maxRules = 200

var ruleID = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,63}$`)

// WithRules returns the names with those of some rules, which run by default.
func (n Names) WithRules(list []rules.Rule) Names {
	n.Patterns = slices.Clone(n.Patterns)
	for _, rule := range list {
		if !slices.Contains(n.Patterns, rule.ID) {
			n.Patterns = append(n.Patterns, rule.ID)
		}
	}
	return n
}

// LoadRules reads the file of --rules: a list of rules, by itself or under the key `rules`.
func LoadRules(name string, names Names) ([]rules.Rule, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	list, err := parseRules(file, names)
	if fault, ok := errors.AsType[*change.Fault](err); ok {
		fault.File = name
	}
	return list, err
}

func parseRules(file io.Reader, names Names) (list []rules.Rule, err error) {
	data, err := readBounded(file)
	if err != nil {
		return nil, err
	}
	top, err := onlyDocument(data)
	if err != nil || top == nil {
		return nil, err
	}
	read := ruleList(&list, names)
	if top.Kind == yaml.MappingNode {
		read = mapping(map[string]reader{"version": func(*yaml.Node) error { return checkVersion(top) }, "rules": read})
	}
	err = read(top)
	return list, err
}

// readRules comes before the other keys, as those may name a rule.
func (c *Config) readRules(top *yaml.Node, names Names) error {
	return entries(func(key, value *yaml.Node) error {
		if key.Value != "rules" || isNull(value) {
			return nil
		}
		return ruleList(&c.Rules, names)(value)
	})(top)
}

func ruleList(into *[]rules.Rule, names Names) reader {
	return list(func(node *yaml.Node) error {
		rule, err := readRule(node)
		switch {
		case err != nil:
			return err
		case len(*into) == maxRules:
			return fault(node, "there are more rules than the limit of %d", maxRules)
		case slices.Contains(names.Reported(), rule.ID):
			return fault(node, "the id %q is one of chartmod's own names", rule.ID)
		case slices.ContainsFunc(*into, func(other rules.Rule) bool { return other.ID == rule.ID }):
			return fault(node, "another rule has the id %q", rule.ID)
		}
		*into = append(*into, rule)
		return nil
	})
}

func readRule(node *yaml.Node) (rule rules.Rule, err error) {
	sides := map[rules.Side]*yaml.Node{}
	side := func(name rules.Side, into *string) reader {
		return func(node *yaml.Node) error {
			if node.Kind == yaml.MappingNode {
				return fault(node, "expected a string; one that starts with {{ needs quotes")
			}
			sides[name] = node
			return text(into, func(string) error { return nil })(node)
		}
	}
	err = mapping(map[string]reader{
		"id":           text(&rule.ID, checkRuleID),
		"match":        side(rules.Match, &rule.Match),
		"replace":      side(rules.Replace, &rule.Replace),
		"message":      text(&rule.Message, func(string) error { return nil }),
		"allowChanges": boolean(&rule.AllowChanges),
	})(node)
	switch rule.Lint = sides[rules.Replace] == nil; {
	case err != nil:
		return rule, err
	case rule.ID == "":
		return rule, fault(node, "the key `id` is missing")
	case sides[rules.Match] == nil:
		return rule, fault(node, "the key `match` is missing")
	}
	if mistake, ok := errors.AsType[*rules.Error](rule.Check()); ok {
		return rule, fault(sides[mistake.Side], "the %s of %s, %v", mistake.Side, rule.ID, mistake)
	}
	return rule, nil
}

func checkRuleID(id string) error {
	if !ruleID.MatchString(id) {
		return fmt.Errorf("%.70q is not an id of at most 64 letters, digits and dashes, such as new-labels", id)
	}
	return nil
}
