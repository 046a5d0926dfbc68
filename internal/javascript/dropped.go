package javascript

import (
	"regexp"
	"slices"

	"github.com/dop251/goja/ast"
)

// droppedMember matches the properties that SpiderMonkey had and QuickJS lacks.
var droppedMember = regexp.MustCompile(`^(` +
	`\w*\.(toSource|toLocaleFormat)|` +
	`RegExp\.(\$.|input|lastMatch|lastParen|leftContext|rightContext)|` +
	`Array\.(concat|every|filter|forEach|indexOf|join|lastIndexOf|map|pop|push|reduce|reduceRight|` +
	`reverse|shift|slice|some|sort|splice|unshift)|` +
	`String\.(charAt|charCodeAt|concat|endsWith|includes|indexOf|lastIndexOf|localeCompare|match|quote|` +
	`replace|search|slice|split|startsWith|substr|substring|to(Locale)?(Lower|Upper)Case|trim(Left|Right)?)` +
	`)$`)

// droppedGlobals are the functions and constructors that went with SpiderMonkey.
var droppedGlobals = []string{"uneval", "isXMLName", "XML", "XMLList"}

// DroppedFeatures lists the source's uses of what only SpiderMonkey had,
// but for those that it defines itself.
func (s Source) DroppedFeatures() []string {
	definitions := s.definitions()
	uses := s.collect(func(node ast.Node) string {
		callee := calleeOf(node)
		name := nameOf(callee)
		switch member := memberOf(node); {
		case isRegExp(callee), holdsOnlyRegExps(definitions[name]):
			return "a regular expression called as a function"
		case slices.Contains(droppedGlobals, name) && definitions[name] == nil:
			return name
		case member != "" && definitions[member] == nil:
			return droppedMember.FindString(member)
		default:
			return ""
		}
	})
	if s.breaksAfterKeyword {
		uses = append(uses, "a line break between function and its (")
	}
	return uses
}

// definitions gives the values that the source gives each name or member, in any scope.
// A value is nil where it is not known, as for a parameter.
func (s Source) definitions() map[string][]ast.Expression {
	values := map[string][]ast.Expression{}
	define := func(target, value ast.Expression) {
		if name := nameOf(target) + memberOf(target); name != "" {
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
