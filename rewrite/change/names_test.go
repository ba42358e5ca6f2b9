package change

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// A warning that is not in Names can be neither explained nor silenced.
func TestEveryKindOfWarningHasARow(t *testing.T) {
	files, _ := filepath.Glob("*.go") // The pattern is valid.
	kinds := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if kind := declaredKind(node); kind != "" {
				kinds++
				if !slices.ContainsFunc(Names(), func(row Name) bool { return row.Name == kind && row.Warning }) {
					t.Errorf("%s declares the warning %s, which Names lacks", name, kind)
				}
			}
		}
	}
	if kinds == 0 {
		t.Error("no kind of warning was found")
	}
}

// declaredKind returns the value of a declaration such as `NoTest WarningKind = "no-test"`, or "".
func declaredKind(node ast.Node) string {
	spec, isValue := node.(*ast.ValueSpec)
	if !isValue || len(spec.Values) != 1 {
		return ""
	}
	typ, isNamed := spec.Type.(*ast.Ident)
	literal, isLiteral := spec.Values[0].(*ast.BasicLit)
	if !isNamed || !isLiteral || typ.Name != "WarningKind" {
		return ""
	}
	kind, _ := strconv.Unquote(literal.Value) // The file has been parsed.
	return kind
}
