// Package javascript parses, inspects and runs the functions of design documents.
package javascript

import (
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
const givenName = " $function "

var (
	anonymousKeyword = regexp.MustCompile(`\bfunction(\s|/\*(?s:.*?)\*/)*$`)
	forEach          = regexp.MustCompile(`\bfor\s+each\s*\(`)
)

// Function is parsed source whose last statement gives a function.
type Function struct {
	program *ast.Program
	// script evaluates to the function.
	script     string
	hasForEach bool
}

// ParseFunction accepts what any supported server does: a function, with
// helper statements before it and a semicolon after it if need be.
func ParseFunction(source string) (Function, error) {
	f, err := parseFunction(source)
	if err != nil && forEach.MatchString(source) {
		// The old SpiderMonkey's loop is a matter for deprecated_feature, not a typo.
		f, err = parseFunction(forEach.ReplaceAllStringFunc(source, func(loop string) string { return strings.Replace(loop, "each", "    ", 1) }))
		f.hasForEach = true
	}
	return f, err
}

func parseFunction(source string) (Function, error) {
	if err := checkLimits(source); err != nil {
		return Function{}, err
	}
	script := source
	program, failure := parse(script)
	if failure != nil && strings.HasPrefix(source[failure.offset:], "(") && anonymousKeyword.MatchString(source[:failure.offset]) {
		at := failure.offset
		script = source[:at] + givenName + source[at:]
		if program, failure = parse(script); failure != nil {
			failure.offset = max(at, failure.offset-len(givenName))
		}
	}
	if failure != nil {
		return Function{}, failure.in(source)
	}
	statements := slices.DeleteFunc(slices.Clone(program.Body), func(s ast.Statement) bool {
		_, empty := s.(*ast.EmptyStatement)
		return empty
	})
	if len(statements) == 0 {
		return Function{}, errors.New("it is empty; write function (doc) { ... }")
	}
	switch last := statements[len(statements)-1].(type) {
	case *ast.FunctionDeclaration:
		return Function{program: program, script: script + "\n;" + last.Function.Name.Name.String()}, nil
	case *ast.ExpressionStatement:
		if script == source && mayGiveFunction(last.Expression, len(statements) > 1) {
			return Function{program: program, script: script}, nil
		}
	}
	offset := int(statements[len(statements)-1].Idx0()) - 1
	if script != source {
		offset -= len(givenName)
	}
	return Function{}, (&syntaxError{max(offset, 0), "the source must end with a function, as in function (doc) { ... }"}).in(source)
}

func mayGiveFunction(expression ast.Expression, afterHelpers bool) bool {
	switch e := expression.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.AssignExpression, *ast.ConditionalExpression, *ast.SequenceExpression:
		return true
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

// CheckModule parses a CommonJS module, which runs as the body of a function.
func CheckModule(source string) error {
	if err := checkLimits(source); err != nil {
		return err
	}
	const opening = "(function () {"
	if _, failure := parse(opening + source + "\n})"); failure != nil {
		failure.offset = max(failure.offset-len(opening), 0)
		return failure.in(source)
	}
	return nil
}

func checkLimits(source string) error {
	if len(source) > MaxSourceBytes {
		return fmt.Errorf("it is %d bytes long, and the limit is %d; move shared code to lib", len(source), MaxSourceBytes)
	}
	depth := 0
	for _, c := range []byte(source) {
		switch c {
		case '(', '[', '{':
			if depth++; depth > MaxNesting {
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
		return nil, &syntaxError{0, err.Error()}
	}
	return nil, &syntaxError{max(0, min(list[0].Offset, len(source))), list[0].Message}
}
