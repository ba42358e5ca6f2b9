package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"chartmod/cmd/internal/report"
)

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func colour(w io.Writer) report.Colour {
	return report.Colour(isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// A progress is one line of a terminal that counts charts. A short run never shows it.
type progress struct {
	w     io.Writer
	next  time.Time // when it may be drawn again
	width int
}

func newProgress(w io.Writer) *progress {
	if !isTerminal(w) {
		w = io.Discard
	}
	return &progress{w: w, next: time.Now().Add(300 * time.Millisecond)}
}

func (p *progress) show(done, total int) {
	if time.Now().After(p.next) {
		p.next = time.Now().Add(100 * time.Millisecond)
		p.width, _ = fmt.Fprintf(p.w, "\r%d of %d charts", done, total)
	}
}

func (p *progress) clear() {
	if p.width > 0 {
		_, _ = fmt.Fprintf(p.w, "\r%*s\r", p.width, "")
		p.width = 0
	}
}
