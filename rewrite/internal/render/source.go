package render

import (
	"hash/maphash"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite/outline"
)

// A Source is one version of a chart's own templates.
type Source struct {
	texts  map[string]string
	hashes map[string]uint64
	shared []string // the files that every render needs: those that define helpers, and the leaders
	// leaders are the templates that change .Values for those that Helm runs after them, in that order.
	leaders []string
	// mentions are the templates whose file name a file quotes, as a checksum annotation does.
	mentions map[string][]string
	expected []string

	common     uint64 // the hash of the shared files and those that they mention
	commonOnce bool
}

var (
	seed       = maphash.MakeSeed()
	definition = regexp.MustCompile(`\{\{-?\s*(define|block)\s`)
)

func isShared(name, text string) bool {
	return outline.IsPartial(name) || mayDefine(text)
}

func mayDefine(text string) bool {
	return (strings.Contains(text, "define") || strings.Contains(text, "block")) && definition.MatchString(text)
}

// NewSource returns the source of those templates.
func NewSource(texts map[string]string) *Source {
	s := (&Source{texts: map[string]string{}, hashes: map[string]uint64{}, mentions: map[string][]string{}}).With(texts)
	s.findLeaders()
	byBase := map[string][]string{}
	for _, name := range s.Names() {
		byBase[path.Base(name)] = append(byBase[path.Base(name)], name)
	}
	for name, text := range texts {
		for quoted := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '"' || r == '`' }) {
			if len(quoted) < 200 && strings.Contains(quoted, ".") {
				for _, other := range byBase[quoted[strings.LastIndexByte(quoted, '/')+1:]] {
					mayBeNamed := strings.HasSuffix(other, quoted) || strings.Contains(quoted, "%") || strings.HasSuffix(quoted, other)
					if other != name && !slices.Contains(s.mentions[name], other) && mayBeNamed {
						s.mentions[name] = append(s.mentions[name], other)
					}
				}
			}
		}
	}
	return s
}

// With returns a source in which some templates have other texts.
func (s *Source) With(texts map[string]string) *Source {
	out := &Source{
		texts: maps.Clone(s.texts), hashes: maps.Clone(s.hashes),
		shared: slices.Clip(s.shared), leaders: s.leaders, mentions: s.mentions,
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		out.texts[name], out.hashes[name] = texts[name], maphash.String(seed, name+"\x00"+texts[name])
		if isShared(name, texts[name]) && !slices.Contains(out.shared, name) {
			out.shared = append(out.shared, name)
		}
	}
	return out
}

// Text returns the text of a template.
func (s *Source) Text(name string) string { return s.texts[name] }

// Texts returns the texts of all templates, by name. The caller must not change them.
func (s *Source) Texts() map[string]string { return s.texts }

// Names returns the names of all templates, sorted.
func (s *Source) Names() []string { return slices.Sorted(maps.Keys(s.texts)) }

// Shared returns the files that every render needs.
func (s *Source) Shared() []string { return slices.Clip(s.shared) }

// Expect says which templates will be rendered, so that the engine can parse them in one go.
func (s *Source) Expect(names ...string) { s.expected = append(s.expected, names...) }

// Includes returns those templates and the ones that they include by their file name.
func (s *Source) Includes(names ...string) []string {
	var all []string
	seen := map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] {
			seen[name], all, queue = true, append(all, name), append(queue, s.mentions[name]...)
		}
	}
	return all
}

// mentioned reports whether some file may include a template by its file name.
func (s *Source) mentioned(name string) bool {
	for _, names := range s.mentions {
		if slices.Contains(names, name) {
			return true
		}
	}
	return false
}

// Includers returns the other templates whose output may depend on the bytes that a template prints.
func (s *Source) Includers(name string) []string {
	var all []string
	isSelf := func(n string) bool { return n == name }
	everywhere := slices.Contains(s.Includes(slices.DeleteFunc(slices.Clone(s.shared), isSelf)...), name)
	from := maps.Keys(s.mentions)
	if everywhere {
		from = maps.Keys(s.texts)
	}
	for other := range from {
		if other != name && !outline.IsPartial(other) && (everywhere || slices.Contains(s.Includes(other), name)) {
			all = append(all, other)
		}
	}
	slices.Sort(all)
	return all
}

// hash is the same for two sources in which a template renders the same.
func (s *Source) hash(name string) uint64 {
	if len(s.mentions[name]) == 0 && s.commonOnce {
		return s.common + s.hashes[name]
	}
	sum := func(names ...string) (total uint64) {
		for _, name := range s.Includes(names...) {
			total += s.hashes[name]
		}
		return total
	}
	if !s.commonOnce {
		s.common, s.commonOnce = sum(s.shared...), true
	}
	return s.common + sum(name)
}

// hashOfAll is the same for two sources with the same texts.
func (s *Source) hashOfAll() (total uint64) {
	for _, hash := range s.hashes {
		total += hash
	}
	return total
}

// Same reports whether those templates, and the ones that include them, are the same in both sources.
func (s *Source) Same(other *Source, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(append(s.Includers(name), name), func(name string) bool {
			return s.hash(name) != other.hash(name)
		})
	})
}
