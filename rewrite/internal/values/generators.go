package values

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

// A Row is what a README generator makes of one key. Its cells are Markdown.
type Row struct {
	Key, Type, Default, Description string
	Section                         string
}

// JSON encodes a value on one line, with <, > and & as they are.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil { // NaN
		return "null"
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// A param is one @param, @extra or @skip of Bitnami's generator.
type param struct {
	name, modifiers, description, section string
	line, nameEnd                         int
	extra, skip                           bool
	covers                                bool // the keys under it must have no @param
}

var paramLine = regexp.MustCompile(`^@(param|extra|skip)\s*(\S+)\s*(\[.*?\])?\s*(.*)$`)

func (f *File) listParams() []param {
	var params []param
	// The generator reads tags after ## only, or after # only where it is configured so.
	doubled := 0
	for _, l := range f.lines {
		if l.kind == comment && strings.HasPrefix(l.body, "@param") {
			doubled += count(l.marks == 2) - count(l.marks == 1)
		}
	}
	section, marks := "", 1+count(doubled >= 0)
	for n, l := range f.lines {
		if l.kind != comment || l.marks != marks || !strings.HasPrefix(l.body, "@") {
			continue
		}
		if name, ok := strings.CutPrefix(l.body, "@section"); ok {
			section = strings.TrimSpace(name)
		}
		start := l.start + l.depth + l.marks
		if match := paramLine.FindStringSubmatch(f.text[start:l.end]); match != nil {
			tag, name := match[1], match[2]
			params = append(params, param{
				name: name, modifiers: match[3], description: match[4], section: section,
				line: n, nameEnd: start + 1 + len(tag) + strings.Index(match[0][1+len(tag):], name) + len(name),
				extra: tag == "extra", skip: tag == "skip", covers: tag == "skip" || tag == "param" && match[3] != "",
			})
		}
	}
	return params
}

func (f *File) paramsByName() map[string]param {
	byName := map[string]param{}
	for _, p := range f.listParams() {
		if old, known := byName[p.name]; !known || old.extra {
			byName[p.name] = p
		}
	}
	return byName
}

// isCovered reports whether Bitnami's generator would refuse an @param under a section.
func (f *File) isCovered(section *entry) bool {
	for e := section; e.key != nil; e = e.parent {
		if p, ok := f.params()[strings.Join(e.path(), ".")]; ok && (p.covers || !p.extra && len(e.children) == 0) {
			return true
		}
	}
	return false
}

// BitnamiRows returns the rows of Bitnami's readme-generator, in its order.
// Default is right for the keys that maps lead to; it is not used for others.
func (f *File) BitnamiRows() []Row {
	var rows []Row
	for _, p := range f.listParams() {
		if p.skip || p.section == "" {
			continue
		}
		row := Row{Key: p.name, Description: p.description, Section: p.section}
		if !p.extra {
			row.Default = "`" + f.bitnamiDefault(p) + "`"
		}
		rows = append(rows, row)
	}
	return rows
}

func (f *File) bitnamiDefault(p param) string {
	text := "nil"
	if e, rest := f.reach(strings.Split(p.name, ".")); len(rest) == 0 && !isNull(e.value) && len(e.children) == 0 {
		value := asWritten(e.value)
		if text = JSON(value); e.value.Tag == "!!str" && value != "" {
			text = e.value.Value
		}
	}
	modifiers := strings.Trim(p.modifiers, "[]")
	for modifier := range strings.SplitSeq(modifiers, ",") {
		modifier = strings.TrimSpace(modifier)
		if value, ok := strings.CutPrefix(modifier, "default:"); ok {
			text = strings.TrimSpace(value)
		} else if (modifier == "array" || modifier == "object" || modifier == "string") && !strings.HasSuffix(modifiers, "nullable") {
			text = Empty(change.Key{Types: []change.Type{change.Type(modifier)}})
		}
	}
	return text
}

// asWritten decodes a node as the generators do: YAML 1.2, with << as a key like any other.
func asWritten(node *yaml.Node) any {
	switch node.Kind {
	case yaml.AliasNode:
		return asWritten(node.Alias)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = asWritten(item)
		}
		return items
	case yaml.MappingNode:
		section := map[string]any{}
		for i := 0; i+1 < len(node.Content); i += 2 {
			section[node.Content[i].Value] = asWritten(node.Content[i+1])
		}
		return section
	}
	var value any
	if node.Tag == "!!timestamp" || node.Decode(&value) != nil {
		return node.Value
	}
	return value
}

