package release

import (
	"context"
	"fmt"
	"io"

	"chartmod/cmd/internal/shell"
)

// After runs the user's command once in workDir ("" for the current folder), for
// the folders of the changed charts as seen from there. Without charts nothing is run.
func After(ctx context.Context, command, workDir string, charts []string, output io.Writer) error {
	if len(charts) == 0 {
		return nil
	}
	if err := (shell.Command{Line: command, Dir: workDir, Charts: charts, Output: output}).Run(ctx); err != nil {
		return fmt.Errorf("--after: %w", err)
	}
	return nil
}
