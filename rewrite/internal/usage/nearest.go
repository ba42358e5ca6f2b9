package usage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"chartmod/rewrite/change"
)

// minLikeness is the least likeness at which one name may be meant for another.
const minLikeness = 0.55

var word = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

func words(path change.Path) []string {
	const most = 40 // comparing takes quadratic time
	text := path.String()
	all := word.FindAllString(text[max(0, len(text)-10*most):], most)
	for i := range all {
		all[i] = strings.ToLower(all[i])
	}
	return all
}

// spelling is 1 for the same word, and 0 for words that differ by more than a slip.
func spelling(a, b string) float64 {
	slips := levenshtein.ComputeDistance(a, b)
	if slips == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		slips = 1 // two letters have changed places
	}
	alike := 1 - float64(slips)/float64(max(len(a), len(b), 1))
	if alike < 0.65 {
		return 0
	}
	return alike
}

// shared returns the part of the words of a that b has too, from 0 to 1.
func shared(a, b []string) float64 {
	sum := 0.0
	for _, one := range a {
		best := 0.0
		for _, other := range b {
			if min(len(one), len(other)) >= 3 && (strings.HasPrefix(one, other) || strings.HasPrefix(other, one)) {
				best = max(best, 0.85)
			}
			best = max(best, spelling(one, other))
		}
		sum += best
	}
	return sum / float64(max(len(a), 1))
}

// likeness is 1 for paths of the same words, as enableWebhook and webhook.enable
// are. The section that both are in counts for little, or all its keys would be alike.
func likeness(path, other change.Path) float64 {
	common := 0
	for common < min(len(path), len(other))-1 && path[common] == other[common] {
		common++
	}
	a, b := words(path[common:]), words(other[common:])
	if shared(words(path[len(path)-1:]), b) < 0.5 && shared(words(other[len(other)-1:]), words(path[len(path)-1:])) < 0.8 {
		return spelling(strings.Join(a, ""), strings.Join(b, ""))
	}
	return max((shared(a, b)+shared(b, a))/2, spelling(strings.Join(a, ""), strings.Join(b, ""))) + 0.01*float64(common)
}

// Nearest returns the candidate that is most like the path, or nil where none
// is. Evidence, unless nil, adds to the likeness of a candidate's name, which is at most about 1.
func Nearest(path change.Path, candidates []change.Path, evidence func(change.Path) float64) change.Path {
	var nearest change.Path
	best := minLikeness
	for _, candidate := range candidates {
		if candidate.Last() == change.Each || path.Within(candidate) {
			continue
		}
		candidate = slices.Clone(candidate)
		for i := range min(len(path), len(candidate)) - 1 {
			if candidate[i] == change.Each && path[:i].Equal(candidate[:i]) {
				candidate[i] = path[i]
			}
		}
		score := likeness(path, candidate)
		if evidence != nil {
			score += evidence(candidate)
		}
		if score > best && !path.Within(candidate) {
			nearest, best = candidate, score
		}
	}
	return nearest
}
