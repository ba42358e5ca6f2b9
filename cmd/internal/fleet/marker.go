package fleet

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// A marker is what a pull request remembers. It opens the part of the body
// that chartmod owns; what people write around that part is kept.
//
//	<!-- chartmod:begin {"version":1,...} -->
//	the report
//	<!-- chartmod:end -->
type marker struct {
	Version int `json:"version"`
	// Chart is set where each chart has its own pull request.
	Chart  string `json:"chart,omitempty"`
	Result string `json:"result,omitempty"` // as in the seal of the commit that the body describes
	Title  string `json:"title,omitempty"`  // a digest, to tell whether a person has changed it
	Intro  string `json:"intro,omitempty"`  // a digest of the user's own words, where the report starts with any
	// Mends are the digests of Change.Mends, with spaces between them.
	Mends string `json:"mends,omitempty"`
	// Unassigned is set until labels and reviewers are added, which takes
	// further requests. Once it is cleared, people may remove them for good.
	Unassigned bool `json:"unassigned,omitempty"`
	Withdrawn  bool `json:"withdrawn,omitempty"` // chartmod closed it, not a person
}

const (
	markerVersion = 1
	markerStart   = "<!-- chartmod:"
	markerEnd     = markerStart + "end -->"
	// maxMends bounds the marker. A larger change is known only as a whole.
	maxMends = 500
)

var markerBegin = regexp.MustCompile(`<!-- chartmod:begin (\{.*?\}) -->`)

// A body is a pull request's text, in its parts.
type body struct {
	marker               // its Version is 0 where there is none
	above, report, below string
}

func parseBody(text string) body {
	at := markerBegin.FindStringSubmatchIndex(text)
	var parsed body
	if at == nil {
		return body{below: "\n\n" + text}
	}
	// A later version may give a field another type; its number is read all the same.
	_ = json.Unmarshal([]byte(text[at[2]:at[3]]), &parsed.marker)
	parsed.above = text[:at[0]]
	var ended bool
	if parsed.report, parsed.below, ended = strings.Cut(text[at[1]:], markerEnd); !ended {
		parsed.report, parsed.below = "", parsed.report // it may now hold a person's words
	}
	parsed.report = strings.TrimSpace(parsed.report)
	return parsed
}

func (b body) String() string {
	b.Version = markerVersion
	encoded, _ := json.Marshal(b.marker) // it escapes >, so no folder's name ends the comment
	// In a folder's name, these would be a mention or a reference wherever the
	// body is read as plain text, as in the message of a squashed merge.
	inert := strings.NewReplacer("@", `\u0040`, "#", `\u0023`, "!", `\u0021`, "--", `-\u002d`).Replace(string(encoded))
	inert = issueAlias.ReplaceAllString(inert, `$1\u002d$2`)
	return b.above + "<!-- chartmod:begin " + inert + " -->\n\n" + b.report + "\n\n" + markerEnd + b.below
}

func mendsOf(change Change) string {
	sums := make([]string, len(change.Mends))
	for i, mend := range change.Mends {
		sums[i] = digest(mend)[:8]
	}
	slices.Sort(sums)
	if sums = slices.Compact(sums); len(sums) > maxMends {
		return digest(sums...)
	}
	return strings.Join(sums, " ")
}

// covers reports whether the pull request offered all of mends.
func (m marker) covers(mends string) bool {
	offered := strings.Fields(m.Mends)
	return !slices.ContainsFunc(strings.Fields(mends), func(mend string) bool { return !slices.Contains(offered, mend) })
}
