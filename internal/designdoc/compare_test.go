package designdoc

import (
	"slices"
	"strings"
	"testing"
)

func TestDifferenceIgnoresSpelling(t *testing.T) {
	const mango = `{"language":"query","views":{"i":{"map":{"fields":`
	for _, test := range []struct {
		a, b                string
		databasePartitioned bool
		want                string
	}{
		{a: `{"_id":"_design/a","_rev":"1-a","language":"javascript","autoupdate":true,"views":{"lib":{}}}`, b: `{}`},
		{a: `{"filters":{"f":"\ufeffa\r\nb\r\n"}}`, b: `{"filters":{"f":"a\nb"}}`},
		{a: `{"indexes":{"s":{"index":"S","analyzer":"keyword"}}}`, b: `{"indexes":{"s":{"analyzer":{"name":"keyword"},"index":"S"}}}`},
		{a: `{"options":{"partitioned":false}}`, b: `{}`},
		{a: `{"options":{"partitioned":false}}`, b: `{}`, databasePartitioned: true, want: "options"},
		{a: `{"autoupdate":false}`, b: `{"note":1}`, want: "autoupdate note"},
		{a: `{"note":"a\r\n"}`, b: `{"note":"a\n"}`, want: "note"},
		{a: mango + `{"a":"asc","b":"asc"}}}}}`, b: mango + `{"b":"asc","a":"asc"}}}}}`, want: "views"},
	} {
		a := parsed(t, test.a)
		b := parsed(t, test.b)
		if got := Difference(a, b, test.databasePartitioned); !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("%s and %s differ in %v, want %q", test.a, test.b, got, test.want)
		}
		if Equivalent(a, b, test.databasePartitioned) != (test.want == "") {
			t.Errorf("%s and %s: Equivalent disagrees with Difference", test.a, test.b)
		}
	}
}

func TestUnchangedIndexesKeepTheirStoredBytes(t *testing.T) {
	live := parsed(t, `{"views":{"b":{"map":"B\r\n"},"a":{"map":"A"}},"indexes":{"s":{"index":"S "},"t":{"index":"T"}}}`)
	next := parsed(t, `{"views":{"a":{"map":"A"},"b":{"map":"B"}},"indexes":{"s":{"index":"S"},"t":{"index":"new\r\n"}}}`)
	const want = `{"views":{"b":{"map":"B\r\n"},"a":{"map":"A"}},"indexes":{"s":{"index":"S "},"t":{"index":"new\n"}}}`
	if got := next.Over(live, false).Body.String(); got != want {
		t.Errorf("got %s", got)
	}
}
