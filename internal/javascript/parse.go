// Package javascript parses, inspects and runs the functions of design documents.
package javascript

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Limits on one function. The parser recurses, so both protect its stack.
const (
	MaxSourceBytes = 256 << 10
	MaxNesting     = 1000
)

// givenName makes a statement of the anonymous function that servers expect.
const (
	givenName    = "$function"
	insertedName = " " + givenName + " "
)

var (
	anonymousKeyword = regexp.MustCompile(`\bfunction(\s|/\*(?s:.*?)\*/)*$`)
	brokenKeyword    = regexp.MustCompile(`\bfunction[ \t]*\n\s*` + regexp.QuoteMeta(insertedName))
	forEach          = regexp.MustCompile(`\bfor\s+each\s*\(`)
)

// Function is parsed source that gives a function.
type Function struct {
	Source
	// script evaluates to the function.
	script string
	// prelude runs before it, in the sandbox.
	prelude string
	// lateHelper names a function that is declared after an anonymous one.
	lateHelper string
	// declaredName is set if the source only declares the function, and so gives a server nothing.
	declaredName string
}

// ParseFunction accepts a function, with helper statements before it and declarations after it
// if need be. That is more than servers do: CheckForServers refuses the rest.
func ParseFunction(source string) (Function, error) {
	f, err := parseFunction(source)
	if err != nil && forEach.MatchString(source) {
		// The old SpiderMonkey's loop is a matter for deprecated_feature, not a typo.
		withPlainLoops := forEach.ReplaceAllStringFunc(source, func(loop string) string {
			return strings.Replace(loop, "each", "    ", 1) // spaces keep the columns of errors
		})
		f, err = parseFunction(withPlainLoops)
		f.hasForEach = true
	}
	return f, err
}

func parseFunction(source string) (Function, error) {
	if err := checkLimits(source); err != nil {
		return Function{}, err
	}
	program, script, failure := parseNamingFunction(source)
	if failure != nil {
		return Function{}, failure.in(source)
	}
	f := Function{Source: newSource(program, false), script: script}

	statements := slices.DeleteFunc(slices.Clone(program.Body), func(s ast.Statement) bool {
		_, empty := s.(*ast.EmptyStatement)
		return empty
	})
	if len(statements) == 0 {
		return Function{}, errors.New("it is empty; write function (doc) { ... }")
	}
	last := statements[len(statements)-1]
	wasNamed := script != source
	switch giver := lastWithValue(statements); {
	case declaredName(giver) == givenName:
		f.script += "\n;" + givenName
		f.breaksAfterKeyword = brokenKeyword.MatchString(script)
		for _, later := range statements[slices.Index(statements, giver)+1:] {
			f.lateHelper = cmp.Or(f.lateHelper, declaredName(later))
		}
		return f, nil
	case declaredName(last) != "" && !isFunctionLiteral(giver):
		f.declaredName = declaredName(last)
		f.script += "\n;" + f.declaredName
		return f, nil
	case !wasNamed && mayGiveFunction(expressionOf(giver), len(statements) > 1):
		return f, nil
	}

	offset := int(last.Idx0()) - 1
	if wasNamed {
		offset -= len(insertedName)
	}
	failure = &syntaxError{
		offset:  max(offset, 0),
		message: "the source must end with a function, as in function (doc) { ... }",
	}
	return Function{}, failure.in(source)
}

// lastWithValue returns the statement whose value a server takes, or nil. Declarations have none.
func lastWithValue(statements []ast.Statement) ast.Statement {
	for _, statement := range slices.Backward(statements) {
		switch statement.(type) {
		case *ast.VariableStatement, *ast.LexicalDeclaration, *ast.ClassDeclaration:
		case *ast.FunctionDeclaration:
			if declaredName(statement) == givenName {
				return statement
			}
		default:
			return statement
		}
	}
	return nil
}

// declaredName returns the name of the function that a statement declares, if it does.
func declaredName(statement ast.Statement) string {
	if declaration, ok := statement.(*ast.FunctionDeclaration); ok {
		return declaration.Function.Name.Name.String()
	}
	return ""
}

func expressionOf(statement ast.Statement) ast.Expression {
	if s, ok := statement.(*ast.ExpressionStatement); ok {
		return s.Expression
	}
	return nil
}

func isFunctionLiteral(statement ast.Statement) bool {
	switch expressionOf(statement).(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	default:
		return false
	}
}

// parseNamingFunction parses source, giving a name to an anonymous function that stands
// as a statement. It returns the script that it parsed. A failure's offset is in source.
func parseNamingFunction(source string) (*ast.Program, string, *syntaxError) {
	program, failure := parse(source)
	if failure == nil {
		return program, source, nil
	}
	before := source[:failure.offset]
	after := source[failure.offset:]
	if !strings.HasPrefix(after, "(") || !anonymousKeyword.MatchString(before) {
		return nil, "", failure
	}

	script := before + insertedName + after
	program, failure = parse(script)
	if failure != nil {
		failure.offset = max(len(before), failure.offset-len(insertedName))
	}
	return program, script, failure
}

// mayGiveFunction reports whether an expression can evaluate to a function.
// A name can only if helper statements before it define the name.
func mayGiveFunction(expression ast.Expression, afterHelpers bool) bool {
	switch e := expression.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ConditionalExpression, *ast.SequenceExpression:
		return true
	case *ast.AssignExpression:
		return mayGiveFunction(e.Right, afterHelpers)
	case *ast.CallExpression:
		_, named := e.Callee.(*ast.Identifier)
		return afterHelpers || !named
	case *ast.Identifier:
		return afterHelpers
	case *ast.DotExpression:
		return afterHelpers || mayGiveFunction(e.Left, true)
	default:
		return false
	}
}

// ParseModule parses a CommonJS module, which runs as the body of a function.
func ParseModule(source string) (Source, error) {
	if err := checkLimits(source); err != nil {
		return Source{}, err
	}
	const opening = "(function () {"
	program, failure := parse(opening + source + "\n})")
	if failure != nil {
		failure.offset = max(failure.offset-len(opening), 0)
		return Source{}, failure.in(source)
	}
	return newSource(program, true), nil
}

func checkLimits(source string) error {
	if len(source) > MaxSourceBytes {
		return fmt.Errorf("it is %d bytes long, and the limit is %d; move shared code to lib",
			len(source), MaxSourceBytes)
	}
	depth := 0
	for _, c := range []byte(source) {
		switch c {
		case '(', '[', '{':
			depth++
			if depth > MaxNesting {
				return fmt.Errorf("its brackets are nested more than %d deep", MaxNesting)
			}
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return nil
}

type syntaxError struct {
	offset  int
	message string
}

// in returns the error with its line and column in source.
func (e *syntaxError) in(source string) error {
	line, column := jsonvalue.Position(source, e.offset)
	return fmt.Errorf("line %d, column %d: %s", line, column, e.message)
}

func parse(source string) (*ast.Program, *syntaxError) {
	// With source maps on, a comment in the source could make the parser read a file.
	program, err := parser.ParseFile(nil, "", source, parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps)
	if err == nil {
		return program, nil
	}
	var list parser.ErrorList
	if !errors.As(err, &list) {
		return nil, &syntaxError{message: err.Error()}
	}
	return nil, &syntaxError{
		offset:  max(0, min(list[0].Offset, len(source))),
		message: list[0].Message,
	}
}
