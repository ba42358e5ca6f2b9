package workers

import "testing"

func TestEachWorkersShareOfTheHeap(t *testing.T) {
	for workers, want := range map[int]int{1: 512, 2: 320, 4: 192, maxWorkers: 128} {
		if got := chartLimits.shared(workers).Heap / megabyte; got != want {
			t.Errorf("%d workers: got %d MB each, want %d", workers, got, want)
		}
	}
}
