package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"chartmod/cmd/internal/forge"
)

// A setting is one entry of git's config. Settings reach git through its
// environment, which other users cannot read and no file keeps.
type setting struct{ key, value string }

// guards override the user's config. Their own hooks are off too: a relative
// core.hooksPath, or pre-commit, would run what the repository supplies.
var guards = []setting{
	{"core.hooksPath", os.DevNull},
	{"core.fsmonitor", "false"},
	{"submodule.recurse", "false"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"http.lowSpeedLimit", "1"},
	{"http.lowSpeedTime", "300"},
}

// misleading are the variables that would aim git at another repository, as in
// a hook, or have it log its headers.
var misleading = regexp.MustCompile(`^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|` +
	`ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|TRACE\w*|CURL_VERBOSE|\w+_PATHSPECS))=`)

// Environ returns the environment for a program that runs in a clone: the
// user's, without tokens, and with no folder of the clone on PATH.
func Environ() []string {
	environ := slices.DeleteFunc(forge.WithoutTokens(os.Environ()), misleading.MatchString)
	isRelative := func(folder string) bool { return !filepath.IsAbs(folder) }
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), isRelative)
	return append(environ, "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
}

func gitEnviron(settings []setting) []string {
	environ := append(Environ(), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GIT_LITERAL_PATHSPECS=1")
	next, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // the user's own entries stay
	for _, entry := range slices.Concat(guards, settings) {
		environ = append(environ, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", next, entry.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", next, entry.value))
		next++
	}
	return append(environ, "GIT_CONFIG_COUNT="+strconv.Itoa(next))
}

// A gitCall is one run of the user's git.
type gitCall struct {
	dir      string
	args     []string
	stdin    string
	settings []setting
}

func (g gitCall) run(ctx context.Context) (string, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", g.args...)
	command.Dir, command.Env, command.WaitDelay = g.dir, gitEnviron(g.settings), time.Second
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(g.stdin), &stdout, &stderr
	switch err := command.Run(); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && stderr.Len() > 0:
		return "", fmt.Errorf("git %s: %s", g.args[0], bytes.TrimSpace(stderr.Bytes()))
	case err != nil:
		return "", fmt.Errorf("git %s: %w", g.args[0], err)
	}
	return stdout.String(), nil
}

// Git exits with 128 whatever went wrong, so only its message, in the C locale, tells what is worth another try.
var (
	gitRateLimited = regexp.MustCompile(`(returned error:|HTTP) 429`)
	gitTransient   = regexp.MustCompile(`(returned error:|HTTP) 5\d\d|Failed to connect|Connection reset|` +
		`timed out|Empty reply|early EOF|transfer closed|Operation too slow`)
)

const maxGitRetries = 4

// An outageError is the last failure of a call that the forge has not served in all its tries.
type outageError struct{ error }

// mayBeExplained reports whether a call has failed in a way that a look at the forge's branches could explain.
func mayBeExplained(err error) bool {
	_, outage := errors.AsType[outageError](err)
	return err != nil && !outage
}

// remote runs a call that talks to url. A push is as safe to repeat as a
// fetch, since it names the commit that it expects to replace.
func (g gitCall) remote(ctx context.Context, client *forge.Client, url string) (string, error) {
	g.settings = remoteSettings(ctx, g.dir, url, client.GitHeader())
	for retries := 0; ; retries++ {
		out, err := g.run(ctx)
		var wait time.Duration
		switch {
		case err == nil:
			return out, nil
		case gitRateLimited.MatchString(err.Error()): // Git does not pass on Retry-After.
			wait = time.Minute << retries
		case gitTransient.MatchString(err.Error()):
			wait = time.Second << retries
		default:
			return "", err
		}
		if retries == maxGitRetries {
			return "", outageError{err}
		}
		if err := client.Sleep(ctx, wait); err != nil {
			return "", err
		}
	}
}
