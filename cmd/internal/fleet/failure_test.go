package fleet

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"chartmod/cmd/internal/forge"
	"chartmod/cmd/internal/forge/forgetest"
)

func writes(r *http.Request) bool {
	return len(forgetest.Requests{r.Method + " " + r.URL.Path}.Writes()) > 0
}

// killAt runs until its nth write, which the forge carries out but does not
// get to answer. It reports whether the run made that many.
func (b *bench) killAt(n int64) bool {
	ctx, kill := context.WithCancel(b.t.Context())
	defer kill()
	var seen atomic.Int64
	b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
		if writes(r) && seen.Add(1) == n {
			forge.ServeHTTP(httptest.NewRecorder(), r)
			kill()
			return
		}
		forge.ServeHTTP(w, r)
	})
	defer b.Intercept(nil)
	b.runIn(ctx)
	return ctx.Err() != nil
}

func TestKillAfterAnyWriteIsFinishedByTheNextRun(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		b.options.Fork, b.options.Labels, b.options.Reviewers = true, []string{"charts"}, []string{forgetest.Person}
		for n, killed := int64(1), true; killed; n++ {
			b.use(fmt.Sprint(b.org, "/charts", n))
			person := b.seed(chart("web", "a: typo\n"))
			killed = b.killAt(n)
			b.runIn(t.Context())
			pull := b.pulls(forge.Open)
			equal(t, "labels and reviewers", fmt.Sprint(pull.Labels, pull.Reviewers), "[charts] [person]")
			b.idle(Unchanged)
			if n > 1 {
				continue
			}
			person.Push(chart("web", "a: typo\nb: typo\n"))
			b.killAt(1) // pushed, but the body is the old one
			b.run(Updated)
			contains(t, b.pulls(forge.Open).Body, "Mends 2 lines.")
		}
	})
}

func TestKillBetweenPushAndOpen(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		equal(t, "killed", b.killAt(1), true)
		b.pulls()
		b.run(Opened)
		equal(t, "writes, with nothing to push again", len(b.Requests().Writes()), 1)
		b.pulls(forge.Open)
	})
}

func TestOpensExactlyOnce(t *testing.T) {
	for name, test := range map[string]struct {
		first forgetest.Interceptor
		posts int
	}{
		"502 before it is made": {func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusBadGateway)
		}, 2},
		"502 after it is made": {func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			forge.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		}, 1},
		"connection lost after it is made": {func(_ http.ResponseWriter, r *http.Request, forge http.Handler) {
			forge.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}, 1},
		"already exists": {func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			body, _ := io.ReadAll(r.Body)
			for _, w := range []http.ResponseWriter{httptest.NewRecorder(), w} {
				r.Body = io.NopCloser(bytes.NewReader(body))
				forge.ServeHTTP(w, r)
			}
		}, 1},
		"rate limited": {func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, standIns, func(t *testing.T, b *bench) {
				b.seed(chart("web", "a: typo\n"))
				var posts atomic.Int64
				b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
					if forgetest.Opens(r) && posts.Add(1) == 1 {
						test.first(w, r, forge)
					} else {
						forge.ServeHTTP(w, r)
					}
				})
				equal(t, "number", b.run(Opened)[0].Number, 1)
				b.pulls(forge.Open)
				equal(t, "requests to open", int(posts.Load()), test.posts)
			})
		})
	}
}

func TestEveryRequestMayFailOnce(t *testing.T) {
	on(t, standIns, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		b.options.Fork, b.options.Labels = true, []string{"charts"}
		var failed sync.Map
		b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			if _, again := failed.LoadOrStore(r.Method+r.URL.String(), true); again {
				forge.ServeHTTP(w, r)
			} else {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		})
		b.run(Opened)
		equal(t, "labels", fmt.Sprint(b.pulls(forge.Open).Labels), "[charts]")
	})
}

func TestGitWaitsOutARateLimit(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: sound\n"))
		var refused atomic.Bool
		b.Intercept(func(w http.ResponseWriter, r *http.Request, forge http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/info/refs") && !refused.Swap(true) {
				w.WriteHeader(http.StatusTooManyRequests)
			} else {
				forge.ServeHTTP(w, r)
			}
		})
		b.idle(Clean)
		equal(t, "wait", time.Duration(b.slept.Load()), time.Minute)
	})
}

func TestPushDuringTheRunIsNotOverwritten(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		person := b.seed(chart("web", "a: typo\n"))
		b.run(Opened)
		person.Push(chart("web", "a: typo\nb: typo\n"))
		person.Switch(DefaultBranch)
		person.Git("commit", "--allow-empty", "--message=Mine")
		b.fix = withAfter(func(string) error {
			person.Git("push", "origin", "HEAD")
			return nil
		})
		contains(t, b.run(LeftAlone)[0].Reason, "during this run")
		contains(t, person.Git("ls-remote", "origin", DefaultBranch), person.Git("rev-parse", "HEAD"))
	})
}

func TestSkipsAndFailuresDoNotStopTheRest(t *testing.T) {
	on(t, everyForge, func(t *testing.T, b *bench) {
		b.Create(t, b.org+"/a-archived", "main")
		b.Archive(t, b.org+"/a-archived")
		b.Create(t, b.org+"/b-empty", "main")
		b.Seed(t, b.org+"/c-no-charts", "main", files{"README.md": "No charts.\n"})
		for repo, protected := range map[string]string{"/d-protected-branch": DefaultBranch, "/e-protected-base": "main"} {
			b.Seed(t, b.org+repo, "main", chart("web", "a: typo\n"))
			b.Protect(t, b.org+repo, protected)
		}
		b.options.Owners = []string{b.org, "unknown"}
		b.options.Names = []string{b.org + "/f-missing", strings.ToUpper(b.org + "/e-protected-base")}
		entries := b.run(Skipped, Skipped, Skipped, Failed, Opened, Failed, Failed)
		for i, want := range []string{"archived", "empty", "no charts", "protected branch", "", "not found", "not found"} {
			contains(t, entries[i].Reason, want)
		}
	})
}

func TestDefaultBranchIsNeverPushedTo(t *testing.T) {
	on(t, anyForge, func(t *testing.T, b *bench) {
		b.seed(chart("web", "a: typo\n"))
		b.options.Branch = "main"
		contains(t, b.idle(Failed)[0].Reason, "is the default branch")
	})
}
