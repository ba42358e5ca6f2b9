package outline

import (
	"regexp"
	"strings"

	"chartmod/rewrite/tmpl"
)

var tplOfAFile = regexp.MustCompile(`\btpl +\( *\$?\.Files\.Get +"([\w./-]+\.(?:ya?ml|tpl))" *\)`)

var (
	anyFiles  = regexp.MustCompile(`\.Files\b`)
	namedFile = regexp.MustCompile(`\.Files\.Get +"([^"]+)"`)
)

// TplFiles returns the YAML files that some templates hand to tpl, as in {{ tpl (.Files.Get "files/job.yaml") . }},
// and read nowhere else. Where a name is computed, any file may be read a second time.
func TplFiles(text string) (names []string) {
	if !strings.Contains(text, ".Files.Get") {
		return nil
	}
	reads, all := map[string]int{}, namedFile.FindAllStringSubmatch(text, -1)
	for _, match := range all {
		reads[match[1]]++
	}
	for _, match := range tplOfAFile.FindAllStringSubmatch(text, -1) {
		if reads[match[1]] == 1 && IsTplFile(match[1]) {
			names = append(names, match[1])
		}
	}
	if len(anyFiles.FindAllStringIndex(text, -1)) > len(all) {
		return nil
	}
	return names
}

// IsTplFile reports whether a file that is outlined is one of TplFiles, as it lies outside the folders of templates.
func IsTplFile(name string) bool {
	return strings.Contains(name, "/") && !strings.HasPrefix(name, "templates/") && !strings.HasPrefix(name, "charts/")
}

// asDefine returns a helper whose body is a whole file.
func asDefine(file *tmpl.File) *tmpl.Node {
	end := len(file.Text)
	node := &tmpl.Node{Kind: tmpl.Define, Name: file.Name, Span: tmpl.Span{End: end}}
	node.Close.Span = tmpl.Span{Start: end, End: end}
	node.Branches = []*tmpl.Branch{{Kind: tmpl.Define, Body: file.Nodes, Of: node}}
	return node
}
