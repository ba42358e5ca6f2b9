package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"strings"

	"chartmod/rewrite/change"
)

// digest hashes parts, so that no two lists of them give the same bytes.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))[:16]
}

// The last commit of a branch carries a seal, "Chartmod-Seal: 1 RESULT PROOF".
// PROOF covers the commit's tree, parent, committer and message, so it breaks
// when anyone amends, rebases or rewords, under whatever name. An earlier
// commit has no seal, so dropping the last one shows too.
var sealLine = regexp.MustCompile(`(?m)^Chartmod-Seal: 1 ([0-9a-f]{16}) ([0-9a-f]{16})\n`)

func seal(result, tree, parent, committer, message string) string {
	return fmt.Sprintf("Chartmod-Seal: 1 %s %s\n", result, digest(result, tree, parent, committer, message))
}

// sealedResult returns the result in the seal of a raw commit object, or ""
// where it has no seal that holds.
func sealedResult(object string) string {
	head, message, _ := strings.Cut(object, "\n\n")
	match := sealLine.FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	headers := map[string]string{}
	for line := range strings.SplitSeq(head, "\n") {
		name, value, _ := strings.Cut(line, " ")
		headers[name] += value // a merge's parents run together, and match no seal
	}
	unsealed := strings.Replace(message, match[0], "", 1)
	if seal(match[1], headers["tree"], headers["parent"], person(headers["committer"]), unsealed) != match[0] {
		return ""
	}
	return match[1]
}

// person cuts the time from "Name <address> 1700000000 +0000".
func person(ident string) string { return ident[:strings.LastIndexByte(ident, '>')+1] }

// A step is a commit that is yet to be made.
type step struct {
	scope             Scope
	tree, label, body string
}

var (
	mechanical = step{label: "mechanical changes",
		body: `Nobody who follows the chart's docs gets different manifests: each key
is new, or its value failed to render. Proved by rendering with Helm.`}
	behavioural = step{label: "changes of behaviour",
		body: `Some users get different manifests, such as those who set a key that was
ignored. The pull request says who. Proved by rendering with Helm.`}
	scripted = step{label: "changes by a command", body: `What the command given to --run wrote. The pull request says what
changes for users.`}
	followUp = step{label: "generated files", body: `What the command given to --after wrote. Not proved.`}
)

// stage makes the clone's files and index those of the base with files laid
// over them, and returns their tree.
func (c *clone) stage(ctx context.Context, files []change.File) (string, error) {
	if err := c.restore(ctx); err != nil {
		return "", err
	}
	c.dirty = true
	var names []string
	for _, file := range files {
		if err := c.root.MkdirAll(path.Dir(file.Name), 0o755); err != nil {
			return "", err
		}
		if err := c.root.WriteFile(file.Name, file.After, 0o644); err != nil {
			return "", err
		}
		names = append(names, file.Name)
	}
	// Forced, as a chart that calls a new helper is broken without its file.
	add := []string{"add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"}
	if _, err := c.gitWith(ctx, strings.Join(names, "\x00"), add...); err != nil {
		return "", err
	}
	return c.git(ctx, "write-tree")
}

func (c *clone) restore(ctx context.Context) error {
	if !c.dirty {
		return nil
	}
	return c.checkout(ctx, c.base)
}

// treeOf returns the tree of the base with all of a change but what --after adds.
func (c *clone) treeOf(ctx context.Context, change Change) (string, error) {
	if change.tree != "" {
		return change.tree, nil
	}
	return c.stage(ctx, change.Files)
}

// steps builds the tree of each commit of a change.
func (c *clone) steps(ctx context.Context, change Change) ([]step, error) {
	steps, err := c.ownSteps(ctx, change)
	if err != nil || change.After == nil {
		return steps, err
	}
	if err := change.After(ctx); err != nil {
		return nil, err
	}
	tree, err := c.stageAll(ctx)
	return withStep(steps, followUp, change.Scope, tree), err
}

// ownSteps are those before --after. It leaves the clone's files as the last one has them.
func (c *clone) ownSteps(ctx context.Context, change Change) (steps []step, err error) {
	if change.tree != "" {
		return withStep(nil, scripted, change.Scope, change.tree), c.checkout(ctx, change.tree)
	}
	if err := c.restore(ctx); err != nil {
		return nil, err
	}
	commits, err := change.Commits(ctx)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		tree, err := c.stage(ctx, commit.Files)
		if err != nil {
			return nil, err
		}
		kind := mechanical
		if commit.Behavioural {
			kind = behavioural
		}
		steps = withStep(steps, kind, commit.Scope, tree)
	}
	return steps, nil
}

// withStep adds a step of that kind, unless it would change nothing.
func withStep(steps []step, kind step, scope Scope, tree string) []step {
	if len(steps) > 0 && steps[len(steps)-1].tree == tree {
		return steps
	}
	kind.scope, kind.tree = scope, tree
	return append(steps, kind)
}

// stageAll returns the tree of the clone's files as a command has left them, without those that git ignores.
func (c *clone) stageAll(ctx context.Context) (string, error) {
	if _, err := c.git(ctx, "add", "--all"); err != nil {
		return "", err
	}
	return c.git(ctx, "write-tree")
}

// commit makes the commits of steps on top of the base, and returns the last.
func (c *clone) commit(
	ctx context.Context, steps []step, title func(Scope) (string, error), result string, signoff bool,
) (string, error) {
	ident, err := c.git(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return "", err
	}
	// commit-tree, unlike commit, does not read this itself.
	sign, err := c.git(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	parent := c.base
	for i, step := range steps {
		subject, err := title(step.scope)
		if err != nil {
			return "", err
		}
		var trailers string
		if len(steps) > 1 {
			subject += ": " + step.label
		}
		if signoff {
			trailers = "Signed-off-by: " + person(ident) + "\n"
		}
		message := subject + "\n\n" + step.body + "\n\n"
		if i == len(steps)-1 {
			trailers = seal(result, step.tree, parent, person(ident), message+trailers) + trailers
		}
		args := []string{"commit-tree", "-p", parent, step.tree}
		if sign == "true" {
			args = append(args, "--gpg-sign")
		}
		if parent, err = c.gitWith(ctx, strings.TrimSpace(message+trailers)+"\n", args...); err != nil {
			return "", err
		}
	}
	return parent, nil
}
