package change

import (
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/internal/memo"
)

var word = regexp.MustCompile(`\p{Lu}+[\p{Ll}\pN]*|[\p{Ll}\p{Lo}\pN]+`)

var split = memo.Memo[[]string]{Limit: 1 << 20}

// Words splits the name of a key into words in lower case: "init" and "job" for initJob, init-job and init_job.
func Words(name string) []string {
	return slices.Clone(split.Of(name, func() []string {
		words := word.FindAllString(name, -1)
		for i := range words {
			words[i] = strings.ToLower(words[i])
		}
		return words
	}))
}
