package disk

import (
	"io/fs"
	"os"
)

// Windows cannot lock a folder, and a new file takes its folder's permissions.

func lock(*os.Root) (unlock func()) { return func() {} }

func keepOwner(*os.File, fs.FileInfo) {}
