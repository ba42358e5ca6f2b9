package workers

import (
	"encoding/gob"
	"errors"
	"io"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"chartmod/rewrite"
)

// workerFlag makes a process a worker. A test binary that forgot to call Serve
// stops at the unknown flag, rather than run its tests again.
const workerFlag = "--chartmod-worker"

// watchInterval is short because a template can fill memory at gigabytes a second.
const watchInterval = 10 * time.Millisecond

// Serve returns at once, unless a Pool started this process: then it does the
// pool's jobs and exits. Call it first in main, and in the TestMain of a
// package whose tests use a Pool.
func Serve() {
	if len(os.Args) != 2 || os.Args[1] != workerFlag {
		return
	}
	signal.Ignore(os.Interrupt) // Ctrl-C reaches the whole process group, and the parent decides.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	log.SetOutput(io.Discard)
	// The collector works on every idle core, and that would count as the chart's time.
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 4))

	adviseHugePages(maxShare)

	s := &server{replies: gob.NewEncoder(os.Stdout)}
	os.Stdout = os.Stderr // A stray print must not break the stream.
	rewrite.Beat = s.beat
	s.send(reply{Done: true})

	// Input is read during a job too: its end is how a worker learns that its
	// parent is gone, on every system and after kill -9.
	requests := gob.NewDecoder(os.Stdin)
	var tree []rewrite.Chart
	for {
		var next request
		if err := requests.Decode(&next); errors.Is(err, io.EOF) {
			os.Exit(0)
		} else if err != nil {
			panic(err)
		}
		if next.NewTree {
			tree = next.Tree
		}
		go s.do(next, tree)
	}
}

type server struct {
	mu        sync.Mutex
	replies   *gob.Encoder
	gcPercent int
	traces    bool
	template  string
	hasBeaten bool          // since the watch last looked
	lastBeat  time.Duration // as the watch has noticed it; 0 before a chart's first render
}

func (s *server) send(r reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.replies.Encode(r); err != nil {
		panic(err)
	}
}

func (s *server) beat(template string) {
	s.mu.Lock()
	isNews := s.traces && template != s.template
	s.template, s.hasBeaten = template, true
	s.mu.Unlock()
	if isNews {
		s.send(reply{Template: template})
	}
}

func (s *server) do(job request, tree []rewrite.Chart) {
	debug.SetMaxStack(job.Limits.Stack)
	debug.SetMemoryLimit(int64(job.Limits.Heap))
	s.pace()
	if heldMemory() > job.Limits.Heap {
		debug.FreeOSMemory() // The chart before must not count against this one.
	}
	s.mu.Lock()
	s.traces, s.template, s.hasBeaten, s.lastBeat = job.Traces, "", false, 0
	s.mu.Unlock()
	start := cpuTime()

	done := make(chan reply)
	go func() {
		result, err := job.Task.Do(job.Dir, tree)
		if err != nil {
			done <- reply{Done: true, Error: err.Error()}
			return
		}
		done <- reply{Done: true, Result: result}
	}()
	watch := time.Tick(watchInterval)
	for {
		select {
		case last := <-done:
			s.send(last)
			return
		case <-watch:
			s.pace()
			if passed, template := s.passed(job.Limits, start); passed != noLimit {
				s.send(reply{Passed: passed, Template: template})
				os.Exit(1) // A render cannot be cancelled.
			}
		}
	}
}

// pace tells the collector when to run, if that has changed.
func (s *server) pace() {
	if percent := gcPercent(); percent != s.gcPercent {
		s.gcPercent = percent
		debug.SetGCPercent(percent)
	}
}

// passed returns the limit that a job has passed, if any, and the template that it has rendered last.
func (s *server) passed(limits limits, start time.Duration) (limit, string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := cpuTime()
	if s.hasBeaten { // A render does not ask for the time itself, which takes a system call.
		s.hasBeaten, s.lastBeat = false, max(now, 1)
	}
	switch {
	case heldMemory() > limits.Memory:
		return memory, s.template
	case s.lastBeat != 0 && now-s.lastBeat > limits.Render:
		return renderTime, s.template
	case now-start > limits.Chart:
		return chartTime, s.template
	}
	return noLimit, ""
}
