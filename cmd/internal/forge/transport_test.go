package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// An answer is one scripted reply. Its headers alternate names and values.
type answer struct {
	status  int
	body    string
	headers []string
}

// script stands in for the network. It gives its answers in turn, then 200s,
// and notes when each request came, in whole seconds.
type script struct {
	answers []answer
	start   time.Time
	times   []int
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	s.times = append(s.times, int(time.Since(s.start).Seconds()))
	next := answer{status: http.StatusOK}
	if len(s.answers) > 0 {
		next, s.answers = s.answers[0], s.answers[1:]
	}
	if next.status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	body := io.NopCloser(strings.NewReader("{" + next.body + "}"))
	response := &http.Response{StatusCode: next.status, Header: http.Header{}, Body: body}
	for pair := range slices.Chunk(next.headers, 2) {
		response.Header.Set(pair[0], pair[1])
	}
	return response, nil
}

func scripted(t *testing.T, kind Kind, answers ...answer) (*Client, *script) {
	client, err := New(Config{Kind: kind, URL: "http://127.0.0.1:1", Token: "token"})
	if err != nil {
		t.Fatal(err)
	}
	network := &script{answers: answers, start: time.Now()}
	client.transport.next = network
	return client, network
}

var someRepository = Repository{ID: 1, Name: "acme/charts"}

// Each case asks twice, through every SDK, so that an SDK's own retries or limits would show.
func TestWaitsAsTheForgeAsks(t *testing.T) {
	// The server's clock is decades from the local one.
	const date, inTenMinutes = "Tue, 01 Jan 2030 00:00:00 GMT", "1893456600"
	secondary := answer{403, `"message": "You have exceeded a secondary rate limit."`, nil}
	brief := answer{403, "", []string{"Retry-After", "5"}}
	for name, test := range map[string]struct {
		answers []answer
		times   []int
		fails   string
	}{
		"Retry-After in seconds": {[]answer{{429, "", []string{"Retry-After", "30"}}}, []int{0, 30, 30}, ""},
		"Retry-After as a date": {
			[]answer{{503, "", []string{"Date", date, "Retry-After", "Tue, 01 Jan 2030 00:00:20 GMT"}}},
			[]int{0, 20, 20}, "",
		},
		"Retry-After on a 403": {[]answer{{403, "", []string{"Retry-After", "7"}}}, []int{0, 7, 7}, ""},
		"GitHub's primary limit": {
			[]answer{{403, "", []string{"Date", date, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", inTenMinutes}}},
			[]int{0, 601, 601}, "",
		},
		"GitLab's limit": {
			[]answer{{429, "", []string{"Date", date, "RateLimit-Remaining", "0", "RateLimit-Reset", inTenMinutes}}},
			[]int{0, 601, 601}, "",
		},
		"the last allowed request": {
			[]answer{{200, "", []string{"Date", date, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", inTenMinutes}}},
			[]int{0, 601}, "",
		},
		"a limit without a hint": {[]answer{secondary, secondary}, []int{0, 60, 180, 180}, ""},
		"content made too fast": {
			[]answer{{422, `"errors": [{"message": "was submitted too quickly"}]`, nil}},
			[]int{0, 60, 60}, "",
		},
		"a bad request": {[]answer{{422, `"message": "Validation Failed"`, nil}}, []int{0, 0}, "422"},
		"a limit that never ends": {
			slices.Repeat([]answer{secondary}, 7),
			[]int{0, 60, 180, 420, 900, 1860, 3780, 3780}, "outlasts 6 waits",
		},
		"a hint that is too short": {slices.Repeat([]answer{brief}, 3), []int{0, 5, 125, 365, 365}, ""},
		"a limit of a day":         {[]answer{{429, "", []string{"Retry-After", "86400"}}}, []int{0}, "run again then"},
		"no permission":            {[]answer{{403, `"message": "Forbidden"`, nil}}, []int{0, 0}, "403"},
		"5xx and a lost reply":     {[]answer{{status: 502}, {}}, []int{0, 1, 3, 3}, ""},
		"5xx for good": {
			slices.Repeat([]answer{{status: 500}}, 5),
			[]int{0, 1, 3, 7, 15, 15}, "500 Internal Server Error",
		},
	} {
		for kind := range kinds {
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					client, network := scripted(t, kind, test.answers...)
					_, err := client.User(t.Context())
					if (err != nil) != (test.fails != "") || !strings.Contains(fmt.Sprint(err), test.fails) {
						t.Errorf("got the error %v, want %q", err, test.fails)
					}
					_, _ = client.User(t.Context())
					if !slices.Equal(network.times, test.times) {
						t.Errorf("requests came at %v seconds, want %v", network.times, test.times)
					}
				})
			})
		}
	}
}

func TestFailedPostIsNotRepeated(t *testing.T) {
	for kind := range kinds {
		for _, status := range []int{0, 502} {
			client, network := scripted(t, kind, answer{status: status})
			_, err := client.Open(t.Context(), someRepository, Pull{Head: someRepository})
			if !errors.Is(err, ErrUncertain) || len(network.times) != 1 {
				t.Errorf("%s, status %d: %d requests, and the error %v", kind, status, len(network.times), err)
			}
		}
	}
}

func TestWritesAndPushesAreSpaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, network := scripted(t, GitHub)
		edit := func() error { return client.Edit(t.Context(), someRepository, Pull{}) }
		read := func() error { _, err := client.User(t.Context()); return err }
		if err := errors.Join(edit(), read(), edit(), client.Pace(t.Context()), edit()); err != nil {
			t.Fatal(err)
		}
		if want := []int{0, 0, 1, 3}; !slices.Equal(network.times, want) {
			t.Errorf("requests came at %v seconds, want %v", network.times, want)
		}
	})
}

func TestInterruptEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, network := scripted(t, GitLab, answer{429, "", []string{"Retry-After", "3000"}})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := client.User(ctx); !errors.Is(err, context.DeadlineExceeded) || time.Since(network.start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(network.start))
		}
	})
}

func TestRedirectedWriteIsAnError(t *testing.T) {
	client, network := scripted(t, GitHub, answer{301, "", []string{"Location", "/api/v3/repositories/1/pulls"}})
	_, err := client.Open(t.Context(), someRepository, Pull{Head: someRepository})
	if err == nil || len(network.times) != 1 {
		t.Errorf("%d requests, and the error %v", len(network.times), err)
	}
}

func TestOnlyAnAnswerIsARefusal(t *testing.T) {
	for kind := range kinds {
		for status, want := range map[int]bool{0: false, 429: false, 502: false, 403: true, 404: true, 422: true} {
			synctest.Test(t, func(t *testing.T) {
				client, _ := scripted(t, kind, slices.Repeat([]answer{{status: status}}, 10)...)
				if err := client.Assign(t.Context(), someRepository, 1, []string{"charts"}, nil); Refused(err) != want {
					t.Errorf("%s, status %d: Refused(%v) is not %v", kind, status, err, want)
				}
			})
		}
	}
}
