package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chartmod/cmd/internal/forge"
)

var (
	errEmpty = errors.New("empty")
	errMoved = errors.New("someone pushed to the branch during this run")
)

// verbatim overrides the repository's .gitattributes, which could name a
// filter for git to run, or make a file's bytes differ from its blob's.
const verbatim = "* -filter -text -ident -working-tree-encoding\n"

// A clone is a shallow copy of a default branch, in a temporary folder.
type clone struct {
	client *forge.Client
	origin forge.Repository
	dir    string
	root   *os.Root
	base   string   // the commit that was cloned
	files  []string // its regular files
	links  []string // its symlinks
	dirty  bool     // its files may differ from the base
}

// isEmpty reports whether git finds no branch at url.
func isEmpty(ctx context.Context, client *forge.Client, url, dir string) bool {
	heads, err := gitCall{dir: dir, args: []string{"ls-remote", "--heads", url}}.remote(ctx, client, url)
	return err == nil && heads == ""
}

// awaitFirstPush returns repo once the forge has noticed its first push.
// Until then a forge knows no default branch, and takes no pull request.
func awaitFirstPush(
	ctx context.Context, client *forge.Client, repo forge.Repository, temp string,
) (_ forge.Repository, err error) {
	for wait := time.Second; repo.Empty && wait < 30*time.Second; wait *= 2 {
		if isEmpty(ctx, client, client.GitURL(repo), temp) {
			return repo, errEmpty
		}
		if err := client.Sleep(ctx, wait); err != nil {
			return repo, err
		}
		if repo, err = client.Repository(ctx, repo.Name); err != nil {
			return repo, err
		}
	}
	return repo, nil
}

// newClone clones repo below temp. It checks nothing out yet.
func newClone(ctx context.Context, client *forge.Client, repo forge.Repository, temp string) (*clone, error) {
	if err := checkName(repo.Name); err != nil {
		return nil, err
	}
	url := client.GitURL(repo)
	repo, err := awaitFirstPush(ctx, client, repo, temp)
	if err != nil {
		return nil, err
	}
	c := &clone{client: client, origin: repo, dir: filepath.Join(temp, "clone")}
	args := []string{
		"clone", "--quiet", "--depth=1", "--no-tags", "--no-checkout", "--template=",
		"--branch=" + repo.DefaultBranch, "--", url, c.dir,
	}
	if _, err := (gitCall{dir: temp, args: args}).remote(ctx, client, url); err != nil {
		if mayBeExplained(err) && isEmpty(ctx, client, url, temp) { // GitHub does not say that a repository is empty.
			return nil, errEmpty
		}
		return nil, err
	}
	info := filepath.Join(c.dir, ".git", "info")
	if err := os.MkdirAll(info, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(info, "attributes"), []byte(verbatim), 0o600); err != nil {
		return nil, err
	}
	if c.base, err = c.git(ctx, "rev-parse", "HEAD"); err != nil {
		return nil, err
	}
	if c.files, c.links, err = c.list(ctx, c.base); err != nil {
		return nil, err
	}
	if c.root, err = os.OpenRoot(c.dir); err != nil {
		return nil, err
	}
	return c, nil
}

// git runs a command that needs no network, and so gets no token.
func (c *clone) git(ctx context.Context, args ...string) (string, error) {
	return c.gitWith(ctx, "", args...)
}

func (c *clone) gitWith(ctx context.Context, stdin string, args ...string) (string, error) {
	out, err := gitCall{dir: c.dir, args: args, stdin: stdin}.run(ctx)
	return strings.TrimSuffix(out, "\n"), err
}

func (c *clone) remote(ctx context.Context, repo forge.Repository, command []string, refs ...string) (string, error) {
	if err := checkName(repo.Name); err != nil {
		return "", err
	}
	url := c.client.GitURL(repo)
	return gitCall{dir: c.dir, args: append(append(command, "--", url), refs...)}.remote(ctx, c.client, url)
}

// list returns the regular files and the symlinks of a tree.
func (c *clone) list(ctx context.Context, tree string) (files, links []string, err error) {
	entries, err := c.git(ctx, "ls-tree", "-r", "-z", tree)
	for entry := range strings.SplitSeq(entries, "\x00") {
		switch _, name, _ := strings.Cut(entry, "\t"); {
		case strings.HasPrefix(entry, "100"):
			files = append(files, name)
		case strings.HasPrefix(entry, "120000"):
			links = append(links, name)
		}
	}
	return files, links, err
}

