package designdoc

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	maxMacroDepth = 20
	maxMacros     = 10_000
)

var (
	// macro matches couchapp's comments that stand for a file's code or for a field's JSON.
	macro        = regexp.MustCompile(`(?m)//[ \t]?!(code|json)[ \t]+(\S+)[ \t]*$`)
	variableName = regexp.MustCompile(`^\w*$`)

	// macroFields are those whose functions couchapp expands.
	macroFields = []string{"views", "indexes", "nouveau", "filters", "validate_doc_update", "shows", "lists", "updates"}
)

// expander replaces macros, and keeps the first error.
type expander struct {
	body      jsonvalue.Value
	files     map[string]string
	names     []string
	macros    int
	bytesLeft int
	err       error
}

// expandMacros replaces each !code and !json in a document's functions. Left as comments,
// they would give functions that compile, and then throw on every document.
func expandMacros(body jsonvalue.Value, files map[string]string) (jsonvalue.Value, error) {
	e := &expander{
		body:      body,
		files:     files,
		names:     slices.Sorted(maps.Keys(files)),
		bytesLeft: jsonvalue.MaxBytes,
	}
	expand := cleaner(func(source string) string { return e.expand(source, 0) })
	for _, field := range macroFields {
		body = body.With(field, expand.everyString(body.Get(field)))
	}
	return body, e.err
}

func (e *expander) expand(source string, depth int) string {
	return macro.ReplaceAllStringFunc(source, func(line string) string {
		e.macros++
		switch {
		case e.err != nil:
			return ""
		case depth > maxMacroDepth:
			return e.fail("%q is more than %d files deep; look for a file that includes itself", line, maxMacroDepth)
		case e.macros > maxMacros:
			return e.fail("there are more than %d macros, which is the limit", maxMacros)
		}
		parts := macro.FindStringSubmatch(line)
		if parts[1] == "json" {
			return e.spend(e.variable(line, parts[2]))
		}
		return e.code(line, parts[2], depth)
	})
}

// code returns the files that match a pattern.
func (e *expander) code(line, pattern string, depth int) string {
	var included []string
	for _, name := range e.names {
		if matches, _ := path.Match(path.Clean(pattern), name); matches { // a bad pattern matches nothing
			included = append(included, e.expand(e.spend(e.files[name]), depth+1))
		}
	}
	if len(included) == 0 {
		return e.fail("%q names no file; give its path from the design document's folder", line)
	}
	return strings.Join(included, "\n")
}

// variable declares the first name of a dotted path, with the field at that path in it.
// Several macros may add to one variable.
func (e *expander) variable(line, dotted string) string {
	keys := strings.Split(dotted, ".")
	value := e.body.Get(keys...)
	if !value.Exists() || !variableName.MatchString(keys[0]) {
		return e.fail("%q names no field of the design document", line)
	}
	if len(keys) == 1 {
		return fmt.Sprintf("var %s = %s;", keys[0], value)
	}
	target := keys[0]
	statements := "var "
	for _, key := range keys[1:] {
		statements += fmt.Sprintf("%s = %s || {}; ", target, target)
		target += fmt.Sprintf("[%s]", jsonvalue.NewString(key))
	}
	return fmt.Sprintf("%s%s = %s;", statements, target, value)
}

// spend counts text against the limit, and drops it once that is passed.
func (e *expander) spend(text string) string {
	e.bytesLeft -= len(text)
	if e.bytesLeft < 0 {
		return e.fail("the macros expand to more than %d bytes, which is the limit", jsonvalue.MaxBytes)
	}
	return text
}

func (e *expander) fail(format string, args ...any) string {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
	return ""
}
