package render

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"
)

// Placeholder is what stands in for a value that nobody gave.
const Placeholder = "sample"

// The functions that marked templates call. A mark is named by its first argument.
const (
	NoteFunc   = "chartmodNote"   // notes that the mark ran; prints its name where it is muted
	RunsFunc   = "chartmodRuns"   // notes that the mark ran; false where it is muted
	TagFunc    = "chartmodTag"    // returns its second argument, with the first before the first word of each line
	PrintsFunc = "chartmodPrints" // notes its second argument, and returns it
)

var firstWord = regexp.MustCompile(`(?m)^([ \t]*)(\S)`)

// A recorder is the state of the stubs during one render.
type recorder struct {
	calls   uint64
	repeats map[[sha256.Size]byte]int // how often each call of a crypto stub was made
	muted   []string
	output  *Output
	events  []event
	// unrepeatable counts the calls whose result does not follow from their arguments, such as random ones.
	unrepeatable int
}

// An event is what a render notes beside the text that it prints. One of its three kinds is set.
type event struct {
	mark, printed string
	bypassed      *string // the message of a call of required or fail
	lookup        string
}

func (r *recorder) record(e event) {
	r.events = append(r.events, e)
	switch {
	case e.bypassed != nil:
		r.output.Bypassed = append(r.output.Bypassed, *e.bypassed)
	case e.lookup != "":
		r.output.Lookups = append(r.output.Lookups, e.lookup)
	default:
		r.output.note(e.mark, e.printed)
	}
}

// count returns the number of a call that differs from each other.
func (r *recorder) count() uint64 {
	r.output.IsRandom = true
	r.calls++
	r.unrepeatable++
	return r.calls
}

// random differs from call to call, and is the same from render to render.
func (r *recorder) random() *rand.Rand {
	return rand.New(rand.NewPCG(r.count(), 0x9e3779b97f4a7c15))
}

func (r *recorder) word(alphabet string) func(int) string {
	return func(length int) string {
		random, word := r.random(), make([]byte, max(length, 0))
		for i := range word {
			word[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(word)
	}
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// Punctuation that would break unquoted YAML only now and then is left out.
	punctuation = "+./=^_~"
)

// stubs replace what is random, slow or ends a render. They keep the shape of
// the real result, and never hide a difference between two renders.
func (r *recorder) stubs() template.FuncMap {
	funcs := template.FuncMap{
		"toYaml":          toYAML,
		"fromYaml":        fromYAML,
		"dict":            dict,
		"quote":           quote,
		"deepCopy":        copyOf,
		"semverCompare":   SemverCompare,
		"regexMatch":      regexMatch,
		"regexReplaceAll": regexReplaceAll,
		"randAlphaNum":    r.word(letters + digits),
		"randAlpha":       r.word(letters),
		"randNumeric":     r.word(digits),
		"randAscii":       r.word(letters + digits + punctuation),
		"randBytes":       func(n int) string { return base64.StdEncoding.EncodeToString([]byte(r.word(letters)(n))) },
		"randInt":         func(low, high int) int { return low + r.random().IntN(high-low) },
		"shuffle": func(text string) string {
			runes := []rune(text)
			r.random().Shuffle(len(runes), func(i, j int) { runes[i], runes[j] = runes[j], runes[i] })
			return string(runes)
		},
		"uuidv4": func() string {
			hex := r.word("0123456789abcdef")(30)
			return fmt.Sprintf("%s-%s-4%s-a%s-%s", hex[:8], hex[8:12], hex[12:15], hex[15:18], hex[18:])
		},
		"now": func() time.Time { return time.Date(2025, 1, 2, 3, 4, 5, int(r.count())*1000, time.UTC) },
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
		"required": func(message string, value any) any {
			if value != nil && value != "" {
				return value
			}
			r.record(event{bypassed: &message})
			return Placeholder
		},
		"fail": func(message string) string {
			r.record(event{bypassed: &message})
			return ""
		},
		"lookup": func(apiVersion, kind, namespace, name string) map[string]any {
			object := strings.TrimSpace(kind + " " + strings.Trim(namespace+"/"+name, "/"))
			r.record(event{lookup: object + " (" + apiVersion + ")"})
			return map[string]any{}
		},
		NoteFunc: func(mark string) string {
			if r.record(event{mark: mark}); slices.Contains(r.muted, mark) {
				return mark
			}
			return ""
		},
		TagFunc: func(tag string, value any) any {
			if text, ok := value.(string); ok {
				return firstWord.ReplaceAllString(text, "${1}"+tag+"${2}")
			}
			return value
		},
		RunsFunc: func(mark string) bool {
			r.record(event{mark: mark})
			return !slices.Contains(r.muted, mark)
		},
		PrintsFunc: func(mark string, value any) any {
			if text, ok := value.(string); ok {
				r.record(event{mark: mark, printed: strings.ReplaceAll(text, noValue, "")})
			}
			return value
		},
	}
	maps.Copy(funcs, r.cryptoStubs())
	return funcs
}
