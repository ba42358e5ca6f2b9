package testtool

import (
	"flag"
	"testing"
)

// SeedRapid makes the property tests of a package repeatable, unless
// -rapid.seed asks for another run.
func SeedRapid(t testing.TB) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}
