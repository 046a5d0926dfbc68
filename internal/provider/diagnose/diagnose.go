// Package diagnose turns errors into the diagnostics that Terraform prints, and
// has the phrases that their messages share.
package diagnose

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/path"
)

// Failure reports an error. Without one it returns nil, which Diagnostics.Append ignores.
func Failure(summary string, err error) diag.Diagnostic {
	if err == nil {
		return nil
	}
	return diag.NewErrorDiagnostic(summary, Sentence(err.Error()))
}

// Invalid reports an error in an attribute. Without one it returns nil.
func Invalid(at path.Path, err error) diag.Diagnostic {
	if err == nil {
		return nil
	}
	return diag.NewAttributeErrorDiagnostic(at, "Invalid "+at.String(), Sentence(err.Error()))
}

// InvalidArgument reports an error in a function's argument. Without one it returns nil.
func InvalidArgument(position int, err error) *function.FuncError {
	if err == nil {
		return nil
	}
	return function.NewArgumentFuncError(int64(position), err.Error())
}

// Warning formats the detail of a warning.
func Warning(summary, format string, args ...any) diag.Diagnostic {
	return diag.NewWarningDiagnostic(summary, fmt.Sprintf(format, args...))
}

// Sentence gives a Go error's text a capital and a full stop.
// It leaves alone a name at the start, and an indented command at the end.
func Sentence(text string) string {
	firstWord, _, _ := strings.Cut(text, " ")
	if firstWord != "" && strings.Trim(firstWord, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}

	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	isCommand := strings.HasPrefix(lastLine, " ")
	if isCommand || strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}
