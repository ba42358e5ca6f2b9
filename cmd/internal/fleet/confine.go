package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// confine breaks the symlinks that lead out of the clone. Helm follows links,
// so a chart could otherwise print any file of this machine into a pull
// request. A broken link, unlike a removed one, gets its chart reported.
func (c *clone) confine(ctx context.Context, links []string) error {
	var broken []string
	for _, link := range links {
		if _, err := c.root.Stat(link); err == nil {
			continue
		}
		if err := errors.Join(c.root.Remove(link), c.root.Symlink("leads-outside-the-repository", link)); err != nil {
			return err
		}
		broken = append(broken, link)
	}
	if len(broken) == 0 {
		return nil
	}
	_, err := c.gitWith(ctx, strings.Join(broken, "\x00"), "update-index", "--skip-worktree", "-z", "--stdin")
	return err
}

// maxDetours bounds the further names under which symlinks make a chart a dependency.
const maxDetours = 1000

// checkDependencies refuses a file:// dependency on a chart of this machine,
// whose values a template could print into a pull request. One that leads
// nowhere is only absent, as where it names a neighbour of its author's checkout.
func (c *clone) checkDependencies(charts []string) error {
	queue, seen := slices.Clone(charts), map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if seen[dir] {
			continue
		}
		if seen[dir] = true; len(seen) > len(charts)+maxDetours {
			return errors.New("the file:// dependencies go round in a loop of symlinks")
		}
		for _, file := range []string{filepath.Join(dir, "Chart.yaml"), filepath.Join(dir, "requirements.yaml")} {
			for _, target := range localDependencies(file) {
				if _, err := os.Stat(filepath.Join(target, "Chart.yaml")); err != nil {
					continue
				}
				if inside, err := filepath.Rel(c.dir, target); err != nil || !filepath.IsLocal(inside) {
					return fmt.Errorf("%s: a file:// dependency leads to a chart outside the repository", file)
				}
				queue = append(queue, target)
			}
		}
	}
	return nil
}

// localDependencies returns the folders that a file names, read as Helm reads
// it. The run on its chart reports a file that is broken.
func localDependencies(file string) (dirs []string) {
	var declared struct{ Dependencies []struct{ Repository string } }
	text, _ := os.ReadFile(file)
	_ = yaml.Unmarshal(text, &declared)
	for _, dependency := range declared.Dependencies {
		if local, ok := strings.CutPrefix(dependency.Repository, "file://"); ok {
			dirs = append(dirs, filepath.Join(filepath.Dir(file), local))
		}
	}
	return dirs
}
