// Package wording describes a new key in the words that a document has for keys like it.
package wording

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"chartmod/internal/sentence"
	"chartmod/rewrite/change"
)

// An Entry is a key, with what a comment or a row says of it.
type Entry struct {
	Path change.Path
	Text string
}

// A Voice is how one document describes its keys.
type Voice struct {
	bySection map[string][]Entry
	byName    map[string][]Entry
}

// New learns from the entries of a document.
func New(entries []Entry) *Voice {
	v := &Voice{bySection: map[string][]Entry{}, byName: map[string][]Entry{}}
	for _, entry := range entries {
		entry.Text, _ = sentence.First(entry.Text)
		section, name := entry.Path.Parent().String(), entry.Path.Last()
		v.bySection[section] = append(v.bySection[section], entry)
		if len(v.byName[name]) < maxNamesakes {
			v.byName[name] = append(v.byName[name], entry)
		}
	}
	return v
}

// maxNamesakes bounds the work for a key in a document with thousands of sections.
const maxNamesakes = 50

// Describe returns keys with the first sentence of each new one's description in the document's own words.
func (v *Voice) Describe(keys []change.Key) []change.Key {
	keys = slices.Clone(keys)
	done := make([]bool, len(keys))
	// A key that has found its words is kin to those after it, so that the keys of one section read alike.
	for _, find := range []func(change.Key) (string, bool){v.afterKin, v.afterNamesake, v.afterKin, v.withNoun} {
		for i, key := range keys {
			if done[i] || key.Widened || key.Description == "" {
				continue
			}
			if text, ok := find(key); ok {
				_, rest := sentence.First(key.Description)
				keys[i].Description, done[i] = strings.TrimSpace(text+". "+rest), true
				section := key.Path.Parent().String()
				v.bySection[section] = append(v.bySection[section], Entry{key.Path, text})
			}
		}
	}
	return keys
}

// withNoun turns "Affinity for the oven manager pods" into "Affinity for the Oven Manager pods".
func (v *Voice) withNoun(key change.Key) (string, bool) {
	first, _ := sentence.First(key.Description)
	if name := nameOf(key.Path); name != nil {
		return replaceFirst(name, first, v.noun(key.Path)), true
	}
	return "", false
}

// A topic is a scheduling field, as comments speak of it.
type topic struct {
	field, words string
	phrase       *regexp.Regexp
}

var topics = []topic{
	{"nodeSelector", "node selector", regexp.MustCompile(`(?i)\b(node ?selectors?( labels)?|node labels)\b`)},
	{"tolerations", "tolerations", regexp.MustCompile(`(?i)\b(list of )?(node )?tolerations?( labels| settings)?\b`)},
	{"affinity", "affinity", regexp.MustCompile(`(?i)\b(node/pod |node )?affinity( settings| rules)?\b`)},
}

func topicOf(path change.Path) (topic, bool) {
	i := slices.IndexFunc(topics, func(t topic) bool { return t.field == path.Last() })
	return topics[max(i, 0)], i >= 0
}

var (
	// particular matches what is true of one field only, and markup that may point to its docs.
	particular = regexp.MustCompile(`(?i)taint|label|tolerat|select|affinit|\b(list|array|map|object|dict)|[\[{<:(]`)
	beforeNoun = regexp.MustCompile(`^([\w'/.-]+ ){0,6}$`)
	afterNoun  = regexp.MustCompile(`^$|^ (for|to|of|on|used|applied|settings|configuration)\b`)
	article    = regexp.MustCompile(`(?i)\ban? $`)
)

