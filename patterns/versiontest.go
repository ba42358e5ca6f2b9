package patterns

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

var versionTest = &rewrite.Pattern{
	Name: "version-test",
	Doc: doc(`A test of the version of Kubernetes fails on managed clusters.

GKE, EKS and others report a version such as ´v1.29.3-gke.1´. ´semverCompare´ takes that for a pre-release, and a
constraint without ´-0´ matches none.

´´´diff
-{{- if semverCompare ">=1.20" .Capabilities.KubeVersion.Version }}
+{{- if semverCompare ">=1.20-0" .Capabilities.KubeVersion.Version }}
´´´

The proof is that a managed cluster then renders what the same version without a suffix does.

A minor version that is compared as text, as in ´ge .Capabilities.KubeVersion.Minor "7"´, is wrong on every cluster
from 1.10 on. It becomes a call of ´semverCompare´.

Left alone: a test that gives the same answer on the target with and without a suffix, a version whose suffix the chart
cuts off, a test that only backs up ´APIVersions.Has´ in an ´or´, and other versions, such as an image's tag.`),
	Find: findVersionTests,
}

// A blindTest is a call of semverCompare that a suffix misleads, with a claim for each template that makes it.
type blindTest struct {
	step       *outline.Step
	constraint *outline.Expr
	claims     []change.Claim
}

func findVersionTests(pass *rewrite.Pass) []change.Proposal {
	var tests []*blindTest
	for _, step := range pass.Steps {
		for _, constraint := range misledConstraints(pass, step) {
			i := slices.IndexFunc(tests, func(t *blindTest) bool { return t.constraint.Node == constraint.Node })
			if i < 0 {
				i, tests = len(tests), append(tests, &blindTest{step: step, constraint: constraint})
			}
			if site := siteNear(pass, step); site != nil {
				want := change.Want{Gone: change.SuffixMatters}
				claim := change.Claim{At: site.ID, Want: want, Drops: []change.Region{{}}, OnTarget: true}
				tests[i].claims = append(tests[i].claims, claim)
			}
		}
	}
	var proposals []change.Proposal
	for _, test := range tests {
		if len(test.claims) > 0 {
			proposals = append(proposals, test.propose())
		}
	}
	return append(proposals, minorsAsText(pass)...)
}

// misledConstraints returns the constraints, written in a step, that hold on the target unless it has a suffix.
func misledConstraints(pass *rewrite.Pass, step *outline.Step) (constraints []*outline.Expr) {
	if step.Expr == nil || !strings.Contains(step.File.Source(step.Span), "semverCompare") {
		return nil
	}
	var fallbacks []*outline.Expr
	step.Expr.Visit(func(e *outline.Expr) {
		if e.Is("or") && slices.ContainsFunc(e.Args, asksForAnAPI) {
			fallbacks = append(fallbacks, e.Args...)
		}
		if !e.Is("semverCompare") || len(e.Args) != 2 || e.Borrowed || slices.Contains(fallbacks, e) {
			return
		}
		constraint := e.Args[0]
		if _, isText := constraint.Text(); !isText || constraint.Borrowed || !step.Holds(int(constraint.Node.Position())) {
			return
		}
		plain, _ := pass.OnTarget(e)
		if managed, known := pass.OnManagedTarget(e); known && plain == true && managed == false {
			constraints = append(constraints, constraint)
		}
	})
	return constraints
}

// asksForAnAPI matches `.Capabilities.APIVersions.Has "policy/v1"`, which a real cluster answers whatever its suffix.
func asksForAnAPI(e *outline.Expr) bool { return e.Is("Capabilities.APIVersions.Has") }

// siteNear returns a site that runs on the target where a step does: the first from there on, or else the one before.
func siteNear(pass *rewrite.Pass, step *outline.Step) *outline.Site {
	next := pass.SiteFrom(step, step.Start)
	if next == nil {
		return nil
	}
	for _, site := range append([]*outline.Site{next}, next.After...) {
		if site.Kind != outline.Root && pass.RunsOnTarget(step.Guards, site.Guards) {
			return site
		}
	}
	return nil
}

func (t *blindTest) propose() change.Proposal {
	file, span := t.step.File, t.step.File.SpanOf(t.constraint.Node)
	old, _ := t.constraint.Text()
	proposal := change.Proposal{
		File: file.Name, Offset: span.Start, Suspect: true,
		Message: fmt.Sprintf("%q does not match a managed cluster, whose version has a suffix such as -gke.1", old),
		Remedy:  "End each version in the constraint with -0.",
	}
	now := withPrereleases(old)
	edits := []change.Edit{splice.Replace(file, span, strconv.Quote(now))}
	if admitTheSame(old, now) {
		proposal.Candidates = []change.Candidate{{Edits: edits, Claims: t.claims}}
	} else {
		proposal.Reason = fmt.Sprintf("%q would not match the same releases", now)
		proposal.Remedy = "Write it with >= and <, and end each version with -0."
	}
	return proposal
}

var bound = regexp.MustCompile(`\d+(\.(\d+|[xX*]))*(-[\w.]+)?`)

// withPrereleases ends each version in a constraint with -0.
func withPrereleases(constraint string) string {
	return bound.ReplaceAllStringFunc(constraint, func(version string) string {
		if strings.Contains(version, "-") {
			return version
		}
		return version + "-0"
	})
}

// admitTheSame reports whether two constraints agree on the releases of Kubernetes, those to come too.
func admitTheSame(a, b string) bool {
	const lastRelease = 99
	first, firstErr := semver.NewConstraint(a)
	second, secondErr := semver.NewConstraint(b)
	differs := func(v *semver.Version) bool { return first.Check(v) != second.Check(v) }
	return firstErr == nil && secondErr == nil && !slices.ContainsFunc(releases(0, lastRelease), differs)
}
