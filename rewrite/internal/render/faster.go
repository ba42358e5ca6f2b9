package render

import (
	"hash/maphash"
	"maps"
	"reflect"
	"regexp"

	"helm.sh/helm/v4/pkg/chart/common"

	"chartmod/rewrite/internal/memo"
)

// These take the place of Sprig's functions of the same names, which are slow as charts use them.

var (
	compiled memo.Memo[*regexp.Regexp] // nil for what does not compile
	compared memo.Memo[comparison]

	sprigCompare = sprigFuncs["semverCompare"].(func(string, string) (bool, error))
	sprigDict    = sprigFuncs["dict"].(func(...any) map[string]any)
	sprigQuote   = sprigFuncs["quote"].(func(...any) string)
	sprigCopy    = sprigFuncs["deepCopy"].(func(any) any)
)

func compile(pattern string) *regexp.Regexp {
	return compiled.Of(pattern, func() *regexp.Regexp {
		re, _ := regexp.Compile(pattern) // each function has its own answer to that
		return re
	})
}

func regexMatch(pattern, text string) bool {
	re := compile(pattern)
	return re != nil && re.MatchString(text)
}

func regexReplaceAll(pattern, text, replacement string) string {
	re := compile(pattern)
	if re == nil {
		re = regexp.MustCompile(pattern) // the engine turns the panic into the render's error
	}
	return re.ReplaceAllString(text, replacement)
}

type comparison struct {
	holds bool
	err   error
}

// SemverCompare is Sprig's function of that name.
func SemverCompare(constraint, version string) (bool, error) {
	c := compared.Of(constraint+"\x00"+version, func() (c comparison) {
		c.holds, c.err = sprigCompare(constraint, version)
		return c
	})
	return c.holds, c.err
}

// dict makes text of its keys. Where an argument is missing, the top context becomes a key, and that
// text spells out each byte of the chart's files. Their hashes tell two such keys apart as well.
func dict(pairs ...any) map[string]any {
	for i := 0; i < len(pairs); i += 2 {
		if _, isText := pairs[i].(string); !isText {
			pairs[i] = withHashedFiles(pairs[i])
		}
	}
	return sprigDict(pairs...)
}

// quote has the same trouble with a dot that is the top context by mistake.
func quote(values ...any) string {
	for i, value := range values {
		values[i] = withHashedFiles(value)
	}
	return sprigQuote(values...)
}

// withHashedFiles returns a top context with hashes in the place of its files and its subcharts' files.
func withHashedFiles(key any) any {
	top, _ := key.(map[string]any)
	if values, isValues := key.(common.Values); isValues {
		top = values
	}
	if !isFiles(top["Files"]) {
		return key
	}
	files := reflect.ValueOf(top["Files"])
	hashes, subcharts := map[string]uint64{}, map[string]any{}
	for name, data := range files.Seq2() {
		hashes[name.String()] = maphash.Bytes(seed, data.Bytes())
	}
	below, _ := top["Subcharts"].(map[string]any)
	for name, context := range below {
		subcharts[name] = withHashedFiles(context)
	}
	top = maps.Clone(top)
	top["Files"], top["Subcharts"] = hashes, subcharts
	return top
}

// isFiles reports whether a value is .Files, whose type Helm does not export.
func isFiles(value any) bool {
	return value != nil && reflect.TypeOf(value).ConvertibleTo(reflect.TypeFor[map[string][]byte]())
}

// copyOf is deepCopy. Sprig's copies .Files byte by byte, although templates only read it.
func copyOf(value any) any {
	switch value := value.(type) {
	case string, bool, float64, int, int64:
		return value
	case map[string]any:
		return copyEntries(value)
	case common.Values:
		return common.Values(copyEntries(value))
	}
	if isFiles(value) {
		return value
	}
	return sprigCopy(value)
}

func copyEntries(object map[string]any) map[string]any {
	object = maps.Clone(object)
	for key, entry := range object {
		if entry != nil {
			object[key] = copyOf(entry)
		}
	}
	return object
}
