package workers

import "testing"

func TestEachWorkersShareOfTheHeap(t *testing.T) {
	for workers, want := range map[int]int{1: 512, 2: 320, 4: 160, 8: 80, 16: 56} {
		if got := chartLimits.shared(workers).Heap / megabyte; got != want {
			t.Errorf("%d workers: got %d MB each, want %d", workers, got, want)
		}
	}
}
