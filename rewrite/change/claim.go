package change

// A Claim says what a candidate's edits are for, and what they may change for
// that. All else must render as before. A Witness is a short way to write the
// commonest claims.
//
// A claim applies where its site runs, its Given holds and its Want is false.
// Without a Want it allows only what its regions say; an empty claim says that
// nothing changes at all.
type Claim struct {
	// At is the outline's site that must run, or Edited.
	At    int
	Given []Setting
	Want  Want
	// May are the regions in which the manifests may gain something.
	// One without a path also lets new objects appear.
	May []Region
	// Moves say that what was in one region is now in another.
	Moves []Shift
	// Drops are the regions whose content may go or change, such as a default that is replaced.
	Drops []Region
	// Ends are the forms of the first given value that no edit can keep.
	Ends []Form
	// Steady says that no checksum may follow from the change, so that no pod restarts for it.
	Steady bool
	// OnTarget says that only the target version of Kubernetes counts. What cannot run there may be deleted unseen.
	OnTarget bool
}

// Edited, as the At of a claim without a Want, stands for the candidate's first edit, in each template that runs it.
const Edited = -1

// A Setting is a key that has a value of some form.
type Setting struct {
	Path Path
	Form Form
}

// A Region is a field, and all below it, in the manifests of a claim's template.
// The step Each matches every item or entry.
type Region struct {
	Path Path
	// Beside starts the path at the mapping that holds the claim's site, which is
	// then a key. Otherwise it starts at the root of every manifest.
	Beside bool
}

// A Shift moves content. A From without a path stands for wherever the claim's
// site, or its given value, was printed.
type Shift struct{ From, To Region }

// A Want is false before the edits and true after them. It has one of Gone,
// Value, Literal and As: Printed. With a region alone, something must be there.
type Want struct {
	Region
	// Gone is a kind of problem that the region no longer has.
	Gone ProblemKind
	// Value is a value that arrives in the region, and Literal a constant that does.
	Value   Path
	Literal any
	As      Encoding
	// Inside, unless nil, says that the region holds a YAML document, and where in that it arrives.
	Inside Path
	// Like is a value that the templates read in the place of Value. They then render, in the region or without
	// one everywhere, as if Like were set to what Value is.
	Like Path
	// Lacks is text that is no longer printed.
	Lacks string
}

// A ProblemKind is a way in which a render is wrong, whatever has caused it.
type ProblemKind string

// The kinds of problem.
const (
	Fails        ProblemKind = "fails"         // a template stops with an error, or prints what is no YAML
	DuplicateKey ProblemKind = "duplicate-key" // a mapping has a key twice
	UnknownField ProblemKind = "unknown-field" // the object's type has no such field
	WrongType    ProblemKind = "wrong-type"    // the field holds another type
	MissingField ProblemKind = "missing-field" // a field that the API server demands is left out
	Mismatch     ProblemKind = "mismatch"      // a selector does not match its own pods
	Dangling     ProblemKind = "dangling"      // a mount has no volume, or a reference no object
	GoFormat     ProblemKind = "go-format"     // a string shows how Go prints a value: map[a:b], 1e+06
	Swallowed    ProblemKind = "swallowed"     // the given value renders as if it were not set
	// SuffixMatters is a render that differs where the version of Kubernetes has a suffix, as on a managed cluster.
	SuffixMatters ProblemKind = "suffix-matters"
)

// More forms, for the Given and Ends of claims.
const (
	Empty      Form = "no value"
	Absent     Form = "no value at all"
	Set        Form = "any value"
	Present    Form = "any value, be it empty"
	Collection Form = "a map or a list"
	AnyString  Form = "a string"
	Numeric    Form = "a number"
	Switch     Form = "true or false"
	Zero       Form = "0 or false"
	Awkward    Form = "a string that needs quotes"
	Quoted     Form = "a string that brings its own quotes"
	False      Form = "false"
	Wildcard   Form = "a wildcard host"
	// UsualNumber has the size that the chart shows, and LargeNumber is one that Go prints with an exponent.
	UsualNumber Form = "a number of the usual size"
	LargeNumber Form = "a number of a million or more"
	// FlagNumber is an integer, as --set makes it. In a values file every number is a float.
	FlagNumber Form = "a number from --set"
	// HandIndented is a string whose later lines are indented to make up for the template.
	HandIndented Form = "a string that is indented by hand"
	// Garbled is any form that the old templates spoil: it arrives with the wrong
	// type, in Go's syntax, or folded into the line before.
	Garbled Form = "a value that is garbled"
)
