package change

import "strings"

// UnpinnedPod is the name under which reports list a pod that cannot be pinned.
const UnpinnedPod = "unpinned-pod"

// Rewritten is the pattern's name in the findings of `chartmod rewrite`.
const Rewritten = "rewrite"

// OtherVersions warns that a rule was proved for one of several versions of Kubernetes that the chart admits.
const OtherVersions WarningKind = "other-versions"

// A Name is what a report calls a finding or a warning that no pattern makes.
type Name struct {
	Name string
	// Doc is Markdown: a one-line summary and, after a blank line, what to do.
	Doc string
	// Warning is set where the name never changes the exit code.
	Warning bool
}

// Names returns every name that a report may print beside those of patterns.
// A row here is all that explain, --skip, the config, ignore comments and SARIF need.
func Names() []Name {
	return []Name{
		finding(BadChart, "The chart is broken or past a limit, and was left untouched.",
			"Mend the file that the finding names, or leave the chart out with `--exclude`."),
		finding(Unrendered, "A template does not render with the chart's defaults, or with your values.",
			"`helm template --debug` shows the output. Where a pattern is left out by `--only` or `--skip`, this is a",
			"warning, as that pattern might have mended it."),
		finding(UnusedIgnore, "A `chartmod:ignore` comment silences nothing.",
			"Remove the comment, or correct the name in it."),
		finding(Renamed, "A value moves to another key.",
			"`chartmod rename` reports the move, or each place that stands in its way."),
		finding(Rewritten, "A rule of your own matches.",
			"`chartmod rewrite` reports each site, with its proof or the reason that it is left."),

		finding(ManifestChanged, "An object is new, gone or different with the same values.", fromVerify),
		finding(PodRestart, "An upgrade restarts pods.", fromVerify),
		finding(ImmutableField, "An upgrade fails, as it would change an immutable field.", fromVerify),
		finding(RenderFails, "Values that rendered are now refused.", fromVerify),
		finding(ValueDropped, "A value that was read is now ignored.", fromVerify),
		finding(FormChanged, "A way of writing a value that worked now fails or renders otherwise.", fromVerify),
		finding(ChartGone, "A chart of the base is gone.", fromVerify),

		warning(UnpinnedPod, "A pod cannot be given a node selector, tolerations or an affinity.",
			"On a cluster with tainted or dedicated nodes it may stay Pending. The report gives the reason."),
		warning(BumpRestarts, "The chart's version is in a pod template, so a new version restarts pods.",
			"Without a new version only the JSON report says so."),
		warning(Immutable, "An upgrade fails unless a Job or Pod that is no hook, or a workload, is recreated.",
			"Delete the object before the upgrade, make it a hook, or put `.Release.Revision` into its name.",
			"A workload whose selector changes keeps its pods if it is deleted with `--cascade=orphan`."),
		warning(InstalledRelease, "Helm cannot upgrade a release whose stored manifest has a removed API.",
			"Upgrade the release before the cluster, or run the plugin helm-mapkubeapis on it first."),
		warning(OldClusters, "The chart's `kubeVersion` admits clusters that lack an API which it now uses.",
			"Raise `kubeVersion` in Chart.yaml."),
		warning(MeaningDiffers, "An object's new API has another default, or wants a value in another shape.",
			"The warning names the field. Set it if the old behaviour matters, and tell those who set the value."),
		warning(OtherVersions, "A rule was proved for one version of Kubernetes, and the chart admits others.",
			"Narrow `kubeVersion` in Chart.yaml, or run without `--kube-version` to compare them all."),
		warning(NoChecksum, "No pod has a checksum of a changed ConfigMap.",
			"Its new content takes effect only after a restart."),
		warning(SubchartPods, "A subchart's pods are not covered by the chart's keys.",
			"Set the subchart's own keys. Where its source is in the tree, the warning names the version to reach."),
		warning(UndecidedField, "New schema entries lack a house field on which their siblings disagree.",
			"Give it with `--schema-field`."),
		warning(ReadmeUnchanged, "The README is saved as UTF-16, and was left alone.",
			"Document the new values by hand, or save the file as UTF-8 and run again."),
		warning(StaleFile, "A snapshot, package, lock or index is now out of date.",
			"The warning names the command that renews it. `--after` can run that command."),
		warning(NotBumped, "`--bump` left a version, or a list of changes, as it is.",
			"The warning gives the reason. Make the change by hand."),
		warning(NoTest, "`--tests` could not write a test for an edit.",
			"The edit is proved all the same."),

		warning(VersionOnly, "A difference comes only from the chart's version.", fromVerify),
		warning(NewChart, "The base does not have the chart.", fromVerify),
		warning(NewlyRead, "A value that was declared and ignored now takes effect.", fromVerify),
		warning(ReuseValues, "The new templates fail with the old values.yaml, as under `--reuse-values`.", fromVerify),
		warning(NotCompared, "Something has changed whose effect is not known.", fromVerify),
	}
}

const fromVerify = "`chartmod verify` reports it."

func finding(name, summary string, lines ...string) Name {
	return Name{Name: name, Doc: summary + "\n\n" + strings.Join(lines, "\n")}
}

func warning(kind WarningKind, summary string, lines ...string) Name {
	name := finding(string(kind), summary, lines...)
	name.Warning = true
	return name
}
