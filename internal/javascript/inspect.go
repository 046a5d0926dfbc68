package javascript

import (
	"reflect"
	"regexp"
	"slices"

	"github.com/dop251/goja/ast"
)

var droppedMember = regexp.MustCompile(`^(\w*\.(toSource|toLocaleFormat)|RegExp\.\$\d|Array\.(concat|every|filter|forEach|indexOf|join|map|push|reduce|slice|some))$`)

// Nondeterminism lists the function's uses of the clock and of random numbers.
func (f Function) Nondeterminism() []string {
	return f.collect(func(node ast.Node) string {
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

// DroppedFeatures lists the function's uses of what only SpiderMonkey had.
func (f Function) DroppedFeatures() []string {
	uses := f.collect(func(node ast.Node) string { return droppedMember.FindString(memberOf(node)) })
	if f.hasForEach {
		uses = append(uses, "for each")
	}
	return uses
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

// collect returns the distinct descriptions of the nodes. goja has no walker,
// and reflection spares one case for each of its sixty node types.
func (f Function) collect(describe func(ast.Node) string) []string {
	var found []string
	for queue := []reflect.Value{reflect.ValueOf(f.program.Body)}; len(queue) > 0; {
		v := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			if v.IsNil() {
				continue
			}
			if node, ok := v.Interface().(ast.Node); ok {
				if use := describe(node); use != "" && !slices.Contains(found, use) {
					found = append(found, use)
				}
			}
			queue = append(queue, v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				queue = append(queue, v.Index(i))
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				// DeclarationList repeats nodes of the body.
				if field.IsExported() && field.Name != "DeclarationList" {
					queue = append(queue, value)
				}
			}
		}
	}
	slices.Sort(found)
	return found
}
