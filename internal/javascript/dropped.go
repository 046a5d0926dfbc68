package javascript

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"

	"github.com/dop251/goja/ast"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// What SpiderMonkey had, and the QuickJS of CouchDB and Cloudant lacks. A server is asked about its own engine;
// these lists are for where there is none to ask.
var (
	droppedGlobals = []string{
		"uneval", "isXMLName", "XML", "XMLList", "Intl", "Proxy", "Promise", "Atomics",
		"ArrayBuffer", "SharedArrayBuffer", "DataView", "Float32Array", "Float64Array", "BigInt64Array", "BigUint64Array",
		"Int8Array", "Int16Array", "Int32Array", "Uint8Array", "Uint8ClampedArray", "Uint16Array", "Uint32Array",
	}
	droppedMethods = []string{"toSource", "toLocaleFormat", "normalize", "localeCompare"}
	droppedStatic  = regexp.MustCompile(`^(` +
		`RegExp\.(\$.|input|lastMatch|lastParen|leftContext|rightContext)|` +
		`Array\.(concat|every|filter|forEach|indexOf|join|lastIndexOf|map|pop|push|reduce|reduceRight|` +
		`reverse|shift|slice|some|sort|splice|unshift)|` +
		`String\.(charAt|charCodeAt|concat|endsWith|includes|indexOf|lastIndexOf|localeCompare|match|quote|` +
		`replace|search|slice|split|startsWith|substr|substring|to(Locale)?(Lower|Upper)Case|trim(Left|Right)?)` +
		`)$`)
)

func (n Need) isDropped() bool {
	switch n.Kind {
	case globalNeed:
		return slices.Contains(droppedGlobals, n.Name)
	case methodNeed:
		return slices.Contains(droppedMethods, n.Name)
	default:
		return n.Kind == staticNeed && droppedStatic.MatchString(n.Name)
	}
}

// DroppedFeatures lists the source's uses of what only SpiderMonkey had. beside is as in Needs.
func (s Source) DroppedFeatures(beside ...Source) []string {
	definitions := s.definitions()
	uses := s.collect(func(node ast.Node) string {
		if callee := calleeOf(node); isRegExp(callee) || holdsOnlyRegExps(definitions[nameOf(callee)]) {
			return "a regular expression called as a function"
		}
		return ""
	})
	for _, need := range s.Needs(beside...) {
		if need.isDropped() {
			uses = append(uses, need.Name)
		}
	}
	if s.breaksAfterKeyword {
		uses = append(uses, "a line break between function and its (")
	}
	return uses
}

//go:embed quickjs.js
var quickJSSource string

// AsInQuickJS returns the function to run without what QuickJS lacks.
func (f Function) AsInQuickJS() Function {
	f.prelude = fmt.Sprintf("%s(%s, %s)", quickJSSource, jsonvalue.From(droppedGlobals), jsonvalue.From(droppedMethods))
	return f
}

// definitions gives the values that the source gives each name, in any scope.
// A value is nil where it is not known, as for a parameter.
func (s Source) definitions() map[string][]ast.Expression {
	values := map[string][]ast.Expression{}
	define := func(target, value ast.Expression) {
		if name := nameOf(target); name != "" {
			values[name] = append(values[name], value)
		}
	}
	for _, node := range s.nodes {
		switch n := node.(type) {
		case *ast.Binding:
			define(n.Target, n.Initializer)
		case *ast.AssignExpression:
			define(n.Left, n.Right)
		case *ast.FunctionLiteral:
			if n.Name != nil {
				define(n.Name, n)
			}
		}
	}
	return values
}

// calleeOf returns what a node calls, or nil.
func calleeOf(node ast.Node) ast.Expression {
	switch n := node.(type) {
	case *ast.CallExpression:
		return n.Callee
	case *ast.NewExpression:
		return n.Callee
	default:
		return nil
	}
}

func isRegExp(expression ast.Expression) bool {
	_, isLiteral := expression.(*ast.RegExpLiteral)
	return isLiteral || nameOf(calleeOf(expression)) == "RegExp"
}

func holdsOnlyRegExps(values []ast.Expression) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v ast.Expression) bool { return !isRegExp(v) })
}
