// Package hcltext writes values so that they can be pasted into a configuration.
package hcltext

import (
	"strconv"
	"strings"
)

// escapes escapes templates, and respells the escapes that Go has and HCL lacks.
var escapes = strings.NewReplacer(
	"${", "$${",
	"%{", "%%{",
	`\\`, `\\`, // so that what follows a backslash in the text is not taken for an escape
	`\x`, `\u00`,
	`\a`, `\u0007`,
	`\b`, `\u0008`,
	`\v`, `\u000b`,
	`\f`, `\u000c`,
)

// String quotes a text.
func String(text string) string {
	return escapes.Replace(strconv.Quote(text))
}

// List writes a list of texts.
func List(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, String(text))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
