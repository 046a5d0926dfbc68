package javascript

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Shape is what the source shows of a value.
type Shape struct {
	// Kind is Absent if it shows nothing.
	Kind jsonvalue.Kind
	// Constant is set for a literal that is no array or object.
	Constant jsonvalue.Value
	// Fields are an object's. IsOpen is set if it has others too, as a whole document has.
	Fields []Field
	IsOpen bool
	Items  []Shape
}

// Field is one member of an object's Shape.
type Field struct {
	Name  string
	Shape Shape
}

// Emission is one call of emit.
type Emission struct {
	Key   Shape
	Value Shape
}

// What a call gives, by the name of the function or the method.
var (
	givesNumber = []string{"Number", "parseInt", "parseFloat", "round", "floor", "ceil", "abs", "getTime"}
	givesText   = []string{
		"String", "toString", "toFixed", "toISOString", "toLowerCase", "toUpperCase",
		"substr", "substring", "trim", "join", "stringify",
	}
)

// Variables can be defined by themselves, or multiply each other. A larger shape shows nothing.
const (
	maxShapeDepth = 4
	maxShapeSize  = 200
)

// Emissions returns the shapes in a map function's calls of emit, in the order of the source.
func (f Function) Emissions() []Emission {
	reader := &shapeReader{variables: f.settledVariables(), document: f.firstParameter()}
	var emissions []Emission
	for _, node := range f.nodes {
		call, ok := node.(*ast.CallExpression)
		if !ok || nameOf(call.Callee) != "emit" {
			continue
		}
		arguments := slices.Concat(call.ArgumentList, []ast.Expression{&ast.NullLiteral{}, &ast.NullLiteral{}})
		emissions = append(emissions, Emission{Key: reader.readWhole(arguments[0]), Value: reader.readWhole(arguments[1])})
	}
	slices.Reverse(emissions)
	return emissions
}

// EmitsDocument reports whether a map function passes its document, as it came, to emit.
func (f Function) EmitsDocument() bool {
	document := f.firstParameter()
	isDocument := func(argument ast.Expression) bool { return document != "" && nameOf(argument) == document }
	emits := false
	definitions := 0
	for _, node := range f.nodes {
		switch n := node.(type) {
		case *ast.CallExpression:
			emits = emits || nameOf(n.Callee) == "emit" && slices.ContainsFunc(n.ArgumentList, isDocument)
		case *ast.Binding:
			if isDocument(n.Target) {
				definitions++
			}
		case *ast.AssignExpression:
			if isDocument(n.Left) {
				definitions++
			}
		}
	}
	return emits && definitions == 1 // with more, the name may stand for something else
}

// firstParameter names that of the last function in the source.
func (f Function) firstParameter() string {
	for _, node := range f.nodes {
		if parameters, ok := node.(*ast.ParameterList); ok && len(parameters.List) > 0 {
			return nameOf(parameters.List[0].Target)
		}
	}
	return ""
}

// settledVariables returns the first values of the variables that are set once, and never changed.
func (f Function) settledVariables() map[string]ast.Expression {
	values := map[string]ast.Expression{}
	uses := map[string]int{}
	for _, node := range f.nodes {
		switch n := node.(type) {
		case *ast.Binding:
			values[nameOf(n.Target)] = n.Initializer
			uses[nameOf(n.Target)]++
		case *ast.AssignExpression:
			uses[rootOf(n.Left)]++
		case *ast.UnaryExpression:
			uses[rootOf(n.Operand)]++
		case *ast.CallExpression:
			uses[rootOf(n.Callee)]++
		}
	}
	for name, count := range uses {
		if count > 1 {
			delete(values, name)
		}
	}
	return values
}

// rootOf returns the a of a.b[c].
func rootOf(expression ast.Expression) string {
	if owner := ownerOf(expression); owner != nil {
		return rootOf(owner)
	}
	return nameOf(expression)
}

type shapeReader struct {
	variables map[string]ast.Expression
	// document is the name that the map function has for it.
	document string
	// size counts the parts of the shape that is being read.
	size int
}

func (r *shapeReader) readWhole(expression ast.Expression) Shape {
	r.size = 0
	shape := r.read(expression, 0)
	if r.size > maxShapeSize {
		return Shape{}
	}
	return shape
}

func (r *shapeReader) read(expression ast.Expression, depth int) Shape {
	r.size++
	if constant := constantOf(expression); constant.Exists() {
		return Shape{Kind: constant.Kind, Constant: constant}
	}
	if depth > maxShapeDepth || r.size > maxShapeSize {
		return Shape{}
	}
	switch e := expression.(type) {
	case *ast.Identifier:
		if nameOf(e) == r.document {
			return Shape{Kind: jsonvalue.Object, Fields: []Field{{Name: "_id", Shape: shapeOfField("_id")}}, IsOpen: true}
		}
		return r.read(r.variables[nameOf(e)], depth+1)
	case *ast.ObjectLiteral:
		return r.readObject(e, depth)
	case *ast.ArrayLiteral:
		shape := Shape{Kind: jsonvalue.Array}
		for _, item := range e.Value[:min(len(e.Value), maxShapeSize)] {
			shape.Items = append(shape.Items, r.read(item, depth+1))
		}
		return shape
	case *ast.BinaryExpression:
		return r.readOperation(e, depth)
	case *ast.TemplateLiteral:
		return Shape{Kind: jsonvalue.String}
	case *ast.CallExpression:
		return shapeOfCall(lastName(e.Callee))
	case *ast.DotExpression:
		return shapeOfField(lastName(e))
	default:
		return Shape{}
	}
}

func (r *shapeReader) readObject(literal *ast.ObjectLiteral, depth int) Shape {
	shape := Shape{Kind: jsonvalue.Object}
	for _, property := range literal.Value[:min(len(literal.Value), maxShapeSize)] {
		switch p := property.(type) {
		case *ast.PropertyShort:
			shape.Fields = append(shape.Fields, Field{Name: p.Name.Name.String(), Shape: r.read(&p.Name, depth+1)})
		case *ast.PropertyKeyed:
			key := constantOf(p.Key)
			if p.Computed || !key.Exists() {
				return Shape{Kind: jsonvalue.Object, IsOpen: true}
			}
			shape.Fields = append(shape.Fields, Field{Name: key.Text, Shape: r.read(p.Value, depth+1)})
		default:
			return Shape{Kind: jsonvalue.Object, IsOpen: true}
		}
	}
	return shape
}

func (r *shapeReader) readOperation(operation *ast.BinaryExpression, depth int) Shape {
	switch operation.Operator {
	case token.MINUS, token.MULTIPLY, token.SLASH, token.REMAINDER:
		return Shape{Kind: jsonvalue.Number}
	case token.PLUS:
		if r.read(operation.Left, depth+1).Kind == jsonvalue.String || r.read(operation.Right, depth+1).Kind == jsonvalue.String {
			return Shape{Kind: jsonvalue.String}
		}
	}
	return Shape{}
}

func shapeOfCall(name string) Shape {
	switch {
	case slices.Contains(givesNumber, name):
		return Shape{Kind: jsonvalue.Number}
	case slices.Contains(givesText, name):
		return Shape{Kind: jsonvalue.String}
	default:
		return Shape{}
	}
}

func shapeOfField(name string) Shape {
	switch name {
	case "length":
		return Shape{Kind: jsonvalue.Number}
	case "_id", "_rev":
		return Shape{Kind: jsonvalue.String}
	default:
		return Shape{}
	}
}
