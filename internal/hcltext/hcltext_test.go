package hcltext

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestAStringReadsBackAsItsText(t *testing.T) {
	for _, text := range []string{
		"orders", `a"b\c`, "${a}", "%{ if a }", "$a%b", "$${a}",
		"é\n\t", "\x01\a\b\f\v\x7f", `\x41\a`, "\u200b\U000e0001",
	} {
		quoted := String(text)
		expression, diags := hclsyntax.ParseExpression([]byte(quoted), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Errorf("%s: %v", quoted, diags)
			continue
		}
		if value, diags := expression.Value(nil); diags.HasErrors() || value.AsString() != text {
			t.Errorf("%s reads as %#v, with %v", quoted, value, diags)
		}
	}
}
