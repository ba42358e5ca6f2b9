// Package document reads what a chart's values.yaml, schema and README say of
// its values, and documents new and widened ones in all three.
package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"chartmod/rewrite/change"
	"chartmod/rewrite/internal/readme"
	"chartmod/rewrite/internal/schema"
	"chartmod/rewrite/internal/values"
)

// A Source gives access to a chart's files. Locked and Above may be nil.
type Source struct {
	// Read returns a chart-relative file as it is saved, even if .helmignore lists it.
	Read func(name string) ([]byte, bool)
	// Names are the files in the chart's top folder.
	Names []string
	// Locked reports whether a file must not be edited.
	Locked func(name string) bool
	// Above returns the nearest file of that name in the folders above the chart.
	Above func(name string) ([]byte, bool)
}

// Docs are the documents of one chart, each parsed when it is first needed.
// They are not safe for concurrent use.
type Docs struct {
	src    Source
	values func() (*values.File, error)
	schema func() (*schema.File, error) // nil where there is none
	readme func() *readme.File          // nil where there is none
	about  map[string]change.About
}

// Open returns the documents of a chart. It reads nothing yet.
func Open(src Source) *Docs {
	if src.Locked == nil {
		src.Locked = func(string) bool { return false }
	}
	if src.Above == nil {
		src.Above = func(string) ([]byte, bool) { return nil, false }
	}
	d := &Docs{src: src, about: map[string]change.About{}}
	d.values = sync.OnceValues(func() (*values.File, error) { return values.Parse(d.text(values.Name)) })
	d.schema = sync.OnceValues(func() (*schema.File, error) {
		if text := d.text(schema.Name); strings.Trim(text, change.BOM+" \t\r\n") != "" {
			return schema.Parse(text)
		}
		return nil, nil
	})
	d.readme = sync.OnceValue(func() *readme.File { return d.markdown(d.named("README.md")) })
	return d
}

func (d *Docs) text(name string) string {
	data, _ := d.src.Read(name)
	return string(data)
}

// named returns the chart's spelling of a file's name, or "" where it has no such file.
func (d *Docs) named(name string) string {
	if slices.Contains(d.src.Names, name) {
		return name
	}
	if i := slices.IndexFunc(d.src.Names, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
		return d.src.Names[i]
	}
	return ""
}

func (d *Docs) markdown(name string) *readme.File {
	if name == "" {
		return nil
	}
	data, ok := d.src.Read(name)
	if !ok || isUTF16(data) {
		return nil
	}
	return readme.Parse(name, string(data))
}

// UTF16Readme returns the name of the README if it is saved as UTF-16, and so is neither read nor edited.
func (d *Docs) UTF16Readme() string {
	if name := d.named("README.md"); name != "" && isUTF16([]byte(d.text(name))) {
		return name
	}
	return ""
}

// isUTF16 looks for a byte order mark, or else for the NUL that is half of any ASCII character.
func isUTF16(data []byte) bool {
	start := string(data[:min(len(data), 2)])
	return start == "\xff\xfe" || start == "\xfe\xff" || strings.Contains(start, "\x00")
}

// Check returns a *change.Fault where Helm would refuse values.yaml or
// values.schema.json, or where either passes a limit on nesting or expansion.
func (d *Docs) Check() error {
	file, err := d.values()
	if err == nil {
		_, err = file.Values()
	} else {
		_, err = values.Load(d.text(values.Name)) // Helm's parser has the last word
	}
	if err != nil {
		return err
	}
	_, err = schema.Compile([]byte(d.text(schema.Name)))
	return err
}

// About returns what the documents say of a value. A broken one says nothing.
// Callers must not change the result's Example.
func (d *Docs) About(path change.Path) change.About {
	name := path.String()
	about, known := d.about[name]
	if known {
		return about
	}
	if file, err := d.values(); err == nil {
		about = file.About(path)
	}
	if file, _ := d.schema(); file != nil {
		about.SchemaTypes, about.Prose = file.About(path)
	}
	if file := d.readme(); file != nil {
		about.Prose = strings.TrimSpace(about.Prose + "\n" + file.About(path))
	}
	d.about[name] = about
	return about
}

var fileOrder = regexp.MustCompile(`(?:sort-values-order| -s)[= ]+"?file\b`)

// templateName returns the name of the chart's own template for its README, or "".
func (d *Docs) templateName() string {
	return cmp.Or(d.named("README.md.gotmpl"), d.named("README.gotmpl.md"), d.named("README.gotmpl"))
}

// generator finds what helm-docs would make the README from.
func (d *Docs) generator() readme.Generator {
	var g readme.Generator
	name := d.templateName()
	if name == "" {
		_, shared := d.src.Above("README.md.gotmpl")
		_, partials := d.src.Above("_templates.gotmpl")
		isTemplate := func(name string) bool { return strings.HasSuffix(name, ".gotmpl") }
		g.Elsewhere = shared || partials || slices.ContainsFunc(d.src.Names, isTemplate)
	} else if g.Elsewhere = d.src.Locked(name); !g.Elsewhere {
		g.Template = d.markdown(name)
	}
	for _, name := range []string{".pre-commit-config.yaml", "Makefile"} {
		above, _ := d.src.Above(name)
		g.FileOrder = g.FileOrder || fileOrder.Match(above) || fileOrder.MatchString(d.text(name))
	}
	return g
}
