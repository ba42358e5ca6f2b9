package golden

import (
	"errors"
	"flag"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"chartmod/internal/testtool"
)

var update = flag.Bool("update", false, "rewrite the expected files of each case")

// A script is the state of one case.
type script struct {
	archive, work, binary string

	ts       *testscript.TestScript
	original map[string]string // chart/ at the first chartmod command
	status   int               // of the last chartmod command
	lastFix  *invocation

	forms          []appliedForm
	helmFlags      []string
	defaultsDiffer bool
}

type invocation struct {
	dir    string
	args   []string
	status int
}

type scriptKey struct{}

func TestCases(t *testing.T) {
	binary := testtool.Chartmod(t)
	cases, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"chartmod":        runChartmod,
		"status":          command((*script).checkStatus),
		"helm-flags":      command(func(s *script, args []string) { s.helmFlags = args }),
		"defaults-differ": command(func(s *script, _ []string) { s.defaultsDiffer = true }),
	}
	for name, form := range forms {
		commands[name] = command(func(s *script, paths []string) { s.reform(form, paths) })
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: commands, UpdateScripts: *update, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			s := &script{archive: filepath.Join(cases, filepath.Base(t.Name())+".txtar"), work: env.WorkDir, binary: binary}
			env.Values[scriptKey{}] = s
			env.Setenv("HOME", t.TempDir())
			env.Defer(func() {
				if !t.Failed() && !t.Skipped() {
					s.verify(t)
				}
			})
			return nil
		},
	})
}

func scriptOf(ts *testscript.TestScript) *script {
	s := ts.Value(scriptKey{}).(*script)
	s.ts = ts
	return s
}

func command(run func(*script, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command takes no !")
		}
		run(scriptOf(ts), args)
	}
}

func runChartmod(ts *testscript.TestScript, mustFail bool, args []string) {
	s := scriptOf(ts)
	if s.original == nil {
		var err error
		s.original, err = testtool.Read(s.chart())
		ts.Check(err)
	}
	ts.Check(s.run(args))
	writes := slices.Contains(args, "fix") || slices.Contains(args, "rename") || slices.Contains(args, "rewrite")
	if writes && !slices.Contains(args, "--dry-run") {
		s.lastFix = &invocation{ts.MkAbs("."), args, s.status}
	}
	if mustFail == (s.status == 0) {
		ts.Fatalf("chartmod exited with %d", s.status)
	}
}

// run's error is not an exit status.
func (s *script) run(args []string) error {
	err := s.ts.Exec(s.binary, args...)
	s.status = 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		s.status = exit.ExitCode()
		return nil
	}
	return err
}

func (s *script) checkStatus(args []string) {
	if !slices.Equal(args, []string{strconv.Itoa(s.status)}) {
		s.ts.Fatalf("chartmod exited with %d", s.status)
	}
}

func (s *script) chart() string { return filepath.Join(s.work, "chart") }

func (s *script) verify(t testing.TB) {
	if s.original == nil {
		t.Fatal("the script never runs chartmod")
	}
	result := read(t, s.chart())
	if *update {
		s.writeWant(t, result)
	}
	compareFiles(t, "want", s.want(t), result)

	if fix := s.lastFix; fix != nil {
		if err := errors.Join(s.ts.Chdir(fix.dir), s.run(fix.args)); err != nil || s.status > fix.status {
			t.Fatalf("the second fix exited with %d: %v\n%s", s.status, err, s.ts.ReadFile("stderr"))
		}
		compareFiles(t, "first fix", result, read(t, s.chart()))
	}

	if !testing.Short() && !t.Failed() {
		if err := s.checkRenders(t, result); err != nil {
			t.Error(err)
		}
	}
}

func read(t testing.TB, dir string) map[string]string {
	t.Helper()
	files, err := testtool.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}
