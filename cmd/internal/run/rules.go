package run

import (
	"fmt"
	"slices"
	"strings"

	"chartmod/cmd/internal/config"
	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/rules"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// RuleFiles are the files of --rules. Each is read when the flag is parsed, so that a fleet sees one version of it.
type RuleFiles struct {
	names []string
	rules []rules.Rule
}

// Type implements pflag.Value.
func (f *RuleFiles) Type() string   { return "string" }
func (f *RuleFiles) String() string { return strings.Join(f.names, ",") }

// Set reads one more file.
func (f *RuleFiles) Set(name string) error {
	list, err := config.LoadRules(name, Names())
	for _, rule := range list {
		if hasID(f.rules, rule.ID) {
			return fmt.Errorf("a rule of an earlier file has the id %q", rule.ID)
		}
	}
	f.names, f.rules = append(f.names, name), append(f.rules, list...)
	return err
}

func hasID(list []rules.Rule, id string) bool {
	return slices.ContainsFunc(list, func(rule rules.Rule) bool { return rule.ID == id })
}

// rulesOver returns a repository's rules and then the user's, which replace those of the same id. The config may
// come with a clone, so it cannot by itself allow a rule to change what the chart renders.
func (s Settings) rulesOver(own []rules.Rule) (all []rules.Rule) {
	for _, rule := range own {
		if !hasID(s.RuleFiles.rules, rule.ID) {
			rule.AllowChanges = rule.AllowChanges && s.AllowDefaultChanges
			all = append(all, rule)
		}
	}
	return append(all, s.RuleFiles.rules...)
}

// learnRules describes the repositories' rules in the report. Only now can the names in the flags be checked.
func (p *plan) learnRules(repos []*repository) error {
	all := slices.Clone(p.RuleFiles.rules)
	for _, repo := range repos {
		for _, rule := range repo.Rules {
			if !hasID(all, rule.ID) {
				all = append(all, rule)
			}
		}
	}
	for _, rule := range all {
		p.report.Rules = append(p.report.Rules, report.Rule{Name: rule.ID, Doc: rule.Doc()})
	}
	if p.isBase { // Its config may be older than the rule.
		return nil
	}
	return p.checkNames(Names().WithRules(all))
}

// patterns returns all that the target can choose from, in the order in which they run.
func (t Target) patterns(options *rewrite.Options) ([]*rewrite.Pattern, error) {
	all := runnable()
	for _, rule := range t.Rules {
		pattern, err := rule.Pattern(options.KubeVersion)
		if err != nil {
			return nil, err
		}
		if all = append(all, pattern); rule.AllowChanges {
			options.Allowed = append(options.Allowed, rule.ID)
		}
	}
	return all, nil
}

// markRules tells the findings of the target's rules from those of chartmod's own patterns.
func (t Target) markRules(findings []change.Finding) {
	for i, finding := range findings {
		findings[i].ByRule = hasID(t.Rules, finding.Pattern)
	}
}
