package run

import (
	"strings"
	"testing"

	"chartmod/cmd/internal/config"
)

func TestChoiceOfPatterns(t *testing.T) {
	names := config.Names{Patterns: []string{"a", "b", "rare"}, Optional: []string{"rare"}}
	list := strings.Fields
	for name, test := range map[string]struct {
		config          config.Config
		flags           Settings
		want            string
		unrenderedFails bool
	}{
		"defaults":             {config.Config{}, Settings{}, "a b", true},
		"with":                 {config.Config{}, Settings{With: list("rare")}, "a b rare", true},
		"with in the config":   {config.Config{With: list("rare")}, Settings{}, "a b rare", true},
		"alone":                {config.Config{}, Settings{Only: list("rare")}, "rare", false},
		"only and with":        {config.Config{}, Settings{Only: list("a"), With: list("rare")}, "a rare", false},
		"only replaces with":   {config.Config{With: list("rare")}, Settings{Only: list("a")}, "a", false},
		"skip wins over with":  {config.Config{With: list("rare")}, Settings{Skip: list("rare")}, "a b", true},
		"with wins over skip":  {config.Config{Skip: list("rare b")}, Settings{With: list("rare")}, "a rare", false},
		"with a default one":   {config.Config{With: list("a")}, Settings{}, "a b", true},
		"only what is no rule": {config.Config{}, Settings{Only: list("unrendered")}, "", true},
	} {
		var target Target
		target.choosePatterns(test.flags.over(test.config), names)
		got := strings.Join(target.Patterns, " ")
		if got != test.want || target.Options.UnrenderedFails != test.unrenderedFails {
			t.Errorf("%s: got %q, and unrendered fails: %v", name, got, target.Options.UnrenderedFails)
		}
	}
}
