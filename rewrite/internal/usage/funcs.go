package usage

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"chartmod/rewrite/change"
	"chartmod/rewrite/tmpl"
)

// call returns what a function may give. One that is not listed may read all of its arguments.
func (f *flow) call(name string, args []value) value {
	switch last := len(args) - 1; {
	case name == "dict":
		made := newDict(map[string]value{})
		for i := 0; i < last; i += 2 {
			made.store(args[i].keys(), args[i+1])
		}
		return made
	case name == "list", name == "tuple":
		made := newDict(map[string]value{})
		for i, arg := range args {
			made.store([]string{strconv.Itoa(i)}, arg)
		}
		return made
	case last < 0:
		return anything
	case is(name, "and or default coalesce required deepCopy mustDeepCopy omit pick unset ternary"):
		return union(args...)
	case is(name, "not empty kindIs typeIs kindOf typeOf typeIsLike"):
		return anything
	case is(name, "index get"):
		return f.index(args[0], args[1:])
	case name == "hasKey":
		f.index(args[0], args[1:])
		return anything
	case name == "dig" && last > 1:
		return union(args[last-1], f.index(args[last], args[:last-1]))
	case is(name, "first last mustFirst mustLast"):
		return args[0].field(change.Each)
	case name == "set" && last == 2:
		f.pour(args[0], args[2])
		args[0].store(args[1].keys(), union(args[2], anything))
		return args[0]
	case is(name, "merge mustMerge mergeOverwrite mustMergeOverwrite"):
		sources := union(args[1:]...)
		f.pour(args[0], sources)
		for _, d := range args[0].dicts {
			d.merged = union(d.merged, sources)
		}
		return union(args...)
	case name == "include" && last == 1:
		f.include(args[0], args[1])
		return anything
	case name == "tpl" && last == 1:
		args[0].lose()
		f.pour(value{}, args[1])
		f.enter("", f.embedded, args[1])
		return anything
	}
	union(args...).lose()
	switch {
	case is(name, "splitList split") && slices.Equal(args[0].texts, []string{"."}):
		return value{texts: anything.texts, dotted: true}
	case name == "print":
		return format(strings.Repeat("%s", len(args)), args)
	case name == "printf" && len(args[0].strings()) == 1:
		return format(args[0].strings()[0], args[1:])
	}
	return anything
}

func is(name, names string) bool { return strings.Contains(" "+names+" ", " "+name+" ") && name != "" }

func (v value) store(keys []string, entry value) {
	for _, d := range v.dicts {
		for _, key := range keys {
			d.entries[key] = union(d.entries[key], entry)
		}
	}
}

// pour notes that a value is put into another, which others may hold too. Its
// sections are lost. A chart's whole .Values stay in sight in a dict.
func (f *flow) pour(into, v value) {
	v.visit(func(n *node) {
		n.whole = n.whole || len(into.nodes) > 0 || !slices.Contains(f.sections, n)
	}, map[*dict]bool{})
}

func (f *flow) index(v value, keys []value) value {
	for _, key := range keys {
		if key.dotted {
			f.walkPaths(v)
			return anything
		}
		var found value
		for _, name := range key.keys() {
			if _, err := strconv.Atoi(name); err == nil { // an item, or a key that is a number
				found = union(found, value{nodes: v.nodes}.field(change.Each), value{dicts: v.dicts, texts: v.texts}.field(name))
			} else {
				found = union(found, v.field(name))
			}
		}
		v = found
	}
	return v
}

// walkPaths stands for a loop that looks up "auth.password" step by step. The
// path may be any string of the chart or the values.
func (f *flow) walkPaths(from value) {
	value{dicts: from.dicts}.lose()
	for _, n := range from.nodes {
		for word := range f.words {
			path := change.ParsePath(word)
			for i, step := range path {
				if strings.Contains(step, "%") {
					path[i] = change.Each
				}
			}
			if path.Last() != change.Each {
				n.descend(path, true).whole = true
			}
		}
	}
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

func format(layout string, args []value) value {
	return value{texts: []string{verb.ReplaceAllStringFunc(layout, func(verb string) string {
		if verb != "%s" || len(args) == 0 || len(args[0].strings()) > 1 {
			args = nil
			return hole
		}
		text := args[0].strings()[0]
		args = args[1:]
		return text
	})}}
}

// include follows every helper or file that the name may be.
func (f *flow) include(name, dot value) {
	for _, text := range name.strings() {
		names := []string{text}
		if _, file, ok := strings.Cut(text, "/templates/"); ok {
			text = "/templates/" + file
		}
		if f.helpers[names[0]] == nil {
			pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(text), hole, ".*") + "$")
			names = slices.DeleteFunc(slices.Sorted(maps.Keys(f.helpers)), func(name string) bool {
				return err != nil || !pattern.MatchString(name)
			})
		}
		if len(names) == 0 && f.partial {
			dot.lose()
		}
		if len(names) == 1 {
			f.enter(names[0], f.helpers[names[0]], dot)
			continue
		}
		// They count as one helper, or each that leads back here would be followed into all the others.
		var bodies [][]*tmpl.Node
		for _, name := range names {
			bodies = append(bodies, f.helpers[name]...)
		}
		f.enter(text, bodies, dot)
	}
}

// keyBytesPerStep is how much of an argument takes as long to spell out as a step takes.
const keyBytesPerStep = 20

// maxRecursion is how deep a helper is followed into itself. One whose name is computed is not.
const maxRecursion = 2

func (f *flow) enter(name string, bodies [][]*tmpl.Node, dot value) {
	var key strings.Builder
	key.WriteString(name)
	dot.identity(&key, map[*dict]bool{})
	if f.steps += key.Len() / keyBytesPerStep; f.done[key.String()] {
		return
	}
	f.done[key.String()] = true
	depth := 0
	for _, call := range f.calls {
		if call == name {
			depth++
		}
	}
	if depth == maxRecursion || depth > 0 && strings.Contains(name, hole) {
		f.pour(value{}, dot)
		return
	}
	grown := f.grown // a helper cannot assign to its caller's variables
	f.calls = append(f.calls, name)
	for _, body := range bodies {
		f.run(body, dot)
	}
	f.calls, f.grown = f.calls[:len(f.calls)-1], grown
}
