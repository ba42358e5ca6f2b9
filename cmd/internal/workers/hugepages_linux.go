package workers

import (
	"runtime"
	"syscall"
)

// adviseHugePages asks for huge pages in the part of the address space that the heap will grow into. A worker runs
// through all of its heap between two collections, and small pages make that slower.
func adviseHugePages(size int) {
	// The bytes are never touched, so they take no memory. The advice stays once the collector has freed them.
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // Not every kernel takes it.
	runtime.GC()
}
