package designdoc

import (
	"slices"
	"testing"
)

func TestSignaturesFollowTheIndexesAlone(t *testing.T) {
	const (
		views = `{"views":{"a":{"map":"A","reduce":"_sum"},"b":{"map":"B"}}}`
		mango = `{"language":"query","views":{"x":{"map":{"fields":{"a":"asc","b":"asc"}},"options":{"def":{"fields":["a","b"]}}}}}`
	)
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{views, `{"filters":{"f":"F"},"views":{"b":{"map":"B\r\n"},"a":{"reduce":"_sum","map":"A"}}}`, true},
		{views, `{"views":{"a":{"map":"A","reduce":"_count"},"b":{"map":"B"}}}`, false},
		{mango, `{"language":"query","views":{"y":{"map":{"fields":{"a":"asc","b":"asc"}}}}}`, true},
		{mango, `{"language":"query","views":{"x":{"map":{"fields":{"b":"asc","a":"asc"}}}}}`, false},
	} {
		a, b := parsed(t, test.a).Signatures(), parsed(t, test.b).Signatures()
		if len(a) != 1 || slices.Equal(a, b) != test.same {
			t.Errorf("%s gives %v, and %s gives %v", test.a, a, test.b, b)
		}
	}
	if got := parsed(t, `{"validate_doc_update":"V"}`).Signatures(); len(got) > 0 {
		t.Errorf("a validator gives %v", got)
	}
}
