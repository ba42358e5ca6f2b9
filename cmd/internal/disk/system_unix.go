//go:build unix

package disk

import (
	"io/fs"
	"os"
	"syscall"
)

// lock waits for any other run that is writing the chart, so that its journal is
// not taken for that of a dead one. A file system without locks goes without.
func lock(root *os.Root) (unlock func()) {
	dir, err := root.Open(".")
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX)
	return func() { _ = dir.Close() }
}

// keepOwner matters where root, as in a container, fixes a user's files. Nobody
// else may give a file away.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
