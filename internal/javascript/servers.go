package javascript

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"terraform-provider-cloudant/internal/javascript/worker"
)

// These match the compiler's complaints that every engine makes.
// Its others may be about syntax that only this engine lacks.
var (
	redeclaration    = regexp.MustCompile(`^Identifier '.*' has already been declared`)
	backwardRange    = regexp.MustCompile(`^Invalid regular expression.*\[[ -~]-[ -~]\] range in reverse order`)
	unbalancedRegExp = regexp.MustCompile(`^Invalid regular expression.*(missing closing|unexpected) \)`)
)

// CheckForServers refuses a function that parses, but that no supported server compiles.
func (f Function) CheckForServers() error {
	switch {
	case f.hasForEach:
		return errForEach
	case f.declaredName != "":
		return fmt.Errorf("it is a named function, which no server compiles; "+
			"leave out the name %s, as in function (doc) { ... }", f.declaredName)
	case f.lateHelper != "":
		return fmt.Errorf("the helper %s comes after it, where no server compiles one; "+
			"move the helper into the function, or before it", f.lateHelper)
	case f.exportsItself():
		return errors.New("it is written as a module, and a server has no module or exports here; " +
			"write the function alone, as in function (doc) { ... }")
	case slices.ContainsFunc(f.nodes, mayHoldEarlyError):
		return f.compile()
	default:
		return nil
	}
}

// exportsItself reports whether the source assigns to a module that it has not made.
func (f Function) exportsItself() bool {
	return slices.ContainsFunc(f.program.Body, func(statement ast.Statement) bool {
		assignment, ok := expressionOf(statement).(*ast.AssignExpression)
		if !ok {
			return false
		}
		owner := assignment.Left
		for dot, ok := owner.(*ast.DotExpression); ok; dot, ok = owner.(*ast.DotExpression) {
			owner = dot.Left
		}
		name := nameOf(owner)
		return (name == "module" || name == "exports") && f.definitions()[name] == nil
	})
}

// mayHoldEarlyError spares most functions the journey to a worker.
func mayHoldEarlyError(node ast.Node) bool {
	switch node.(type) {
	case *ast.LexicalDeclaration, *ast.RegExpLiteral:
		return true
	default:
		return false
	}
}

// compile finds what the parser leaves to the compiler. That works out constants,
// which may be huge, so it is done in a worker. If the worker fails, the server is left to judge.
func (f Function) compile() error {
	outputs, _ := worker.Do(worker.Job{
		Task:      compileTask,
		Inputs:    [][]byte{[]byte(f.script)},
		CallLimit: probeTimeLimit,
	})
	if len(outputs) == 0 || outputs[0] == "" {
		return nil
	}
	return errors.New(outputs[0])
}

// firstEarlyError compiles a script in a worker. Its output is the complaint, if there is one.
func firstEarlyError(script []byte) (string, error) {
	program, failure := parse(string(script))
	if failure != nil {
		return "", nil
	}
	_, err := goja.CompileAST(program, false)
	complaint, ok := errors.AsType[*goja.CompilerSyntaxError](err)
	if !ok {
		return "", nil
	}
	line := program.File.Position(complaint.Offset).Line
	switch {
	case redeclaration.MatchString(complaint.Message):
		return fmt.Sprintf("line %d: %.200s", line, complaint.Message), nil
	case unbalancedRegExp.MatchString(complaint.Message):
		return fmt.Sprintf("line %d: the brackets of a regular expression do not match", line), nil
	case backwardRange.MatchString(complaint.Message):
		return fmt.Sprintf("line %d: a range in a regular expression runs backwards; "+
			"for a plain hyphen, put it last in the brackets", line), nil
	default:
		return "", nil
	}
}
