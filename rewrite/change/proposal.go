package change

// A Proposal is what a pattern hands to the prover: a suspected fault and the
// ways to mend it.
type Proposal struct {
	File    string
	Offset  int
	Message string
	// Candidates are ranked: the first that is proved is taken.
	Candidates []Candidate
	// Reason says why there is no candidate; Remedy says what the user can do
	// where none is proved.
	Reason, Remedy string
	// Suspect marks a guess from the text alone, which is dropped unless a
	// render shows the fault.
	Suspect bool
	// Pods are the sites of the pods that stay unpinned without it.
	Pods []int
	// Withheld says why no edit may be made. The driver sets it.
	Withheld string
}

// A Candidate is one way to mend a fault. The text of its edits has "\n" for
// line ends, whatever the file has.
type Candidate struct {
	Edits     []Edit
	Witnesses []Witness
	Keys      []Key
	Claims    []Claim // beside those that the witnesses stand for
	// Warnings are what a reviewer should know of the edits. Each is reported once, where those are written.
	Warnings []Warning
	// Tied says that the chart gives as much evidence for this candidate as for the one before it.
	// Where both are proved and render differently, neither is written.
	Tied bool
}

// A Witness shows a fault: a form of a value, and where it must land.
type Witness struct {
	// Site is the outline's site that must run: the action that prints the
	// value or, for a Field, a key of the pod.
	Site int
	// Value is the value to set. It is nil where the site prints a helper.
	Value Path
	Form  Form
	// Field is the field of the site's pod at which the value must land.
	// Without one it must land at Lands, a path from the root of the manifest.
	Field string
	Lands Path
	As    Encoding
	// Inside, unless nil, says that the field at Lands holds a YAML document, and where in that the value must land.
	Inside Path
	// Replaces is set where the value takes the place of what stood at the
	// field, rather than joining it.
	Replaces bool
	// Fallback is a value that must land at the Field while Value is not set.
	Fallback Path
	// Stray is a value that the Field depended on by mistake, and no longer does.
	Stray Path
}

// A Form is a way in which a user writes a value.
type Form string

// The forms of a witness.
const (
	Map        Form = "a map"
	List       Form = "a list"
	Lines      Form = "a string of several lines"
	MapText    Form = "a map written as a string"
	ListText   Form = "a list written as a string"
	JSONText   Form = "plain JSON"
	FieldValue Form = "the field's own type"
	AsPrinted  Form = "" // whatever makes the site print several lines
)

// An Encoding is how a value must arrive.
type Encoding int

// The encodings.
const (
	Spliced    Encoding = iota // its entries or items are among those of the field
	Printed                    // the same for what the site prints, which may be more or less than the value
	JSON                       // the field is a string that holds it as JSON
	YAML                       // the field is a string that holds it as YAML
	Text                       // the field is a string that holds its lines, all at one depth
	Base64                     // the field is its text in base64
	Base64JSON                 // the field is its JSON in base64
	Base64YAML                 // the field is its YAML in base64
	Named                      // its words are the names of the field's items
	Word                       // the field is a string that spells it
	Part                       // the field is a string that has it somewhere
	Host                       // the field is a string in which it stands before a slash, as the host of an image does
)