// afterKin turns "Tolerations for the Oven Manager" into "Affinity for the Oven Manager".
func (v *Voice) afterKin(key change.Key) (string, bool) {
	wanted, ok := topicOf(key.Path)
	if !ok {
		return "", false
	}
	for _, kin := range v.bySection[key.Path.Parent().String()] {
		model, isKin := topicOf(kin.Path)
		at := model.phrase.FindStringIndex(kin.Text)
		if !isKin || at == nil {
			continue
		}
		before, phrase, after := kin.Text[:at[0]], kin.Text[at[0]:at[1]], kin.Text[at[1]:]
		isFrame := beforeNoun.MatchString(before) && !article.MatchString(before) && afterNoun.MatchString(after)
		if isFrame && !particular.MatchString(before+after) {
			return before + wanted.spelledAs(phrase, before == "") + after, true
		}
	}
	return "", false
}

// spelledAs names a topic as a phrase names another: by its key or in words, and with a capital or not.
func (t topic) spelledAs(phrase string, startsSentence bool) string {
	isCapital := unicode.IsUpper(rune(phrase[0]))
	words := t.words
	if strings.HasSuffix(phrase, "odeSelector") || startsSentence && !isCapital {
		words = t.field
	}
	if isCapital {
		return strings.ToUpper(words[:1]) + words[1:]
	}
	return words
}

// general are the words that say nothing of which component a description is about.
var general = strings.Fields(`a add additional affinity allow allows an and anti applied apply are array as assign
	assigned assigning assignment assignments be can configuration configure constrain constraint constraints control
	custom define definition deployment evaluated extra for in is k8s kubernetes label labels list map node nodes
	nodeselector of on optional placement pod pods rules run s schedule scheduled scheduling selection selector
	selectors set settings specific specify taint tainted taints template that the this to tolerate toleration
	tolerations use used which with`)

// afterNamesake turns "Node labels for server pod assignment" into "Node labels for worker pod assignment".
func (v *Voice) afterNamesake(key change.Key) (string, bool) {
	path := key.Path
	for _, model := range v.byName[path.Last()] {
		text, bare := model.Text, model.Text
		plain := sentence.Unlinked(text)
		isOtherTopic := func(t topic) bool { return t.field != path.Last() && t.phrase.MatchString(plain) }
		if _, isScheduling := topicOf(path); isScheduling && slices.ContainsFunc(topics, isOtherTopic) {
			continue // it is a heading over several keys
		}
		if name := nameOf(model.Path); name != nil && name.MatchString(plain) {
			if len(path) == 1 {
				continue
			}
			text, bare = replaceFirst(name, text, v.noun(path)), replaceFirst(name, text, "")
		}
		bare = strings.ToLower(sentence.Unlinked(bare))
		words := strings.FieldsFunc(bare, func(r rune) bool { return strings.ContainsRune(" '/-,", r) })
		if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(general, word) }) {
			return text, true
		}
	}
	return "", false
}

// nameOf matches the name of a key's section, however it is spaced: ovenManager, Oven Manager. It is nil at the top.
func nameOf(path change.Path) *regexp.Regexp {
	words := change.Words(path.Parent().Last())
	if len(words) == 0 {
		return nil
	}
	return regexp.MustCompile(`(?i)\b` + strings.Join(words, `[ _-]?`) + `\b`) // words have only letters and digits
}

// noun returns what the keys beside one call their section. A key's path that is quoted in a comment does not count.
func (v *Voice) noun(path change.Path) string {
	if name := nameOf(path); name != nil {
		for _, sibling := range v.bySection[path.Parent().String()] {
			at := name.FindStringIndex(sibling.Text)
			if at != nil && at[0] > 0 && sibling.Text[at[0]-1] == ' ' && !strings.HasPrefix(sibling.Text[at[1]:], ".") {
				return sibling.Text[at[0]:at[1]]
			}
		}
	}
	return strings.Join(change.Words(path.Parent().Last()), " ")
}

func replaceFirst(pattern *regexp.Regexp, text, with string) string {
	at := pattern.FindStringIndex(text)
	if at == nil {
		return text
	}
	if at[0] == 0 && with != "" && unicode.IsUpper(rune(text[0])) {
		letters := []rune(with)
		with = string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	return text[:at[0]] + with + text[at[1]:]
}