func helmDocsKey(path change.Path) string {
	return strings.Join(mapped(path, func(step string) string {
		if strings.ContainsAny(step, ". ") {
			return `"` + step + `"`
		}
		return step
	}), ".")
}

var (
	describedKey  = regexp.MustCompile(`^\s*#\s*(.*)\s+--\s*(.*)$`)
	describedType = regexp.MustCompile(`^\((.+?)\)\s*(.*)$`)
	helmDocsTypes = map[string]string{"!!map": "object", "!!seq": "list", "!!bool": "bool", "!!int": "int", "!!float": "float"}
)

// readHelmDocs reads comment lines as helm-docs 1.14 does. Key is set where they name one.
func readHelmDocs(lines []string) Row {
	for i := len(lines) - 1; i > 0; i-- {
		if strings.HasPrefix(lines[i], "# --") {
			lines = lines[i:]
			break
		}
	}
	var row Row
	for i, text := range lines {
		if match := describedKey.FindStringSubmatch(text); match != nil {
			row.Key, row.Description, lines = match[1], match[2], lines[i:]
			break
		}
	}
	if match := describedType.FindStringSubmatch(row.Description); match != nil {
		row.Type, row.Description = match[1], match[2]
	}
	description, joint := []string{row.Description}, " "
	for _, text := range lines[1:] {
		text, isComment := strings.CutPrefix(strings.TrimLeft(text, " \t"), "#")
		if value, ok := strings.CutPrefix(text, " @default -- "); ok {
			row.Default = value
		} else if value, ok := strings.CutPrefix(text, " @section -- "); ok {
			row.Section = value
		} else if value, ok := strings.CutPrefix(text, " @notationType -- "); ok {
			row.Type = cmp.Or(row.Type, value)
		} else if strings.HasPrefix(text, " @raw") {
			joint = "\n"
		} else if isComment {
			description = append(description, joint, strings.TrimPrefix(text, " "))
		}
	}
	row.Description = strings.Join(description, "")
	return row
}

// HelmDocsRows returns the rows of helm-docs, in the order of the file.
// The file must load, so that its aliases are known to be finite.
func (f *File) HelmDocsRows() []Row {
	named := map[string]Row{}
	for n := 0; n < len(f.lines); n++ {
		if !strings.Contains(f.lines[n].body, " --") {
			continue
		}
		if match := describedKey.FindStringSubmatch(f.textOf(n)); match != nil && match[1] != "" {
			var lines []string
			for ; f.is(n, comment); n++ {
				lines = append(lines, f.textOf(n))
			}
			if len(lines) > 0 {
				row := readHelmDocs(lines)
				named[row.Key] = row
			}
		}
	}
	var rows []Row
	var walk func(name string, key, value *yaml.Node, leaves bool)
	walk = func(name string, key, value *yaml.Node, leaves bool) {
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		if strings.Contains(key.HeadComment, "@ignore") {
			return
		}
		var own Row
		if strings.Contains(key.HeadComment, "# --") {
			if own = readHelmDocs(strings.Split(key.HeadComment, "\n")); own.Key != "" {
				own = Row{}
			}
		}
		given, isNamed := named[name]
		if name != "" && (isNamed || own.Description != "" || leaves && len(value.Content) == 0) {
			row := Row{
				Key: name, Type: cmp.Or(given.Type, own.Type, helmDocsTypes[value.Tag], "string"), Default: cmp.Or(given.Default, own.Default),
				Description: cmp.Or(given.Description, own.Description), Section: cmp.Or(given.Section, own.Section),
			}
			if row.Default == "" && isNull(value) {
				row.Default = "`nil`"
			} else if row.Default == "" {
				row.Default = "`" + JSON(asWritten(value)) + "`"
			}
			rows, leaves = append(rows, row), false
		}
		for i, child := range value.Content {
			if value.Kind == yaml.SequenceNode {
				walk(fmt.Sprintf("%s[%d]", name, i), child, child, leaves)
			} else if i%2 == 1 {
				key := value.Content[i-1]
				walk(strings.TrimPrefix(name+"."+helmDocsKey(change.Path{key.Value}), "."), key, child, leaves)
			}
		}
	}
	root, _ := f.reach(nil)
	walk("", &yaml.Node{}, root.value, true)
	return rows
}
