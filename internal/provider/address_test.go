package provider

import (
	"slices"
	"strings"
	"testing"
)

func FuzzImportID(f *testing.F) {
	for _, id := range []string{"a/b", "orders:_design/a:b", "orders:d:n", "events:month", "events:month:{prefix}-{yyyy}{mm}", ":", "orders:_design/"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		for _, a := range []address{databaseAddress, designDocumentAddress, indexAddress, seriesAddress} {
			values, err := a.parse(strings.SplitN(id, ":", len(a.parts)))
			if err != nil {
				continue
			}
			if again, err := a.parse(strings.SplitN(importID(values...), ":", len(a.parts))); err != nil || !slices.Equal(values, again) {
				t.Fatalf("%q gives %q, and then %q, with %v", id, values, again, err)
			}
		}
	})
}
