package forge

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxRetries     = 4 // after a 5xx or a lost connection: 1, 2, 4 and 8 seconds
	maxRateRetries = 6 // 1, 2, ... 32 minutes, which outlasts an hourly limit
	maxWait        = 65 * time.Minute
	requestTimeout = 2 * time.Minute
	maxReply       = 64 << 20
)

// A transport sends one request at a time, as GitHub asks, so that a rate
// limit met for one repository holds back the requests for all.
type transport struct {
	Config
	api  url.URL
	next http.RoundTripper

	mutex     sync.Mutex
	resume    time.Time // no request before this
	cause     string    // why
	nextWrite time.Time
}

func newTransport(config Config, api url.URL) *transport {
	if config.Sleep == nil {
		config.Sleep = sleep
	}
	if config.Waiting == nil {
		config.Waiting = func(string, time.Duration) {}
	}
	return &transport{Config: config, api: api, next: http.DefaultTransport}
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	if request.URL.Scheme != t.api.Scheme || !strings.EqualFold(request.URL.Host, t.api.Host) {
		return nil, fmt.Errorf("refused to leave the forge at %s://%s", t.api.Scheme, t.api.Host)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.persist(request, body)
}

// persist sends a request until the forge answers it, or it is unsafe or in vain to go on.
func (t *transport) persist(request *http.Request, body []byte) (*http.Response, error) {
	ctx, write := request.Context(), request.Method != http.MethodGet
	for failures, refusals := 0, 0; ; {
		if err := t.wait(ctx, write); err != nil {
			return nil, err
		}
		response, reply, err := t.send(request, body)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil && t.heedLimit(response, reply, refusals) {
			if refusals++; refusals > maxRateRetries {
				return nil, fmt.Errorf("the forge's rate limit outlasts %d waits: run again later", maxRateRetries)
			}
			continue // The forge did nothing, so even a POST is safe to repeat.
		}
		if err == nil && response.StatusCode < http.StatusInternalServerError {
			return response, nil
		} else if err == nil {
			err = fmt.Errorf("the forge replied %d %s", response.StatusCode, http.StatusText(response.StatusCode))
		}
		if request.Method == http.MethodPost {
			return nil, fmt.Errorf("%w: %w", ErrUncertain, err)
		}
		if failures == maxRetries {
			return nil, err
		}
		t.hold("a retry", time.Second<<failures)
		failures++
	}
}

// heedLimit holds later requests back as a reply asks, and reports whether a rate limit has refused this one.
func (t *transport) heedLimit(response *http.Response, reply []byte, earlierRefusals int) bool {
	hint, hinted := pause(response.Header)
	if hinted {
		t.hold("the rate limit", hint)
	}
	refused := rateLimited(response, reply, hinted)
	// A hint that has proved too short is not believed again, as GitHub bans those who keep asking.
	if unguided := !hinted || earlierRefusals > 0; refused && unguided && earlierRefusals < maxRateRetries {
		t.hold("the rate limit", time.Minute<<earlierRefusals)
	}
	return refused
}

// send makes one attempt. It reads the whole reply, so that one that breaks
// off can be retried.
func (t *transport) send(request *http.Request, body []byte) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	if request.Method != http.MethodGet {
		defer func() { t.nextWrite = time.Now().Add(t.WriteInterval) }()
	}
	attempt := request.Clone(ctx)
	attempt.Body, attempt.GetBody, attempt.ContentLength = nil, nil, int64(len(body))
	if len(body) > 0 {
		attempt.Body = io.NopCloser(bytes.NewReader(body))
	}
	attempt.Header.Set("User-Agent", "chartmod")
	if t.Token != "" {
		attempt.Header.Set("Authorization", "Bearer "+t.Token)
	}
	response, err := t.next.RoundTrip(attempt)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	if err != nil {
		return nil, nil, fmt.Errorf("reading the reply: %w", err)
	}
	response.Body, response.Request = io.NopCloser(bytes.NewReader(reply)), request
	return response, reply, nil
}

func (t *transport) hold(cause string, wait time.Duration) {
	if resume := time.Now().Add(wait); resume.After(t.resume) {
		t.resume, t.cause = resume, cause
	}
}

func (t *transport) wait(ctx context.Context, write bool) error {
	if wait := time.Until(t.resume); wait > maxWait {
		return fmt.Errorf("the forge's rate limit lasts until %s: run again then", t.resume.UTC().Format(time.RFC3339))
	} else if wait > 0 {
		t.Waiting(t.cause, wait)
		if err := t.Sleep(ctx, wait); err != nil {
			return err
		}
		t.resume = time.Time{}
	}
	if wait := time.Until(t.nextWrite); write && wait > 0 {
		return t.Sleep(ctx, wait)
	}
	return nil
}

func (t *transport) pace(ctx context.Context) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	err := t.wait(ctx, true)
	t.nextWrite = time.Now().Add(t.WriteInterval)
	return err
}

// pause returns how long a reply asks its client to stay away. Times count
// from the server's own clock, which the local one may be far from.
func pause(header http.Header) (time.Duration, bool) {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	var waits []time.Duration
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		waits = append(waits, time.Duration(seconds)*time.Second)
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		waits = append(waits, at.Sub(now))
	}
	// GitHub's headers start with X-, and GitLab's do not.
	if cmp.Or(header.Get("X-RateLimit-Remaining"), header.Get("RateLimit-Remaining")) == "0" {
		resetText := cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("RateLimit-Reset"))
		if reset, err := strconv.ParseInt(resetText, 10, 64); err == nil {
			waits = append(waits, time.Unix(reset+1, 0).Sub(now))
		}
	}
	longest := time.Second
	for _, wait := range waits {
		longest = max(longest, wait)
	}
	return longest, len(waits) > 0
}

// rateLimited tells a rate limit from a lack of permission or a bad request:
// GitHub answers with 403 too, and with 422 where forks or pull requests come too fast.
// Its docs name no header for these secondary limits, so only the reply's words show them.
func rateLimited(response *http.Response, reply []byte, hinted bool) bool {
	says := func(words string) bool { return bytes.Contains(bytes.ToLower(reply), []byte(words)) }
	switch response.StatusCode {
	case http.StatusForbidden:
		return hinted || says("rate limit") || says("submitted too quickly")
	case http.StatusUnprocessableEntity:
		return says("submitted too quickly")
	}
	return response.StatusCode == http.StatusTooManyRequests
}
