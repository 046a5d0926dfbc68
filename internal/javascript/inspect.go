package javascript

import (
	"reflect"
	"slices"
	"sync"

	"github.com/dop251/goja/ast"
)

// Source is a parsed function or module.
type Source struct {
	program *ast.Program
	// nodes lists every node of the program.
	nodes []ast.Node
	// names reads them when it is first called.
	names      func() *names
	hasForEach bool
	// breaksAfterKeyword is set for a line break between an anonymous function's keyword and its bracket.
	breaksAfterKeyword bool
}

func newSource(program *ast.Program, isModule bool) Source {
	nodes := nodesOf(program)
	return Source{
		program: program,
		nodes:   nodes,
		names:   sync.OnceValue(func() *names { return readNames(nodes, isModule) }),
	}
}

// Nondeterminism lists the source's uses of the clock and of random numbers.
func (s Source) Nondeterminism() []string {
	return s.collect(func(node ast.Node) string {
		switch n := node.(type) {
		case *ast.NewExpression:
			if nameOf(n.Callee) == "Date" && len(n.ArgumentList) == 0 {
				return "new Date()"
			}
		case *ast.CallExpression:
			if nameOf(n.Callee) == "Date" {
				return "Date()"
			}
		}
		if member := memberOf(node); member == "Date.now" || member == "Math.random" {
			return member
		}
		return ""
	})
}

func nameOf(expression ast.Expression) string {
	if identifier, ok := expression.(*ast.Identifier); ok {
		return identifier.Name.String()
	}
	return ""
}

// memberOf spells both a.b and a["b"] as a.b.
func memberOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.DotExpression:
		return nameOf(n.Left) + "." + n.Identifier.Name.String()
	case *ast.BracketExpression:
		if key, ok := n.Member.(*ast.StringLiteral); ok {
			return nameOf(n.Left) + "." + key.Value.String()
		}
	}
	return ""
}

// collect returns the distinct descriptions of the source's nodes, sorted, without empty ones.
func (s Source) collect(describe func(ast.Node) string) []string {
	var found []string
	for _, node := range s.nodes {
		if use := describe(node); use != "" {
			found = append(found, use)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// nodesOf lists every node of a program. goja has no walker,
// and reflection spares one case for each of its sixty node types.
func nodesOf(program *ast.Program) []ast.Node {
	var nodes []ast.Node
	stack := []reflect.Value{reflect.ValueOf(program.Body)}
	for len(stack) > 0 {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch v.Kind() {
		case reflect.Interface:
			stack = append(stack, v.Elem())
		case reflect.Pointer:
			if v.IsNil() {
				continue
			}
			if node, ok := v.Interface().(ast.Node); ok {
				nodes = append(nodes, node)
			}
			stack = append(stack, v.Elem())
		case reflect.Slice:
			if v.Type() == declarationList {
				continue
			}
			for i := range v.Len() {
				stack = append(stack, v.Index(i))
			}
		case reflect.Struct:
			for i := range v.NumField() {
				if field := v.Field(i); field.CanInterface() {
					stack = append(stack, field)
				}
			}
		}
	}
	return nodes
}

// declarationList is the type of a field that repeats nodes of a function's body.
var declarationList = reflect.TypeFor[[]*ast.VariableDeclaration]()
