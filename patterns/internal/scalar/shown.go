package scalar

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// shown returns what the chart shows for a value: its default and its example, or all such entries or items.
func shown(pass *rewrite.Pass, path change.Path) []any {
	i := slices.Index(path, change.Each)
	if i < 0 {
		i = len(path)
	}
	about := pass.About(path[:i])
	values := slices.Concat(below(pass.Default(path[:i]), path[i:]), below(about.Example, path[i:]))
	if i < len(path) {
		values = append(values, below(about.Entries, path[i:])...)
	}
	return slices.DeleteFunc(values, func(value any) bool { return value == nil || value == "" })
}

func below(value any, path change.Path) []any {
	if len(path) == 0 {
		return []any{value}
	}
	children, _ := value.([]any)
	if section, isMap := value.(map[string]any); isMap && path[0] != change.Each {
		children = []any{section[path[0]]}
	} else if isMap {
		for _, key := range slices.Sorted(maps.Keys(section)) {
			children = append(children, section[key])
		}
	}
	var found []any
	for _, child := range children {
		found = append(found, below(child, path[1:])...)
	}
	return found
}

// shownNumbers returns the numbers among what the chart shows for a value.
func shownNumbers(pass *rewrite.Pass, path change.Path) (numbers []float64) {
	for _, value := range shown(pass, path) {
		if number, ok := value.(float64); ok {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// docs returns what values.yaml, the schema and the README say of a value.
func docs(pass *rewrite.Pass, path change.Path) string {
	about := pass.About(path)
	return about.Comment + "\n" + about.Prose
}

var (
	numberName = regexp.MustCompile(
		`^(port|replicas|(max|min|num)[A-Z]\w*)$|[a-z](Port|PortNumber|Count|Seconds|Millis|Bytes|Threads|Retries)$`)
	// unitName is the end of a name whose value often has a unit, as in maxHeapSize: 512m.
	unitName    = regexp.MustCompile(`(?i)(size|memory|heap|age|time|timeout|duration|interval|version|level|policy)$`)
	numberWords = regexp.MustCompile(`(?i)\bnumber of\b|\bin (milli)?seconds\b`)
)

// isNumber reports whether the chart takes a value for a number. Where it shows no value, its words decide.
func isNumber(pass *rewrite.Pass, path change.Path) bool {
	if values := shown(pass, path); len(values) > 0 {
		return len(shownNumbers(pass, path)) > 0
	}
	if types := pass.About(path).SchemaTypes; len(types) > 0 {
		return slices.Contains(types, change.Integer) || slices.Contains(types, change.Number)
	}
	isNamed := numberName.MatchString(path.Last()) && !unitName.MatchString(path.Last())
	return isNamed || numberWords.MatchString(pass.About(path).Prose)
}

// isSwitch reports whether the chart shows a value as true or false.
func isSwitch(pass *rewrite.Pass, path change.Path) bool {
	isBoolean := func(value any) bool { return change.TypeOf(value) == change.Boolean }
	return slices.ContainsFunc(shown(pass, path), isBoolean) ||
		slices.Contains(pass.About(path).SchemaTypes, change.Boolean)
}

// refusesStrings reports whether the chart's schema lets no string in, so that nobody can have put quotes in one.
func refusesStrings(pass *rewrite.Pass, path change.Path) bool {
	types := pass.About(path).SchemaTypes
	return len(types) > 0 && !slices.Contains(types, change.String)
}

// otherScalar is a word that YAML 1.1, as Kubernetes reads it, takes for a number or a switch.
var otherScalar = regexp.MustCompile(
	`^([-+]?(\d[\d_]*(\.\d*)?|\.\d+)([eE][-+]?\d+)?|0x[\da-fA-F]+|(?i:true|false|yes|no|on|off|y|n))$`)

// losesItsType reports whether a value that is printed bare arrives as a number or a switch.
func losesItsType(value any) bool {
	if text, isText := value.(string); isText {
		return otherScalar.MatchString(strings.TrimSpace(text))
	}
	return isNumberOrSwitch(value)
}

func isNumberOrSwitch(value any) bool {
	return change.TypeOf(value) == change.Number || change.TypeOf(value) == change.Boolean
}

// numeric are the functions that return a number or a switch.
var numeric = append([]string{
	"add", "add1", "sub", "mul", "div", "mod", "max", "min", "addf", "subf", "mulf", "divf", "floor", "ceil", "round",
	"int", "int64", "float64", "atoi", "len", "randNumeric", "unixEpoch",
}, comparisons...)

// comparisons are the functions that give true or false.
var comparisons = []string{
	"eq", "ne", "lt", "le", "gt", "ge", "not", "empty", "has", "hasKey", "contains", "hasPrefix", "hasSuffix",
	"semverCompare",
}

// results returns the expressions of which one is what a pipeline prints, as far as that can be told.
func results(pass *rewrite.Pass, e *outline.Expr) []*outline.Expr {
	const most = 40
	var found []*outline.Expr
	for queue := []*outline.Expr{e}; len(queue) > 0 && len(found)+len(queue) < most; queue = queue[1:] {
		if next := alternatives(pass, queue[0]); len(next) > 0 && len(queue) < most {
			queue = append(queue, next...)
			found = append(found, nil) // It counts towards the limit, as a helper may call itself.
		} else {
			found = append(found, queue[0])
		}
	}
	return slices.DeleteFunc(found, func(e *outline.Expr) bool { return e == nil })
}

// alternatives returns the expressions of which a call hands one on as it is, or nil.
func alternatives(pass *rewrite.Pass, e *outline.Expr) []*outline.Expr {
	options := e.Options
	switch last := len(e.Args) - 1; {
	case e.Op == outline.Choice:
	case last < 0:
		return nil
	case e.Is("default", "coalesce", "or", "and"):
		return e.Args
	case e.Is("ternary"):
		return e.Args[:last]
	case e.Is("tpl"):
		return e.Args[:1]
	case e.Is("required", "toString", "trim", "lower", "upper"), e.Is("print") && last == 0:
		return e.Args[last:]
	case e.Is("printf") && last == 1 && slices.Contains([]any{"%s", "%d", "%v"}, e.Args[0].Literal):
		return e.Args[last:]
	case e.Is("printf") && last == 0:
		return e.Args
	case e.Is("include") && pass.Expand(e) != nil:
		options = pass.Expand(e).Outputs
	}
	var all []*outline.Expr
	for _, option := range options {
		isJoined := func(other outline.Option) bool { return other.Expr != option.Expr && other.Guards == option.Guards }
		if e.Op == outline.Choice || !slices.ContainsFunc(options, isJoined) {
			all = append(all, option.Expr)
		}
	}
	return all
}
