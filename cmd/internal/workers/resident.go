package workers

import (
	"context"
	"fmt"
	"os"
	"time"
)

// outgrows watches a worker from outside until ctx ends, and reports whether it
// filled more memory than limit. The worker's own watch stands still while its
// collector waits for one huge copy, as in `repeat 8000000000 "x"`. Without
// /proc, that watch is the only one.
func outgrows(ctx context.Context, pid, limit int) bool {
	const slack = 32 * megabyte // for what the Go runtime does not count
	watch := time.NewTicker(5 * watchInterval)
	defer watch.Stop()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-watch.C:
		}
		var size, resident, shared int // in pages
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		if _, err := fmt.Sscan(string(status), &size, &resident, &shared); err != nil {
			return false
		}
		if (resident-shared)*os.Getpagesize() > limit+slack {
			return true
		}
	}
}
