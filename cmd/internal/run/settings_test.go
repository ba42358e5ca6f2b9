package run

import (
	"slices"
	"testing"

	"chartmod/cmd/internal/config"
)

func TestNamingAFieldTurnsPodFieldsOn(t *testing.T) {
	labels, only := []string{"podLabels"}, []string{"nindent"}
	for name, c := range map[string]struct {
		config config.Config
		flags  Settings
		want   bool
	}{
		"a flag":                   {config.Config{}, Settings{Fields: labels}, true},
		"the config":               {config.Config{Fields: labels}, Settings{}, true},
		"a flag beside only":       {config.Config{}, Settings{Fields: labels, Only: only}, true},
		"only replaces the config": {config.Config{Fields: labels}, Settings{Only: only}, false},
		"a field of scheduling":    {config.Config{}, Settings{Fields: []string{"priorityClassName"}}, false},
	} {
		if got := slices.Contains(c.flags.over(c.config).With, podFields); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	if !slices.Contains(Names().Optional, podFields) {
		t.Errorf("no opt-in pattern is called %s", podFields)
	}
}
