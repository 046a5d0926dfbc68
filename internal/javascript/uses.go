package javascript

import (
	"math"
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Uses is what a function's source suggests about the data that it is meant for.
type Uses struct {
	// Constants are its literals: the values at which it may take another branch.
	Constants []jsonvalue.Value
	// Fields holds the fields that it reads of each field. Those of a variable are under "".
	Fields map[string][]string
	// Methods holds the methods that it calls on each field, and length if it reads that.
	Methods map[string][]string
	// Compared holds the literals that it compares each field with.
	Compared map[string][]jsonvalue.Value
}

// Uses reads the source. It cannot tell the data from the function's own objects, so it lists the fields of both.
func (f Function) Uses() Uses {
	uses := Uses{
		Fields:   map[string][]string{},
		Methods:  map[string][]string{},
		Compared: map[string][]jsonvalue.Value{},
	}
	called := map[ast.Node]bool{}
	for _, node := range f.nodes { // a call comes before its callee
		switch n := node.(type) {
		case *ast.CallExpression:
			called[n.Callee] = true
		case *ast.DotExpression:
			uses.addMember(n.Left, lastName(n), called[n])
		case *ast.BracketExpression:
			uses.addMember(n.Left, lastName(n), called[n])
		case *ast.BinaryExpression:
			if n.Comparison || n.Operator == token.IN {
				uses.addComparison(n.Left, n.Right)
				uses.addComparison(n.Right, n.Left)
			}
		case *ast.SwitchStatement:
			for _, branch := range n.Body {
				uses.addComparison(n.Discriminant, branch.Test)
			}
		case ast.Expression:
			if constant := constantOf(n); constant.Exists() {
				uses.Constants = append(uses.Constants, constant)
			}
		}
	}
	for _, fields := range uses.Fields {
		slices.Reverse(fields) // into the order of the source
	}
	return uses
}

func (u Uses) addMember(object ast.Expression, name string, isCalled bool) {
	owner := fieldName(object)
	into := u.Fields
	if isCalled || name == "length" {
		into = u.Methods
	}
	if name != "" && nameOf(object) != "Math" && nameOf(object) != "Number" && !slices.Contains(into[owner], name) {
		into[owner] = append(into[owner], name)
	}
}

func (u Uses) addComparison(subject, other ast.Expression) {
	if constant := constantOf(other); constant.Exists() {
		u.Compared[fieldName(subject)] = append(u.Compared[fieldName(subject)], constant)
	}
}

// fieldName returns the b of a.b, and "" for anything else.
func fieldName(expression ast.Expression) string {
	if nameOf(expression) != "" {
		return ""
	}
	return lastName(expression)
}

// lastName returns the b of b, a.b and a["b"].
func lastName(expression ast.Expression) string {
	switch e := expression.(type) {
	case *ast.DotExpression:
		return e.Identifier.Name.String()
	case *ast.BracketExpression:
		if key := constantOf(e.Member); key.Kind == jsonvalue.String {
			return key.Text
		}
	}
	return nameOf(expression)
}

// constantOf returns the value of a literal that is no array or object. It is absent for anything else.
func constantOf(expression ast.Expression) jsonvalue.Value {
	switch e := expression.(type) {
	case *ast.NullLiteral:
		return jsonvalue.Value{Kind: jsonvalue.Null}
	case *ast.BooleanLiteral:
		return jsonvalue.NewBool(e.Value)
	case *ast.StringLiteral:
		return jsonvalue.NewString(e.Value.String())
	case *ast.NumberLiteral:
		switch number := e.Value.(type) {
		case int64:
			return jsonvalue.Value{Kind: jsonvalue.Number, Text: strconv.FormatInt(number, 10)}
		case float64:
			if !math.IsInf(number, 0) {
				return jsonvalue.From(number)
			}
		}
	case *ast.UnaryExpression:
		if number := constantOf(e.Operand); e.Operator == token.MINUS && number.Kind == jsonvalue.Number {
			return jsonvalue.From(0 - number.Float())
		}
	}
	return jsonvalue.Value{}
}
