package values

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"chartmod/rewrite/change"
)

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
	helmDocsTypes = map[string]string{
		"!!map": "object", "!!seq": "list", "!!bool": "bool", "!!int": "int", "!!float": "float",
	}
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
	table := helmDocsTable{named: f.namedRows()}
	root, _ := f.reach(nil)
	table.walk("", &yaml.Node{}, root.value, true)
	return table.rows
}

// namedRows reads the comments that name their key, as `# a.b -- Text` does.
func (f *File) namedRows() map[string]Row {
	named := map[string]Row{}
	for n := 0; n < len(f.lines); n++ {
		if !f.is(n, comment) || !strings.Contains(f.lines[n].body, " --") {
			continue
		}
		if match := describedKey.FindStringSubmatch(f.textOf(n)); match != nil && match[1] != "" {
			var lines []string
			for ; f.is(n, comment); n++ {
				lines = append(lines, f.textOf(n))
			}
			row := readHelmDocs(lines)
			named[row.Key] = row
		}
	}
	return named
}

// A helmDocsTable gathers the rows of a file.
type helmDocsTable struct {
	named map[string]Row
	rows  []Row
}

// walk adds the rows of a key and of those in it. Without leaves, only keys that have a description get one.
func (t *helmDocsTable) walk(name string, key, value *yaml.Node, leaves bool) {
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
	given, isNamed := t.named[name]
	if name != "" && (isNamed || own.Description != "" || leaves && len(value.Content) == 0) {
		t.rows, leaves = append(t.rows, helmDocsRow(name, value, given, own)), false
	}
	for i, child := range value.Content {
		if value.Kind == yaml.SequenceNode {
			t.walk(fmt.Sprintf("%s[%d]", name, i), child, child, leaves)
		} else if i%2 == 1 {
			key := value.Content[i-1]
			t.walk(strings.TrimPrefix(name+"."+helmDocsKey(change.Path{key.Value}), "."), key, child, leaves)
		}
	}
}

// helmDocsRow fills each cell from the comment that names the key, or else from its own, or else from its value.
func helmDocsRow(name string, value *yaml.Node, given, own Row) Row {
	row := Row{
		Key:         name,
		Type:        cmp.Or(given.Type, own.Type, helmDocsTypes[value.Tag], "string"),
		Default:     cmp.Or(given.Default, own.Default),
		Description: cmp.Or(given.Description, own.Description),
		Section:     cmp.Or(given.Section, own.Section),
	}
	if row.Default == "" && isNull(value) {
		row.Default = "`nil`"
	} else if row.Default == "" {
		row.Default = "`" + JSON(asWritten(value)) + "`"
	}
	return row
}
