package workers

import (
	"encoding/gob"
	"syscall"
	"testing"
	"time"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// An unseen task fills memory of which the worker's own watch knows nothing.
type unseen struct{ Size int }

func init() { gob.Register(unseen{}) }

func (u unseen) Do(string, []rewrite.Chart) (change.Result, error) {
	_, err := syscall.Mmap(-1, 0, u.Size, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_POPULATE)
	time.Sleep(time.Minute)
	return change.Result{}, err
}

func TestMemoryIsWatchedFromOutside(t *testing.T) {
	got := runAll(t, open(t, 1), nil, Job{Dir: "a", Task: unseen{testLimits.Memory * 3 / 2}})[0]
	if len(got.Findings) != 1 || got.Findings[0].Message != testLimits.refusal(memory, "").Message {
		t.Errorf("got %+v", got)
	}
}
