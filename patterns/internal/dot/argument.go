package dot

import (
	"maps"
	"slices"
	"strconv"
	"text/template/parse"

	"chartmod/patterns/internal/spelling"
	"chartmod/patterns/internal/splice"
	"chartmod/rewrite"
	"chartmod/rewrite/change"
	"chartmod/rewrite/outline"
)

// A signature is what a helper expects of its argument.
type signature struct {
	keys   []string          // those that it reads, other than built-in names
	roots  map[string]string // a built-in name that it reads, by the key that must hold the top context; "" is the dot
	needed map[string]bool   // the keys that must hold a context, as it does not ask whether they are there
	whole  bool              // it hands the argument on, or ranges over it, so that any key may count
}

func signatureOf(helper *outline.Helper) *signature {
	s := &signature{roots: map[string]string{}, needed: map[string]bool{}}
	takes := helper.Takes()
	for _, read := range takes.Reads {
		if len(read.Path) == 0 {
			s.whole = s.whole || read.Use > outline.Probed
		} else {
			s.note(read.Path, read.Guards)
		}
	}
	for _, step := range takes.Steps {
		if step.Expr != nil {
			step.Expr.Visit(func(e *outline.Expr) { s.noteCall(e, step) })
		}
	}
	return s
}

// note takes in that the helper reads a path of its argument, under some conditions.
func (s *signature) note(path change.Path, guards *outline.Guard) {
	key := path[0]
	if !IsBuiltIn(key) && !slices.Contains(s.keys, key) {
		s.keys = append(s.keys, key)
	}
	switch {
	case IsBuiltIn(key):
		s.roots[""] = key
	case len(path) > 1 && IsBuiltIn(path[1]):
		s.roots[key] = path[1]
	default:
		return
	}
	asksForAKey := func(g *outline.Guard) bool {
		isTheKey := func(value *outline.Expr) bool { return len(value.Path) == 0 || value.Path.Equal(path[:1]) }
		return slices.ContainsFunc(g.Expr.Values(), isTheKey)
	}
	s.needed[key] = s.needed[key] || !slices.ContainsFunc(guards.All(), asksForAKey)
}

// noteCall notes the context that tpl is given, and the one whose method is called.
func (s *signature) noteCall(e *outline.Expr, step *outline.Step) {
	command, isCommand := e.Node.(*parse.CommandNode)
	switch {
	case !isCommand || !step.Holds(int(command.Pos)):
	case e.Is("tpl") && len(e.Args) == 2 && e.Args[1].Op == outline.Value && len(e.Args[1].Path) < 2:
		s.note(e.Args[1].Path.Child("Template"), step.Guards)
	case e.Is("call"):
		if method := step.Scope.Operand(command.Args[0]); method.Op == outline.Value && len(method.Path) > 0 {
			s.note(method.Path, step.Guards)
		}
	}
}

// A caller looks at the arguments of helpers.
type caller struct {
	*rewrite.Pass
	signatures map[*outline.Helper]*signature
	losses     []Loss
}

// Arguments matches an argument that lacks the top context which its helper or tpl needs, and a misspelt key of one.
func Arguments(pass *rewrite.Pass) []Loss {
	c := &caller{Pass: pass, signatures: map[*outline.Helper]*signature{}}
	var last *outline.Expr
	for _, o := range pass.Operands() {
		for _, call := range o.Calls {
			if call != last && call.Is("include", "tpl") && len(call.Args) == 2 && isFirstOf(o, call) {
				last = call
				c.check(o.Step, call)
			}
		}
	}
	return c.losses
}

// isFirstOf reports whether an operand is a call's argument, or starts the dict that is.
func isFirstOf(o outline.Operand, call *outline.Expr) bool {
	arg := call.Args[1]
	return arg == o.Expr || !arg.Borrowed && len(arg.Args) > 0 && arg.Args[0] == o.Expr
}

