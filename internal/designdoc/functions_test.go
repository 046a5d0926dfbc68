package designdoc

import (
	"fmt"
	"strings"
	"testing"
)

const requiringDocument = `{
	"lib": {"a": "exports.a = require('./b').b", "b": "exports.b = s => s.normalize()", "unused": "new Proxy()"},
	"validate_doc_update": "doc => require('lib/a').a(doc._id)",
	"filters": {"f": "doc => true"},
	"nouveau": {"n": {"index": "doc => index(doc.a)"}},
	"views": {"v": {"map": "doc => emit(1)", "reduce": "_count;"}}}`

func TestAFunctionChangesWithItsModulesAndItsLanguage(t *testing.T) {
	before := parsed(t, requiringDocument)
	for _, test := range []struct{ old, new, want string }{
		{old: "doc => true", new: `doc => true\r\n`, want: "[]"},
		{old: "new Proxy()", new: "", want: "[]"},
		{old: "doc => true", new: "doc => false", want: "[[filters f]]"},
		{old: "s.normalize()", new: "s", want: "[[validate_doc_update]]"},
		{
			old:  `"lib": {`,
			new:  `"language": "javascript_quickjs", "lib": {`,
			want: "[[views v map] [filters f] [nouveau n index] [validate_doc_update]]",
		},
	} {
		var paths [][]string
		for _, function := range parsed(t, strings.Replace(requiringDocument, test.old, test.new, 1)).ChangedFunctions(before) {
			paths = append(paths, function.Path)
		}
		if got := fmt.Sprint(paths); got != test.want {
			t.Errorf("with %s, got %s", test.new, got)
		}
	}
}

func TestWhatAValidatorsModuleUsesIsReported(t *testing.T) {
	problems := parsed(t, requiringDocument).Check()
	if len(problems) != 1 || !strings.HasPrefix(problems[0].Message, `The module "b" uses normalize`) {
		t.Errorf("got %v", problems)
	}
}
