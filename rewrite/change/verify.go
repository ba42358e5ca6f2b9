package change

// The findings of verify, each in place of a pattern's name.
const (
	ManifestChanged = "manifest-changed"
	PodRestart      = "pod-restart"
	ImmutableField  = "immutable-field"
	RenderFails     = "render-fails"
	ValueDropped    = "value-dropped"
	FormChanged     = "form-changed"
	ChartGone       = "chart-gone"
)

// The warnings that only verify gives.
const (
	VersionOnly WarningKind = "version-only" // a difference that comes only from the chart's version
	NewChart    WarningKind = "new-chart"    // the base does not have the chart
	NewlyRead   WarningKind = "newly-read"   // a value that was declared and ignored now takes effect
	ReuseValues WarningKind = "reuse-values" // the new templates fail with the old values.yaml
	NotCompared WarningKind = "not-compared" // something has changed whose effect is not known
)
