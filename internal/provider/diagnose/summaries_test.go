package diagnose

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// summaryArgument is the position of the summary in each call that makes a warning.
var summaryArgument = map[string]int{
	"Warning":                       0,
	"AddWarning":                    0,
	"NewWarningDiagnostic":          0,
	"AddAttributeWarning":           1,
	"NewAttributeWarningDiagnostic": 1,
}

// Terraform shows only the first of the warnings that share a summary. That suits one about the whole account.
func TestAWarningsSummaryNamesItsObject(t *testing.T) {
	aboutTheAccount := []string{
		`"A user grants nothing on Gen 2"`,
		`"An access list grants nothing on Gen 2"`,
		`"The list leaves out access lists"`,
		`"The list leaves out some replications"`,
		`"The plan may pass the instance's cap on databases"`,
	}
	files, err := filepath.Glob("../*/*.go")
	if err != nil {
		t.Fatal(err)
	}

	var constant []string
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if summary, ok := summaryOf(node).(*ast.BasicLit); ok {
				constant = append(constant, summary.Value)
			}
		}
	}
	if slices.Sort(constant); !slices.Equal(constant, aboutTheAccount) {
		t.Errorf("these summaries name no object:\n%s", strings.Join(constant, "\n"))
	}
}

func summaryOf(node ast.Node) ast.Expr {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return nil
	}
	function, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if position, makesWarning := summaryArgument[function.Sel.Name]; makesWarning {
		return call.Args[position]
	}
	return nil
}
