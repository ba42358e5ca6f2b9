package render

import (
	"hash/maphash"
	"maps"
	"reflect"
	"regexp"

	"helm.sh/helm/v4/pkg/chart/common"
)

// These take the place of Sprig's functions of the same names, which are slow as charts use them.

var (
	compiled  Memo[*regexp.Regexp] // nil for what does not compile
	sprigDict = sprigFuncs["dict"].(func(...any) map[string]any)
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

// dict makes text of its keys. Where an argument is missing, the top context becomes a key, and that
// text spells out each byte of the chart's files. Their hashes tell two such keys apart as well.
func dict(pairs ...any) map[string]any {
	for i := 0; i < len(pairs); i += 2 {
		if top, ok := pairs[i].(common.Values); ok {
			files := reflect.ValueOf(top["Files"])
			if files.IsValid() && files.CanConvert(reflect.TypeFor[map[string][]byte]()) {
				hashes := map[string]uint64{}
				for name, data := range files.Seq2() {
					hashes[name.String()] = maphash.Bytes(seed, data.Bytes())
				}
				top = maps.Clone(top)
				top["Files"], pairs[i] = hashes, top
			}
		}
	}
	return sprigDict(pairs...)
}
