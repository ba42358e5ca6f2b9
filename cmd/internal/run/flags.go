package run

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"chartmod/cmd/internal/config"
	"chartmod/internal/sentence"
)

// AddFlags gives a command the flags that fill s, with their completions.
func (s *Settings) AddFlags(cmd *cobra.Command) {
	s.AddRenderFlags(cmd)
	s.AddBumpFlag(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&s.Only, "only", nil, "run only the patterns with these `NAME`s")
	flags.StringSliceVar(&s.With, "with", nil, "also run the opt-in patterns with these `NAME`s")
	flags.Var(&s.RuleFiles, "rules", "also run the rules in this `FILE`")
	flags.StringArrayVar(&s.Keys, "key", nil,
		"the value at this `PATH` (or each entry of it) may be a string or an object")
	flags.StringSliceVar(&s.Fields, "field", nil,
		"also wire the pod fields with these `NAME`s, such as priorityClassName or podLabels")
	flags.VarPF(optional{&s.PerComponent}, "per-component", "",
		"where a chart has no scheduling key yet, give each workload's section its own").NoOptDefVal = "true"
	flags.BoolVar(&s.AllowDefaultChanges, "allow-default-changes", false,
		"also apply proved edits that change what the chart's own values render")
	flags.BoolVar(&s.MechanicalOnly, "mechanical-only", false, "apply only edits that change nobody's manifests")
	flags.StringArrayVar(&s.SchemaFields, "schema-field", nil, "a house field for new schema entries, as `KEY=JSON`")
	flags.VarPF(optional{&s.Tests}, "tests", "", "write a helm-unittest suite for the edits").NoOptDefVal = "true"

	names := Names()
	Complete(cmd, "only", names.Patterns)
	Complete(cmd, "with", names.Optional)
	Complete(cmd, "field", names.Fields)
}

// AddRenderFlags gives a command only the flags that choose charts, say how they are rendered, and silence names.
func (s *Settings) AddRenderFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.Exclude, "exclude", nil, "leave the charts and files that match this `GLOB` alone")
	flags.StringSliceVarP(&s.ValueFiles, "values", "f", nil, "a `FILE` of values that must render as before")
	flags.StringArrayVar(&s.Set, "set", nil, "values that must render as before, as helm's `KEY=VALUE,...`")
	flags.StringVar(&s.KubeVersion, "kube-version", "", "the Kubernetes `VERSION` in .Capabilities")
	flags.StringSliceVarP(&s.APIVersions, "api-versions", "a", nil, "more API `VERSION`s in .Capabilities")
	flags.StringSliceVar(&s.Skip, "skip", nil, "neither mend nor report the findings and warnings with these `NAME`s")
	Complete(cmd, "skip", Names().Reported())
}

// AddBumpFlag gives a command --bump.
func (s *Settings) AddBumpFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.Bump, "bump", "",
		"raise this `PART` of each changed chart's version: "+strings.Join(config.Bumps, ", "))
	Complete(cmd, "bump", config.Bumps)
}

// Complete makes a flag complete to words, also after a comma.
func Complete(cmd *cobra.Command, flag string, words []string) {
	complete := func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		done := typed[:strings.LastIndexByte(typed, ',')+1]
		var choices []string
		for _, word := range words {
			if strings.HasPrefix(done+word, typed) {
				choices = append(choices, done+word)
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // This fails only for a flag that is not there.
}

// optional is a boolean flag that knows whether it was given.
type optional struct{ value **bool }

func (o optional) Type() string     { return "bool" }
func (o optional) IsBoolFlag() bool { return true }
func (o optional) String() string   { return strconv.FormatBool(isSet(*o.value)) }

func (o optional) Set(text string) error {
	value, err := strconv.ParseBool(text)
	*o.value = &value
	return err
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// commandLine returns a command that repeats a run. Reports get published, so
// it holds neither the values of --set nor the command of --after.
func (r Request) commandLine() string {
	words := []string{"chartmod", cmp.Or(r.Command, "fix")}
	add := func(flag string, values ...string) {
		for _, value := range values {
			words = append(words, "--"+flag, sentence.ShellWord(value))
		}
	}
	toggle := func(flag string, on *bool, showOff bool) {
		if isSet(on) {
			words = append(words, "--"+flag)
		} else if on != nil && showOff {
			words = append(words, "--"+flag+"=false")
		}
	}
	add("only", given(strings.Join(r.Only, ","))...)
	add("with", given(strings.Join(r.With, ","))...)
	add("skip", given(strings.Join(r.Skip, ","))...)
	add("rules", r.RuleFiles.names...)
	add("exclude", r.Exclude...)
	add("key", r.Keys...)
	add("field", given(strings.Join(r.Fields, ","))...)
	toggle("per-component", r.PerComponent, true)
	toggle("allow-default-changes", &r.AllowDefaultChanges, false)
	toggle("mechanical-only", &r.MechanicalOnly, false)
	add("schema-field", r.SchemaFields...)
	add("values", r.ValueFiles...)
	if len(r.Set) > 0 {
		add("set", "...")
	}
	add("kube-version", given(r.KubeVersion)...)
	add("api-versions", r.APIVersions...)
	add("bump", given(r.Bump)...)
	toggle("tests", r.Tests, true)
	add("since", given(r.Since)...)
	toggle("interactive", new(r.Ask != nil), false)
	for _, path := range r.Paths {
		words = append(words, sentence.ShellWord(path))
	}
	return strings.Join(words, " ")
}
