package change

// A Type is a type of value, by its name in JSON Schema.
type Type string

// The types of values.
const (
	String  Type = "string"
	Object  Type = "object"
	Array   Type = "array"
	Boolean Type = "boolean"
	Integer Type = "integer"
	Number  Type = "number"
)

// A Key is a value that an edit adds or widens, and that the chart's
// values.yaml, schema and README must therefore describe.
type Key struct {
	Path Path // a widened key may have Each steps
	// Types are the types that the templates take after the edit. The first
	// gives a new key its empty default.
	Types []Type
	// Description is one sentence of plain text. For a new key it is the whole
	// comment; for a widened key it is added to the comment that is there.
	Description string
	// Widened marks a key that templates read already, and that now takes more
	// types. Other keys are declared wherever the chart does not declare them yet.
	Widened bool
	// PlainJSON marks a widened key whose JSON no longer needs its quotes
	// escaped, so that pre-escaped examples become plain ones.
	PlainJSON bool
	// Commented marks a new key that values.yaml must show commented out, as
	// even its empty default would change the render.
	Commented bool
}

// About is what a chart's values.yaml, schema and README say of one value.
type About struct {
	Declared  bool   // values.yaml has the key
	Commented bool   // values.yaml has the key only in a comment
	Comment   string // the comments above, beside and below the key, without their markers
	// Example is the value that comments show for the key, decoded as Helm
	// decodes values; nil where they show none.
	Example any
	// Entries are the values of the keys that are commented out among a section's own.
	Entries     map[string]any
	SchemaTypes []Type
	// Prose is the schema's description, and the cells of the README's row
	// other than the key's own.
	Prose string
}

// Mentioned reports whether values.yaml has the key, be it in a comment, or the docs describe it.
func (a About) Mentioned() bool { return a.Declared || a.Commented || a.Prose != "" }

// A Note is what a README says about a chart's pods, beyond its rows.
type Note struct {
	Title string // the heading, where the note needs one
	// Sentences are plain text, in which only `code spans` are markup.
	Sentences []string
}

// TypeOf returns the type of a decoded value, or "" for nil.
func TypeOf(value any) Type {
	switch value.(type) {
	case nil:
		return ""
	case map[string]any:
		return Object
	case []any:
		return Array
	case string:
		return String
	case bool:
		return Boolean
	default:
		return Number
	}
}

// Collection reports whether the type is a map or a list.
func (t Type) Collection() bool { return t == Object || t == Array }
