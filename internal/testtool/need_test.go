package testtool

import "testing"

// verdict records how a test would have ended.
type verdict struct {
	testing.TB
	got string
}

func (v *verdict) Fatalf(string, ...any) { v.end("fail") }
func (v *verdict) Skipf(string, ...any)  { v.end("skip") }

func (v *verdict) end(how string) {
	if v.got == "" {
		v.got = how
	}
}

func TestAbsentProgramSkipsButFailsInCI(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for ci, want := range map[string]string{"": "skip", "true": "fail"} {
		t.Setenv("CI", ci)
		test := &verdict{TB: t}
		Need(test, "helm")
		if test.got != want {
			t.Errorf("with CI=%q the test would %s, want %s", ci, test.got, want)
		}
	}
}
