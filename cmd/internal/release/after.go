package release

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// After runs the user's command once, through the shell, in workDir ("" for the
// current folder). CHARTMOD_CHARTS holds charts, the folders of the changed
// charts as seen from there, one a line: they never become part of the command's
// text. Without charts nothing is run. Both of the command's streams go to output.
func After(ctx context.Context, command, workDir string, charts []string, output io.Writer) error {
	if len(charts) == 0 {
		return nil
	}
	for _, dir := range charts {
		if strings.ContainsAny(dir, "\r\n") {
			return fmt.Errorf("--after: the folder %q has a line break in its name, and would read as two", dir)
		}
	}
	process := shell(ctx, command)
	process.Dir, process.Stdout, process.Stderr = workDir, output, output
	process.Env = append(process.Environ(), "CHARTMOD_CHARTS="+strings.Join(charts, "\n"))
	if err := process.Run(); err != nil {
		return fmt.Errorf("--after: %w", err)
	}
	return nil
}
