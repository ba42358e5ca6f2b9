package testtool

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Root returns the folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Chartmod returns the path of a chartmod binary built from the checkout.
// Linking Helm is slow, so all packages share bin/test/chartmod, which
// `go build` leaves alone while it is up to date.
func Chartmod(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// A test may change its folder, so the one that `go test` gave it is kept.
var packageDir, _ = os.Getwd()

var root = sync.OnceValues(func() (string, error) {
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("no go.mod in or above %q", packageDir)
})

// Tests may also change HOME, which would cost go its caches.
var startEnviron = os.Environ()

var binary = sync.OnceValues(func() (string, error) {
	dir, err := root()
	if err != nil {
		return "", err
	}
	if err := listSources(dir); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "bin", "test", "chartmod")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	build := exec.Command("go", "build", "-o", path, "./cmd/chartmod")
	build.Dir, build.Env = dir, startEnviron
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building chartmod: %w\n%s", err, output)
	}
	return path, nil
})

// listSources lists every source folder. `go test` caches a result for as long
// as what the test process read is unchanged, and knows nothing of what its
// children read: without this, a pass would outlive a change to the binary.
func listSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || path == root {
			return err
		}
		if name := entry.Name(); strings.HasPrefix(name, ".") || name == "bin" || name == "dist" || name == "testdata" {
			return filepath.SkipDir
		}
		return nil
	})
}
