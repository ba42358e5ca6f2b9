package usage

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/chart"
	"chartmod/rewrite/outline"
	"chartmod/rewrite/tmpl"
)

const (
	// maxSteps bounds the work on a chart, which is blind beyond it.
	maxSteps = 2_000_000
	// maxPasses is how often a loop is gone through before what it still assigns counts as lost.
	maxPasses = 3
)

// A flow follows values through every branch of a chart's templates.
type flow struct {
	root     *node
	sections []*node                   // the .Values of each part
	helpers  map[string][][]*tmpl.Node // files too; every definition of a name
	embedded [][]*tmpl.Node            // the strings and files that tpl may be given
	words    map[string]bool           // the strings that may be the path of a value
	partial  bool                      // a dependency is not known, nor are its helpers

	done    map[string]bool
	calls   []string
	steps   int
	grown   int // counts the assignments that gave a variable more to be
	lastLap bool
}

// Of returns the usage of a chart. The user's values count for the templates in
// their strings. A template that does not parse gives a *change.Fault.
func Of(parts []chart.Part, user ...map[string]any) (*Usage, error) {
	f := &flow{root: &node{}, helpers: map[string][][]*tmpl.Node{}, words: map[string]bool{}, done: map[string]bool{}}
	for _, values := range user {
		f.collect(values)
	}
	tops := map[string]value{}
	var runs []func()
	for _, part := range parts {
		section := f.root.child(part.Section...)
		f.sections = append(f.sections, section)
		for _, path := range append(slices.Clip(part.HelmReads), change.Path{"global"}) {
			section.child(path...).whole = true
		}
		if part.Unknown {
			section.whole, f.partial = true, true
			continue
		}
		top := newDict(map[string]value{
			"Values": {nodes: []*node{section}}, "Subcharts": newDict(map[string]value{}), change.Each: anything,
		})
		if tops[part.Section.String()] = top; len(part.Section) > 0 {
			tops[part.Section.Parent().String()].field("Subcharts").store([]string{part.Section.Last()}, top)
		}
		f.collect(part.Defaults)
		for _, name := range slices.Sorted(maps.Keys(part.Files)) {
			if !strings.HasSuffix(name, ".md") && !strings.HasSuffix(name, ".md.gotmpl") && !strings.HasPrefix(name, "ci/") {
				f.collect(part.Files[name])
			}
		}
		for _, name := range slices.Sorted(maps.Keys(part.Templates)) {
			file, err := tmpl.Parse(name, part.Templates[name])
			if err != nil {
				return nil, err
			}
			f.define(file)
			if f.helpers["/"+name] = append(f.helpers["/"+name], file.Nodes); !outline.IsPartial(name) {
				runs = append(runs, func() { f.run(file.Nodes, top) })
			}
		}
	}
	for _, run := range runs {
		run()
	}
	f.root.whole = f.root.whole || f.steps > maxSteps
	return &Usage{f.root}, nil
}

func (f *flow) define(file *tmpl.File) {
	for _, node := range file.Defines {
		f.helpers[node.Name] = append(f.helpers[node.Name], node.Branches[0].Body)
	}
	for node := range tmpl.Walk(file.Nodes) {
		for _, pipe := range node.Pipes() {
			for command := range tmpl.Commands(pipe) {
				for _, arg := range command.Args {
					if literal, ok := arg.(*parse.StringNode); ok {
						f.collect(literal.Text)
					}
				}
			}
		}
	}
}

var (
	pathLike = regexp.MustCompile(`^[\w%-]+(\.[\w%-]+)*$`)
	mention  = regexp.MustCompile(`\.Values\b((?:\.\w+)*)`)
)

// collect notes the strings that may be given to tpl, or be split into a path.
func (f *flow) collect(data any) {
	switch data := data.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if strings.Contains(key, "{{") {
				f.collect(key)
			}
			f.collect(data[key])
		}
	case []any:
		for _, item := range data {
			f.collect(item)
		}
	case string:
		if !strings.Contains(data, "{{") {
			if pathLike.MatchString(data) {
				f.words[data] = true
			}
			return
		}
		if file, err := tmpl.Parse("", data); err == nil {
			f.embedded = append(f.embedded, file.Nodes)
			f.define(file)
			return
		}
		// It may be a piece of a template, such as a format for printf.
		for _, m := range mention.FindAllStringSubmatch(data, -1) {
			if file, err := tmpl.Parse("", "{{ .Values"+m[1]+" }}"); err == nil {
				f.embedded = append(f.embedded, file.Nodes)
			}
		}
	}
}

