//go:build !linux

package workers

func adviseHugePages(int) {}
