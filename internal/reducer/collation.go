package reducer

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Collation is the order of a view's keys: null, false, true, numbers, strings, arrays, objects.
// Strings follow Unicode's root collation, as they do in the server's ICU. It is for one goroutine.
type Collation struct {
	collator *collate.Collator
	// sortKeys remembers the bytes that order each string.
	sortKeys map[string]string
}

// NewCollation returns the order of keys.
func NewCollation() Collation {
	return Collation{collator: collate.New(language.Und), sortKeys: map[string]string{}}
}

// Compare orders two keys.
func (c Collation) Compare(a, b jsonvalue.Value) int {
	// The kinds are declared in this very order.
	if a.Kind != b.Kind {
		return cmp.Compare(a.Kind, b.Kind)
	}
	switch a.Kind {
	case jsonvalue.Number:
		return cmp.Compare(a.Float(), b.Float())
	case jsonvalue.String:
		return c.compareStrings(a.Text, b.Text)
	case jsonvalue.Array:
		return slices.CompareFunc(a.Items, b.Items, c.Compare)
	case jsonvalue.Object:
		return slices.CompareFunc(a.Members, b.Members, func(x, y jsonvalue.Member) int {
			return cmp.Or(c.compareStrings(x.Key, y.Key), c.Compare(x.Value, y.Value))
		})
	default:
		return strings.Compare(a.Text, b.Text)
	}
}

func (c Collation) compareStrings(a, b string) int {
	return strings.Compare(c.sortKey(a), c.sortKey(b))
}

func (c Collation) sortKey(text string) string {
	key, known := c.sortKeys[text]
	if !known {
		key = string(c.collator.KeyFromString(&collate.Buffer{}, text))
		c.sortKeys[text] = key
	}
	return key
}

// termRanks is Erlang's order of the kinds. Null and the booleans are atoms, which go by their names.
var termRanks = map[jsonvalue.Kind]int{
	jsonvalue.Number: 1,
	jsonvalue.Null:   2,
	jsonvalue.Bool:   2,
	jsonvalue.Object: 3,
	jsonvalue.Array:  4,
	jsonvalue.String: 5,
}

// CompareTerms is the order of the values that one document emits under one key.
func CompareTerms(a, b jsonvalue.Value) int {
	if byKind := cmp.Compare(termRanks[a.Kind], termRanks[b.Kind]); byKind != 0 {
		return byKind
	}
	switch a.Kind {
	case jsonvalue.Number:
		return cmp.Compare(a.Float(), b.Float())
	case jsonvalue.Array:
		return slices.CompareFunc(a.Items, b.Items, CompareTerms)
	case jsonvalue.Object:
		return slices.CompareFunc(a.Members, b.Members, func(x, y jsonvalue.Member) int {
			return cmp.Or(strings.Compare(x.Key, y.Key), CompareTerms(x.Value, y.Value))
		})
	case jsonvalue.String:
		return strings.Compare(a.Text, b.Text)
	default:
		return strings.Compare(a.String(), b.String())
	}
}
