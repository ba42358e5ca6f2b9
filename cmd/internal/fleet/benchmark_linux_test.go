package fleet

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
)

// BenchmarkFleet runs the binary on a real Gitea. It takes many minutes:
//
//	go test ./cmd/internal/fleet -run '^$' -bench Fleet -benchtime 1x -timeout 2h
func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{20, 200} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			server, org := forgetest.Start(b, forge.Gitea), fmt.Sprint("org", organisations.Add(1))
			for i := range size {
				server.Seed(b, fmt.Sprint(org, "/charts", i), "main", faultyChart("web"))
			}
			measure := func(name string, want Outcome, shards int, args ...string) (entries []Entry) {
				b.Run(name, func(b *testing.B) {
					entries = measureFleet(b, server, size, shards, append([]string{"pr", "--org", org, "--format=json"}, args...))
					if totals := (Summary{Entries: entries}).totals(); !maps.Equal(totals, map[Outcome]int{want: size}) {
						b.Fatalf("want %d %s, got %v", size, want, totals)
					}
				})
				return entries
			}
			measure("open", Opened, 1)
			measure("rerun", Unchanged, 1)
			measure("rerun-4-shards", Unchanged, 4)
			for _, entry := range measure("open-4-shards", Opened, 4, "--branch=sharded") {
				pulls := server.Pulls(b, entry.Repository)
				if len(pulls) != 2 || parseBody(pulls[0].Body).marker != parseBody(pulls[1].Body).marker {
					b.Fatalf("%s: the shards did not open the same change, once: %+v", entry.Repository, pulls)
				}
			}
		})
	}
}

// measureFleet runs the shards at the same time, and returns all their entries.
func measureFleet(b *testing.B, server *forgetest.Server, size, shards int, args []string) (entries []Entry) {
	runs, peaks := make([]*exec.Cmd, shards), make([]int, shards)
	for i := range runs {
		runs[i] = command(b, server, append(args, fmt.Sprintf("--shard=%d/%d", i, shards))...)
	}
	server.Requests()
	b.ResetTimer()
	var running sync.WaitGroup
	for i, run := range runs {
		running.Go(func() { peaks[i] = peakMemory(b, run) })
	}
	running.Wait()
	b.StopTimer()
	seen := map[string]bool{}
	var cpu time.Duration // of chartmod, its workers and its gits
	for _, run := range runs {
		cpu += run.ProcessState.UserTime() + run.ProcessState.SystemTime()
		for _, entry := range results(b, fmt.Sprint(run.Stdout)) {
			entries, seen[entry.Repository] = append(entries, entry), true
		}
	}
	requests := server.Requests()
	if len(seen) != size || entries[0].Outcome == Unchanged && len(requests.Writes()) > 0 {
		b.Fatalf("%d repositories, and the writes %q", len(seen), requests.Writes())
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(size), "s/repo")
	b.ReportMetric(cpu.Seconds()/float64(size), "cpu-s/repo")
	b.ReportMetric(float64(len(requests.API()))/float64(size), "calls/repo")
	b.ReportMetric(float64(len(requests.Writes()))/float64(size), "writes/repo")
	b.ReportMetric(float64(slices.Max(peaks))/1024, "peak-MiB")
	return entries
}

// peakMemory runs a command, and returns the most memory that it, its workers
// and its gits held at once, in KiB, sampled ten times a second.
func peakMemory(b *testing.B, run *exec.Cmd) (peak int) {
	if err := run.Start(); err != nil {
		b.Error(err)
		return 0
	}
	ended := make(chan error)
	go func() { ended <- run.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				b.Errorf("%v\n%s", err, run.Stdout)
			}
			return peak
		case <-time.After(100 * time.Millisecond):
			peak = max(peak, memory(strconv.Itoa(run.Process.Pid)))
		}
	}
}

// memory adds up the proportional set sizes of a process and all below it.
// A process that has just ended counts as none.
func memory(pid string) (kib int) {
	rollup, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	_, after, _ := strings.Cut(string(rollup), "\nPss:")
	_, _ = fmt.Sscan(after, &kib)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			kib += memory(child)
		}
	}
	return kib
}
