package upgrade_test

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"

	"chartmod/internal/testtool"
	"chartmod/rewrite/internal/upgrade"
)

// Each sample is upgraded to each of its valid variants and back, and to each other sample of its kind.
func TestTheServerRefusesWhatIsListedAndNothingElse(t *testing.T) {
	s, total := startServer(t), &tally{}
	t.Cleanup(func() { t.Logf("%d updates, of which the server refused %d", total.tried.Load(), total.refused.Load()) })
	for kind, samples := range samplesByKind(t) {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			trial := trial{s.resourceOf(t, samples[0]), total}
			for i, sample := range samples {
				live, err := trial.apply(sample, "All")
				must(t, err)
				// The client gives whole numbers as int64, and Helm as float64.
				variants := s.variantsOf(t, sample, testtool.Object(t, string(encode(live))))
				for j, other := range samples[:i] {
					variants = append(variants, variant{what: fmt.Sprint("sample ", j), manifest: other})
				}
				trial.run(fmt.Sprint("sample ", i), sample, variants)
			}
		})
	}
}

type tally struct{ tried, refused atomic.Int64 }

type trial struct {
	resource
	*tally
}

func (t trial) run(name string, sample object, variants []variant) {
	var valid []variant
	for _, v := range variants {
		if live := t.install(v.manifest); live != nil {
			valid = append(valid, v)
			t.compare(fmt.Sprintf("to %s from %s %s", name, v.path, v.what), v.manifest, sample, live)
			t.remove(live)
		}
	}
	if len(valid) == 0 {
		t.t.Errorf("%s has no valid variant", name)
	}
	live := t.install(sample)
	defer t.remove(live)
	for _, v := range valid {
		t.compare(fmt.Sprintf("from %s to %s %s", name, v.path, v.what), sample, v.manifest, live)
	}
}

func (t trial) compare(what string, old, now, live object) {
	listed, refusal := upgrade.Refused(old, now), t.upgrade(old, now, live)
	t.tried.Add(1)
	if refusal != nil {
		t.refused.Add(1)
	}
	switch {
	case refusal != nil && len(listed) == 0:
		t.t.Errorf("%s: nothing is listed, but the server refuses it %v", what, refusal)
	case refusal == nil && len(listed) > 0:
		t.t.Errorf("%s: the server takes it, but %v is listed", what, listed)
	}
}

func samplesByKind(t *testing.T) map[string][]object {
	files, err := filepath.Glob("testdata/samples/*.yaml")
	must(t, err)
	samples := map[string][]object{}
	for _, file := range files {
		for _, sample := range testtool.Objects(t, file) {
			kind := wrap(sample).GetKind()
			samples[kind] = append(samples[kind], sample)
		}
	}
	return samples
}
