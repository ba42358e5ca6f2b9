package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"chartmod/cmd/internal/forge"
)

// A Selection is the repositories of a run.
type Selection struct {
	Names  []string // OWNER/NAME
	Owners []string // organisations, groups or users
	Shard  Shard
}

// A Shard is one of Count parts of a selection. The zero Shard is the whole.
type Shard struct{ Index, Count uint64 }

// ParseShard reads I/N. N/N is 0/N, so that shards may count from 0, as an
// Indexed Job does, or from 1, as GitLab CI does.
func ParseShard(text string) (Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(first, 10, 32)
	total, totalErr := strconv.ParseUint(second, 10, 32)
	if areNumbers := indexErr == nil && totalErr == nil; !areNumbers || total == 0 || index > total {
		return Shard{}, fmt.Errorf("--shard %q: want I/N with I from 0 to N-1, or from 1 to N", text)
	}
	return Shard{index % total, total}, nil
}

// holds depends on the name alone, so that shards agree even where they list
// the organisation at different times.
func (s Shard) holds(name string) bool {
	sum := sha256.Sum256([]byte(strings.ToLower(name)))
	return s.Count == 0 || binary.BigEndian.Uint64(sum[:])%s.Count == s.Index
}

var namePart = regexp.MustCompile(`^[\w.+-]+$`)

func validPath(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool {
		return !namePart.MatchString(part) || part == "." || part == ".."
	})
}

// checkName does not quote an address, which may hold a token.
func checkName(name string) error {
	switch {
	case strings.ContainsAny(name, ":@"):
		return errors.New("a repository is named OWNER/NAME, not by its address: the forge's address goes in --url")
	case !strings.Contains(name, "/") || !validPath(name):
		return fmt.Errorf("%q is no repository: want OWNER/NAME", name)
	}
	return nil
}

const maxList = 16 << 20

// readText reads up to limit bytes of UTF-8, or of what a BOM announces.
func readText(file io.Reader, limit int64) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit))
	return string(text), err
}

// withLF gives text with CRLF or CR line ends those of Unix.
var withLF = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

// ReadNames reads a list of repositories: one on each line, where # starts a comment.
func ReadNames(file string, list io.Reader) ([]string, error) {
	text, err := readText(list, maxList+1)
	if err != nil {
		return nil, err
	}
	if len(text) > maxList {
		return nil, fmt.Errorf("%s: a list of repositories may have %d MB at most", file, maxList>>20)
	}
	var names []string
	for i, line := range strings.Split(withLF(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if err := checkName(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
		names = append(names, line)
	}
	return names, nil
}

func (s Selection) check() error {
	if len(s.Names)+len(s.Owners) == 0 {
		return errors.New("no repositories: give OWNER/NAME, --repos or --org")
	}
	for _, name := range s.Names {
		if err := checkName(name); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(s.Owners, func(owner string) bool { return !validPath(owner) }) {
		return errors.New("--org takes the name of an organisation, a group or a user")
	}
	return nil
}

// resolve returns the shard's repositories by name, each once.
func (s Selection) resolve(
	ctx context.Context, host forge.Forge, failed func(name string, err error),
) []forge.Repository {
	var repos []forge.Repository
	seen := map[string]bool{}
	first := func(name string) bool {
		again := seen[strings.ToLower(name)]
		seen[strings.ToLower(name)] = true
		return !again
	}
	for _, owner := range s.Owners {
		listed, err := host.Repositories(ctx, owner)
		if err != nil {
			failed(owner+"/*", err)
		}
		for _, repo := range listed {
			if s.Shard.holds(repo.Name) && first(repo.Name) {
				repos = append(repos, repo)
			}
		}
	}
	for _, name := range s.Names {
		if !s.Shard.holds(name) || !first(name) {
			continue
		}
		switch repo, err := host.Repository(ctx, name); {
		case err != nil:
			failed(name, err)
		case strings.EqualFold(repo.Name, name) || first(repo.Name): // it may have been renamed
			repos = append(repos, repo)
		}
	}
	slices.SortFunc(repos, func(a, b forge.Repository) int { return compareNames(a.Name, b.Name) })
	return repos
}

func compareNames(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }
