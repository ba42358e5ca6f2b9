package revision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// MergeBase lists the last commit that HEAD and a revision have in common.
func MergeBase(ctx context.Context, root, ref string) (*Revision, error) {
	commit, found, err := lookUp(git(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}"))
	if err != nil {
		return nil, err
	} else if !found {
		return nil, fmt.Errorf("%q is no revision that this clone has%s", ref, shallowHint(ctx, root))
	}
	base, found, err := lookUp(git(ctx, root, "merge-base", "HEAD", commit))
	if err != nil {
		return nil, err
	} else if !found {
		return nil, fmt.Errorf("HEAD and %q have no commit in common%s", ref, shallowHint(ctx, root))
	}
	return list(ctx, root, base)
}

func shallowHint(ctx context.Context, root string) string {
	if shallow, _, _ := lookUp(git(ctx, root, "rev-parse", "--is-shallow-repository")); shallow != "true" {
		return ""
	}
	return "; the clone is shallow, so fetch the branch and its history (`fetch-depth: 0` for actions/checkout)"
}

// Changed returns the paths that have been changed since the revision, in a commit or in the working tree. New files
// count unless git ignores them. The paths are relative to the root, with slashes; a submodule is one path.
func (r *Revision) Changed(ctx context.Context) ([]string, error) {
	changed, err := names(git(ctx, r.root, "diff-tree", "-r", "-z", "--name-only", r.id, "HEAD", "--"))
	if err != nil {
		return nil, err
	}
	// Unlike `git diff`, this notes in the index what it has compared, so it reads a fresh checkout only once.
	status := git(ctx, r.root,
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	status.Env = append(status.Env, r.withoutFilters(ctx)...)
	entries, err := names(status)
	for _, entry := range entries {
		changed = append(changed, entry[len("XY "):])
	}
	return changed, err
}

// withoutFilters returns an environment in which git compares files without running their clean filters.
// At worst a filtered file then counts as changed.
func (r *Revision) withoutFilters(ctx context.Context) []string {
	const filterKeys = `^filter\..*\.(clean|process|required)$`
	keys, _ := names(git(ctx, r.root, "config", "-z", "--name-only", "--get-regexp", filterKeys)) // It fails for none.
	count := 0
	_, _ = fmt.Sscan(os.Getenv("GIT_CONFIG_COUNT"), &count) // The user's own entries, such as safe.directory, stay.
	var environ []string
	for _, key := range keys {
		environ = append(environ,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
		count++
	}
	return append(environ, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

// names runs a command that ends each name with a NUL.
func names(command *exec.Cmd) ([]string, error) {
	listing, err := output(command)
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 }), err
}

// Links returns the revision's symlinks, relative to the root, with slashes.
func (r *Revision) Links() []string {
	var links []string
	for _, f := range r.files {
		if f.link {
			links = append(links, f.name)
		}
	}
	return links
}

// CopyIgnored copies below target the files in those folders of the working tree that git ignores, such as the
// archives that `helm dependency build` leaves. No revision has them, so they count as unchanged.
func (r *Revision) CopyIgnored(ctx context.Context, target string, folders []string) error {
	args := append([]string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}, pathspecs(folders)...)
	ignored, err := names(git(ctx, r.root, args...))
	if err != nil {
		return err
	}
	into, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer into.Close()
	for _, name := range ignored {
		info, err := os.Stat(filepath.Join(r.root, name))
		isAsked := err == nil && info.Mode().IsRegular() && inAny(folders, name)
		if !isAsked || r.written[name] {
			continue
		}
		if err := r.count(name, info.Size()); err != nil {
			return err
		}
		data, err := os.ReadFile(filepath.Join(r.root, name))
		if err == nil {
			err = errors.Join(into.MkdirAll(path.Dir(name), 0o700), into.WriteFile(name, data, 0o600))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func inAny(folders []string, name string) bool {
	for _, folder := range folders {
		if folder == "." || strings.HasPrefix(name+"/", folder+"/") {
			return true
		}
	}
	return false
}