func (c *caller) check(step *outline.Step, call *outline.Expr) {
	arg := outline.Operand{Expr: call.Args[1], Step: step}
	if call.Is("tpl") {
		// A section may be given on purpose, for its own keys. A string's own value cannot be meant.
		isExpanded := func(value *outline.Expr) bool { return arg.Op == outline.Value && value.Path.Equal(arg.Path) }
		if slices.ContainsFunc(call.Args[0].Values(), isExpanded) {
			c.giveRoot(arg, "tpl", "Template")
		}
		return
	}
	name, _ := call.Included()
	helper := c.Helper(name)
	if helper == nil {
		return
	}
	if c.signatures[helper] == nil {
		c.signatures[helper] = signatureOf(helper)
	}
	s := c.signatures[helper]
	if arg.IsRoot() {
		c.wrapRoot(arg, name, s)
	} else if arg.Is("dict") && !arg.Borrowed {
		c.checkDict(arg, name, s)
	} else if builtIn := s.roots[""]; builtIn != "" && len(s.keys) == 0 {
		c.giveRoot(arg, "the helper "+name, builtIn)
	}
}

// wrapRoot puts the top context under the one key in which a helper looks for it.
func (c *caller) wrapRoot(arg outline.Operand, name string, s *signature) {
	keys := slices.Collect(maps.Keys(s.roots))
	if len(keys) == 1 && keys[0] != "" && s.needed[keys[0]] && arg.Node != nil {
		edit := replace(arg, "(dict "+strconv.Quote(keys[0])+" "+arg.Source()+")")
		message := "the helper " + name + " reads the top context from the key " + keys[0] + ", and is given no dict"
		c.losses = append(c.losses, Loss{Operand: arg, Edit: edit, Message: message})
	}
}

// giveRoot replaces a dot or a `$` that is not the top context.
func (c *caller) giveRoot(arg outline.Operand, callee, builtIn string) {
	variable, fields, isWritten := arg.Written()
	root, found := Root(arg.Step.Scope)
	if isWritten && len(fields) == 0 && len(variable) <= 1 && found && lacks(c.Pass, arg.Expr, builtIn) {
		message := callee + " needs the top context, and is given " + describe(arg.Expr)
		c.losses = append(c.losses, Loss{Operand: arg, Edit: replace(arg, root), Message: message})
	}
}

func (c *caller) checkDict(dict outline.Operand, name string, s *signature) {
	given, unread := map[string]*outline.Expr{}, map[string]*outline.Expr{}
	for pair := range slices.Chunk(dict.Args, 2) {
		key, isText := pair[0].Text()
		if !isText || len(pair) < 2 || pair[0].Borrowed {
			return
		}
		if given[key] = pair[1]; !slices.Contains(s.keys, key) && !IsBuiltIn(key) && !s.whole {
			unread[key] = pair[0]
		}
	}
	for _, key := range s.keys {
		builtIn := s.roots[key]
		if value := given[key]; value != nil {
			if builtIn != "" {
				c.giveRoot(outline.Operand{Expr: value, Step: dict.Step}, "the helper "+name, builtIn)
			}
			continue
		}
		isMeant := func(other string) bool {
			return spelling.Between(other, key) != spelling.None || builtIn != "" && given[other].IsRoot()
		}
		others := slices.Sorted(maps.Keys(unread))
		if i := slices.IndexFunc(others, isMeant); i >= 0 {
			wrong := outline.Operand{Expr: unread[others[i]], Step: dict.Step}
			message := "the helper " + name + " reads the key " + key + ", and is given " + others[i]
			isSure := spelling.Between(others[i], key) > spelling.Letter || builtIn != "" && given[others[i]].IsRoot()
			edit := replace(wrong, strconv.Quote(key))
			c.losses = append(c.losses, Loss{Operand: wrong, Edit: edit, Message: message, Sure: isSure})
		} else if s.needed[key] {
			c.addKey(dict, name, key, "")
		}
	}
	hasRoot := slices.ContainsFunc(dict.Args, (*outline.Expr).IsRoot) // Then it is the helper that has lost it.
	if builtIn := s.roots[""]; s.needed[builtIn] && given[builtIn] == nil && !hasRoot {
		c.addKey(dict, name, builtIn, "."+builtIn)
	}
}

// addKey gives a dict the top context, or a field of it, under a key that it lacks.
func (c *caller) addKey(dict outline.Operand, name, key, field string) {
	root, found := Root(dict.Step.Scope)
	if root == "." && field != "" {
		root = ""
	}
	if _, isCommand := dict.Node.(*parse.CommandNode); found && isCommand {
		edit := splice.Insert(dict.Step.File, dict.Span().End, " "+strconv.Quote(key)+" "+root+field)
		message := "the helper " + name + " reads the key " + key + ", which its argument lacks"
		c.losses = append(c.losses, Loss{Operand: dict, Edit: edit, Message: message})
	}
}
