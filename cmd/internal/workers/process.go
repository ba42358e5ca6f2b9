package workers

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A process is the parent's end of one worker.
type process struct {
	cmd      *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	stderr   head
	ready    bool             // it has answered, so it is a worker
	tree     *[]rewrite.Chart // the one that it was last sent
}

// head keeps the start of what is written to it, where Go says why it crashed.
type head struct{ text []byte }

func (h *head) Write(data []byte) (int, error) {
	const keep = 4096
	h.text = append(h.text, data[:min(len(data), keep-len(h.text))]...)
	return len(data), nil
}

// A death is the end of a worker in the middle of a chart.
type death struct {
	passed   limit
	template string
	cause    string // what it printed last, where it passed no limit
}

func (d *death) Error() string { return d.cause }

func (d *death) isOfTime() bool { return d.passed == renderTime || d.passed == chartTime }

func start() (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(self, workerFlag)}
	p.cmd.Stderr = &p.stderr
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.requests, p.replies = gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	return p, p.cmd.Start()
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // It may have ended by itself.
	_ = p.cmd.Wait()
}

// do runs one job. After an error the process is stopped; the error is a
// *death where the chart is to blame.
func (p *process) do(ctx context.Context, next request, tree *[]rewrite.Chart) (reply, error) {
	defer context.AfterFunc(ctx, func() { _ = p.cmd.Process.Kill() })()
	if p.tree != tree {
		p.tree, next.NewTree, next.Tree = tree, true, *tree
	}
	var err error
	if !p.ready {
		err = p.replies.Decode(&reply{})
		p.ready = true
	}
	if err == nil {
		err = p.requests.Encode(next)
	}
	if err != nil {
		p.stop()
		return reply{}, fmt.Errorf("a worker process takes no work: %w (%s)", err, p.lastWords())
	}
	tooLarge := p.watch(ctx, next.Limits.Memory)
	defer tooLarge()
	for template := ""; ; {
		var got reply
		switch err := p.replies.Decode(&got); {
		case (err != nil || got.Done) && tooLarge():
			p.stop()
			return reply{}, &death{passed: memory, template: template}
		case err != nil:
			p.stop()
			return reply{}, p.autopsy(template)
		case got.Passed != noLimit:
			p.stop()
			return reply{}, &death{passed: got.Passed, template: got.Template}
		case got.Done:
			restoreEvidence(got.Result)
			return got, nil
		}
		template = got.Template
	}
}

// watch kills the worker if it fills more memory than limit. The function that it
// returns ends the watch, and reports whether it came to that.
func (p *process) watch(ctx context.Context, limit int) func() bool {
	ctx, cancel := context.WithCancel(ctx)
	killed := make(chan bool, 1)
	go func() { killed <- outgrows(ctx, p.cmd.Process.Pid, limit) && p.cmd.Process.Kill() == nil }()
	return sync.OnceValue(func() bool {
		cancel()
		return <-killed
	})
}

// autopsy tells a crash from a limit that the Go runtime enforces. The runtime says which only on standard error.
func (p *process) autopsy(template string) *death {
	dead := &death{template: template, cause: p.lastWords()}
	switch {
	case strings.HasPrefix(dead.cause, "fatal error: stack overflow"):
		dead.passed = stack
	case strings.HasPrefix(dead.cause, "fatal error:") && strings.Contains(dead.cause, " memory"):
		dead.passed = memory
	}
	return dead
}

func (p *process) lastWords() string {
	for line := range strings.Lines(string(p.stderr.text)) {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			return strings.TrimSpace(line)
		}
	}
	return p.cmd.ProcessState.String()
}

// finding says what the death means to the user.
func (d *death) finding(limits limits) change.Finding {
	if d.passed != noLimit {
		return limits.refusal(d.passed, d.template)
	}
	return change.Finding{
		Pattern: change.BadChart,
		File:    d.template,
		Message: "chartmod crashed on this chart: " + d.cause,
		Reason:  "the chart was left untouched",
		Remedy:  "report this as a bug in chartmod, and leave the chart out with --exclude meanwhile",
	}
}

func asDeath(err error) *death {
	dead, _ := errors.AsType[*death](err)
	return dead
}
