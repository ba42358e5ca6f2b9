package workers

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
)

// A fake does what its chart's folder says.
type fake struct {
	Values  map[string]any
	Address string
}

func TestMain(m *testing.M) {
	gob.Register(fake{})
	Serve()
	if address := os.Getenv("HANG_AT"); address != "" {
		_ = New().Run(context.Background(), nil, []Job{{Dir: "hang", Task: fake{Address: address}}}, nil)
	}
	os.Exit(m.Run())
}

func recurse(n int) int {
	if n < 0 {
		return 0
	}
	return recurse(n+1) + n
}

func spin(d time.Duration) {
	for start := cpuTime(); cpuTime()-start < d; {
	}
}

var held [][]byte

func (f fake) Do(dir string, tree []rewrite.Chart) (change.Result, error) {
	rewrite.Beat("templates/first.yaml")
	rewrite.Beat("templates/" + dir + ".yaml")
	result := change.Result{Dir: dir, Name: strconv.Itoa(os.Getpid())}
	switch dir {
	case "loop":
		spin(time.Hour)
	case "many-renders":
		for {
			rewrite.Beat("templates/a.yaml")
		}
	case "sleep":
		time.Sleep(2 * testLimits.Render)
	case "recurse":
		result.Version = strconv.Itoa(recurse(0))
	case "hoard", "large":
		for dir == "hoard" || len(held) < 16 {
			held = append(held, make([]byte, 8*megabyte))
			rewrite.Beat("templates/" + dir + ".yaml") // On a busy machine, new pages cost as much as a slow render.
			time.Sleep(watchInterval / 2)
		}
		time.Sleep(10 * watchInterval)
		held = nil
	case "panic":
		panic("oops")
	case "error":
		return result, errors.New("permission denied")
	case "hang":
		if conn, err := net.Dial("tcp", f.Address); err == nil {
			_, _ = fmt.Fprintln(conn, "here")
			_, _ = conn.Read(make([]byte, 1))
		}
	case "echo":
		fmt.Println("a stray print")
		log.Print("a log")
		slog.Warn("a warning")
		Restore(f.Values)
		result.Version = fmt.Sprintf("%#v %v", f.Values, tree)
		result.Findings = []change.Finding{{Source: "\xff", Evidence: []change.Evidence{{Values: f.Values, Want: []any{}}}}}
	}
	return result, nil
}

var testLimits = limits{
	Render: 200 * time.Millisecond, Chart: 800 * time.Millisecond,
	Memory: 256 * megabyte, Stack: 4 * megabyte, Heap: 128 * megabyte,
}

func open(t *testing.T, size int) *Pool {
	t.Helper()
	pool := newPool(size, testLimits)
	t.Cleanup(pool.Close)
	return pool
}

// runAll returns the results in the order in which they came; an error is in Version.
func runAll(t *testing.T, pool *Pool, tree []rewrite.Chart, jobs ...Job) []change.Result {
	t.Helper()
	var mu sync.Mutex
	var results []change.Result
	err := pool.Run(t.Context(), tree, jobs, func(_ int, result change.Result, err error) {
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			result.Version = err.Error()
		}
		results = append(results, result)
	})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestTransportChangesNothing(t *testing.T) {
	values := map[string]any{
		"null": nil, "int": int64(1 << 60), "float": 1.0, "empty list": []any{},
		"empty map": map[string]any{}, "false": false,
		"nested": []any{nil, []any{}, map[string]any{"": "", "bytes": "\xff\x00"}},
	}
	pool := open(t, 1)
	job := Job{Dir: "echo", Task: fake{Values: values}}
	for _, tree := range [][]rewrite.Chart{{{Dir: "a", Next: "2"}}, nil} {
		for _, got := range runAll(t, pool, tree, job, job) {
			if want := fmt.Sprintf("%#v %v", values, tree); got.Version != want {
				t.Errorf("the worker got\n%s\nwant\n%s", got.Version, want)
			}
			want := []change.Finding{{Source: "\xff", Evidence: []change.Evidence{{Values: values, Want: []any{}}}}}
			if !reflect.DeepEqual(got.Findings, want) {
				t.Errorf("the parent got %#v", got.Findings)
			}
		}
	}
}

func TestOneWorkerTakesTheLargestFirst(t *testing.T) {
	results := runAll(t, open(t, 1), nil, Job{"small", 1, fake{}}, Job{"error", 2, fake{}}, Job{"big", 3, fake{}})
	if results[0].Dir != "big" || results[1].Version != "permission denied" ||
		results[2].Dir != "small" || results[0].Name != results[2].Name {
		t.Errorf("got %+v", results)
	}
}

func TestLimits(t *testing.T) {
	want := map[string]string{
		"loop":         "templates/loop.yaml: one render takes more than the limit of 0.2 s of CPU time",
		"many-renders": "Chart.yaml: the chart takes more than the limit of 0.8 s of CPU time",
		"recurse":      "templates/recurse.yaml: calls nest deeper than the limit of 4 MB of stack",
		"hoard":        "templates/hoard.yaml: the chart needs more than the limit of 256 MB of memory",
		"panic":        "templates/panic.yaml: chartmod crashed on this chart: panic: oops",
		"sleep":        "", // waiting, as on a busy machine, is not work
		"large":        "", // beyond its share of the memory, but not beyond the limit
		"sound":        "",
	}
	var jobs []Job
	for dir := range want {
		jobs = append(jobs, Job{Dir: dir, Task: fake{}})
	}
	results := runAll(t, open(t, maxWorkers), nil, jobs...)
	for dir, message := range want {
		var got []string
		i := slices.IndexFunc(results, func(r change.Result) bool { return r.Dir == dir })
		for _, finding := range results[i].Findings {
			if finding.Pattern == change.BadChart {
				got = append(got, finding.File+": "+finding.Message)
			}
		}
		if strings.Join(got, "\n") != message {
			t.Errorf("%s: got %q, want %q", dir, got, message)
		}
	}
}

func TestDeadWorkerIsReplaced(t *testing.T) {
	results := runAll(t, open(t, 1), []rewrite.Chart{{Dir: "a"}},
		Job{Dir: "panic", Task: fake{}}, Job{Dir: "echo", Task: fake{}})
	if want := "map[string]interface {}(nil) [{a    false}]"; results[1].Version != want {
		t.Errorf("got %q, want %q", results[1].Version, want)
	}
}

// awaitDeath starts a worker that hangs on a connection, calls end once it does,
// and returns when the connection closes with the worker.
func awaitDeath(t *testing.T, start func(address string), end func()) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	start(listener.Addr().String())
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := bufio.NewReader(conn).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	end()
	if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the worker lives on")
	}
}

func TestWorkerDiesWithAKilledParent(t *testing.T) {
	parent := exec.CommandContext(t.Context(), os.Args[0])
	awaitDeath(t, func(address string) {
		parent.Env = append(os.Environ(), "HANG_AT="+address)
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
	}, func() {
		_ = parent.Process.Kill()
		_ = parent.Wait()
	})
}

func TestCancelEndsTheWorker(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	pool, ended := open(t, 1), make(chan error)
	awaitDeath(t, func(address string) {
		job := Job{Dir: "hang", Task: fake{Address: address}}
		go func() { ended <- pool.Run(ctx, nil, []Job{job, job}, nil) }()
	}, cancel)
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
