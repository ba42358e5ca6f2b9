// Chartmod rewrites Helm charts in place, and proves each rewrite by rendering it.
package main

import (
	"os"

	"chartmod/cmd/internal/cli"
)

func main() { os.Exit(cli.Main()) }
