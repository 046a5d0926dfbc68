// Package usertext decodes text as users' tools save it. Many on Windows start a file with
// a byte-order mark, which Terraform's file() keeps, and PowerShell writes UTF-16.
package usertext

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns text as UTF-8, without its byte-order mark. Text that has no mark passes unchanged, valid or not.
func Decode(text string) string {
	decoded, _, _ := transform.String(decoder(), text) // it replaces broken UTF-16, and never fails
	return decoded
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, decoder())
}

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