// checkout makes the files and the index those of a tree, or of the base.
func (c *clone) checkout(ctx context.Context, tree string) (err error) {
	if _, err := c.git(ctx, "read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	if c.dirty {
		if _, err := c.git(ctx, "clean", "-qffdx"); err != nil {
			return err
		}
	}
	links := c.links
	if c.dirty = tree != c.base; c.dirty {
		if _, links, err = c.list(ctx, tree); err != nil {
			return err
		}
	}
	return c.confine(ctx, links)
}

// charts returns the folders that hold a Chart.yaml.
func (c *clone) charts() (dirs []string) {
	for _, name := range slices.Concat(c.files, c.links) {
		if filepath.Base(name) == "Chart.yaml" {
			dirs = append(dirs, filepath.Join(c.dir, filepath.Dir(name)))
		}
	}
	return dirs
}

// tips returns the commit of each ref of repo that matches a pattern.
func (c *clone) tips(ctx context.Context, repo forge.Repository, patterns ...string) (map[string]string, error) {
	out, err := c.remote(ctx, repo, []string{"ls-remote"}, patterns...)
	tips := map[string]string{}
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		tips[ref] = commit
	}
	return tips, err
}

// await waits for a new fork to be filled, which GitHub does in the background.
func (c *clone) await(ctx context.Context, fork forge.Repository) error {
	for wait := time.Second; ; wait *= 2 {
		tips, err := c.tips(ctx, fork, "refs/heads/*")
		if len(tips) > 0 {
			return nil
		}
		if wait > 3*time.Minute {
			return errors.Join(fmt.Errorf("the fork %s is not ready", fork.Name), err)
		}
		if err := c.client.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// A tip is the last commit of a branch on the forge.
type tip struct {
	commit string // "" where there is no such branch
	result string // what its seal says; "" where it is not as chartmod pushed it
}

func (c *clone) fetchTip(ctx context.Context, repo forge.Repository, branch string) (tip, error) {
	ref := "refs/heads/" + branch
	_, err := c.remote(ctx, repo, []string{"fetch", "--quiet", "--depth=1", "--no-tags"}, ref)
	if mayBeExplained(err) {
		if tips, lookErr := c.tips(ctx, repo, ref); lookErr == nil && tips[ref] == "" {
			return tip{}, nil
		}
	}
	if err != nil {
		return tip{}, err
	}
	// The object's name, type and size come first, on a line of their own.
	out, err := c.gitWith(ctx, "FETCH_HEAD", "cat-file", "--batch")
	header, object, _ := strings.Cut(out, "\n")
	commit, _, _ := strings.Cut(header, " ")
	return tip{commit, sealedResult(object)}, err
}

// push moves branch to commit, or deletes it where that is "", unless it has moved from expected.
func (c *clone) push(ctx context.Context, repo forge.Repository, branch, expected, commit string) error {
	ref := "refs/heads/" + branch
	push := func() error {
		if err := c.client.Pace(ctx); err != nil {
			return err
		}
		command := []string{"push", "--quiet", "--no-follow-tags", "--force-with-lease=" + ref + ":" + expected}
		_, err := c.remote(ctx, repo, command, commit+":"+ref)
		return err
	}
	err := push()
	if !mayBeExplained(err) {
		return err
	}
	switch tips, lookErr := c.tips(ctx, repo, ref); {
	case lookErr != nil:
		return err
	case tips[ref] == commit: // Only the reply was lost.
		return nil
	case tips[ref] != expected:
		return errMoved
	}
	// A fork that has fallen behind refuses a commit whose history neither it nor a shallow clone has.
	if toFork := repo.ID != c.origin.ID && commit != ""; toFork && c.deepen(ctx) {
		return push()
	}
	return err
}

// deepen fetches the history of the base. It fails where the clone has that already.
func (c *clone) deepen(ctx context.Context) bool {
	command := []string{"fetch", "--quiet", "--unshallow", "--no-tags"}
	_, err := c.remote(ctx, c.origin, command, "refs/heads/"+c.origin.DefaultBranch)
	return err == nil
}