// A scope is the dot and the variables at one place.
type scope struct {
	dot  value
	vars *variable
}

type variable struct {
	name string
	value
	outer *variable
}

func (s scope) find(name string) *variable {
	for v := s.vars; v != nil; v = v.outer {
		if v.name == name {
			return v
		}
	}
	return &variable{}
}

func (f *flow) run(body []*tmpl.Node, dot value) {
	f.nodes(body, scope{dot, &variable{name: "$", value: dot}})
}

func (f *flow) nodes(nodes []*tmpl.Node, s scope) {
	for _, node := range nodes {
		if f.steps++; f.steps > maxSteps {
			return
		}
		switch node.Kind {
		case tmpl.Action:
			v := f.pipe(node.Tag.Pipe, s)
			if s = f.bind(node.Tag.Pipe, v, s); len(node.Tag.Pipe.Decl) == 0 {
				v.lose()
			}
		case tmpl.Template, tmpl.Block:
			f.include(value{texts: []string{node.Name}}, f.pipe(node.Tag.Pipe, s))
		case tmpl.If, tmpl.With, tmpl.Range:
			f.branches(node, s)
		}
	}
}

func (f *flow) bind(pipe *parse.PipeNode, v value, s scope) scope {
	for i, name := range slices.Backward(pipe.Decl) {
		if i < len(pipe.Decl)-1 {
			v = anything // the key of a range
		}
		if !pipe.IsAssign {
			s.vars = &variable{name.Ident[0], v, s.vars}
			continue
		}
		known := s.find(name.Ident[0])
		before := known.value
		known.value = union(before, v)
		hasMore := len(known.nodes) > len(before.nodes) || len(known.texts) > len(before.texts)
		hasFirstDict := len(before.dicts) == 0 && len(v.dicts) > 0
		if hasMore || hasFirstDict {
			if f.grown++; f.lastLap {
				known.lose()
				known.value = union(known.value, anything)
			}
		}
	}
	return s
}

func (f *flow) branches(node *tmpl.Node, s scope) {
	for _, branch := range node.Branches {
		inner := s
		if pipe := branch.Tag.Pipe; pipe != nil {
			v := f.pipe(pipe, s)
			if branch.Kind == tmpl.Range {
				v = v.field(change.Each)
			}
			s = f.bind(pipe, v, s)
			if inner = s; branch.Kind != tmpl.If {
				inner.dot = v
			}
		}
		outside := f.lastLap
		for pass := 1; pass <= maxPasses; pass++ {
			grown := f.grown
			f.lastLap = outside || pass == maxPasses
			if f.nodes(branch.Body, inner); branch.Kind != tmpl.Range || f.grown == grown {
				break
			}
		}
		f.lastLap = outside
	}
}

func (f *flow) pipe(pipe *parse.PipeNode, s scope) value {
	if pipe == nil {
		return value{}
	}
	var piped []value
	for _, command := range pipe.Cmds {
		var args []value
		for _, arg := range command.Args[1:] {
			args = append(args, f.operand(arg, s))
		}
		args = append(args, piped...)
		if function, named := command.Args[0].(*parse.IdentifierNode); named {
			piped = []value{f.call(function.Ident, args)}
		} else if piped = []value{f.operand(command.Args[0], s)}; len(args) > 0 { // a method
			piped = []value{f.call("", args)}
		}
	}
	return union(piped...)
}

func (f *flow) operand(node parse.Node, s scope) value {
	fields := func(v value, names []string) value {
		for _, name := range names {
			v = v.field(name)
		}
		return v
	}
	switch node := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return fields(s.dot, node.Ident)
	case *parse.VariableNode:
		return fields(s.find(node.Ident[0]).value, node.Ident[1:])
	case *parse.ChainNode:
		return fields(f.operand(node.Node, s), node.Field)
	case *parse.PipeNode:
		return f.pipe(node, s)
	case *parse.IdentifierNode:
		return f.call(node.Ident, nil)
	case *parse.StringNode:
		return value{texts: []string{node.Text}}
	case *parse.NumberNode:
		return value{texts: []string{node.Text}}
	default:
		return anything
	}
}
