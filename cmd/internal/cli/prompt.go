package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"chartmod/cmd/internal/report"
	"chartmod/cmd/internal/run"
	"chartmod/rewrite"
)

// A prompter asks the questions of --interactive on a terminal.
type prompter struct {
	in       *bufio.Reader
	out      io.Writer
	progress *progress
}

func newPrompter(in io.Reader, out io.Writer, progress *progress) *prompter {
	return &prompter{in: bufio.NewReader(in), out: out, progress: progress}
}

var replies = map[string]run.Reply{
	"y": run.Yes, "yes": run.Yes, "n": run.No, "no": run.No, "a": run.All, "all": run.All,
	"i": run.Ignore, "ignore": run.Ignore, "q": run.Quit, "quit": run.Quit,
}

const repliesHelp = `y - make this edit
n - leave it
a - make this edit, and every later one of %s
i - ignore it for good: give a reason, and a comment silences the finding
q - make the edits that you have chosen, and no more
Nothing is written before the last answer. Ctrl-C writes nothing.
`

func (p *prompter) ask(ctx context.Context, question run.Question) (run.Answer, error) {
	p.progress.clear()
	if err := report.PrintEdit(p.out, question.Edit, colour(p.out)); err != nil {
		return run.Answer{}, err
	}
	pattern := question.Edit.Findings[0].Pattern
	prompt := fmt.Sprintf("(%d/%d) Make this edit? [y]es, [n]o, [a]ll of %s, [i]gnore for good, [q]uit, [?] ",
		question.Number, question.Total, pattern)
	for {
		word, err := p.line(ctx, prompt)
		if err != nil {
			return run.Answer{}, err
		}
		reply, known := replies[strings.ToLower(word)]
		if !known {
			fmt.Fprintf(p.out, repliesHelp, pattern)
			continue
		}
		answer := run.Answer{Reply: reply}
		if reply == run.Ignore {
			if answer.Reason, err = p.reason(ctx); err == nil && answer.Reason == "" {
				continue
			}
		}
		fmt.Fprintln(p.out)
		return answer, err
	}
}

// reason asks until it has one that a comment can hold, or none.
func (p *prompter) reason(ctx context.Context) (string, error) {
	for {
		reason, err := p.line(ctx, "Why is this as it should be? (Enter alone goes back) ")
		if err != nil || reason == "" {
			return "", err
		}
		if err = (rewrite.Ignore{Reason: reason}).Check(); err == nil {
			return reason, nil
		}
		fmt.Fprintf(p.out, "That cannot be written: %v.\n", err)
	}
}

// line returns what is typed after a prompt. A read cannot be cancelled, so Ctrl-C leaves its goroutine behind.
func (p *prompter) line(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(p.out, prompt)
	typed := make(chan string, 1)
	go func() {
		defer close(typed)
		if line, err := p.in.ReadString('\n'); err == nil {
			typed <- line
		}
	}()
	cause := errors.New("the input has ended")
	select {
	case line, ok := <-typed:
		if ok {
			return strings.TrimSpace(line), nil
		}
	case <-ctx.Done():
		cause = context.Cause(ctx)
	}
	fmt.Fprintln(p.out)
	return "", fmt.Errorf("%w; nothing was written", cause)
}
