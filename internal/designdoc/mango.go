package designdoc

import (
	"slices"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
)

// mangoFields says in which field of a design document each type of index is kept.
var mangoFields = map[string]string{
	mango.JSONIndex:    "views",
	mango.TextIndex:    "indexes",
	mango.NouveauIndex: "nouveau",
}

// ParseIndexRequest reads a request to _index, whose ddoc must be a name that the provider can manage.
func ParseIndexRequest(text string) (mango.Request, error) {
	return mango.ParseRequest(text, ValidateName)
}

// MangoIndexes returns the document's Mango indexes by name.
func (d Document) MangoIndexes() map[string]mango.Index {
	indexes := map[string]mango.Index{}
	if !d.IsMango() {
		return indexes
	}
	partitioned := d.Body.Get("options", "partitioned")
	for _, index := range d.NouveauIndexes() {
		if definition := index.Value.Get("index"); definition.Kind == jsonvalue.Object {
			indexes[index.Key] = mango.ReadIndex(mango.NouveauIndex, definition, partitioned)
		}
	}
	for _, view := range d.Views() {
		indexes[view.Key] = mango.ReadIndex(mango.JSONIndex, mango.ViewDefinition(view.Value), partitioned)
	}
	for _, index := range d.SearchIndexes() {
		indexes[index.Key] = mango.ReadIndex(mango.TextIndex, index.Value.Get("index"), partitioned)
	}
	return indexes
}

// MangoView returns a JSON index as the document keeps it.
func (d Document) MangoView(name string) jsonvalue.Value {
	return d.Body.Get("views", name)
}

// WithMangoView returns the document with a JSON index in place of any other of that name.
// drafted is the server's view for the index's Draft. All else in the document is kept.
//
// With hideable, the view is one that StagedViews can hide from the planner.
func (d Document) WithMangoView(name string, index mango.Index, drafted jsonvalue.Value, hideable bool) Document {
	view := index.ViewOver(d.MangoView(name), drafted, hideable)
	body := d.WithoutMangoIndex(mango.TextIndex, name).WithoutMangoIndex(mango.NouveauIndex, name).Body
	return Document{Body: body.With("views", body.Get("views").With(name, view))}
}

// WithoutMangoIndex returns the document without one index.
func (d Document) WithoutMangoIndex(indexType, name string) Document {
	if !d.HasMangoIndex(indexType, name) {
		return d
	}
	field := mangoFields[indexType]
	return Document{Body: d.Body.With(field, d.Body.Get(field).Without(name).OrAbsent())}
}

// HasMangoIndex reports whether the document has an index of a type and a name.
func (d Document) HasMangoIndex(indexType, name string) bool {
	return d.IsMango() && d.Body.Get(mangoFields[indexType], name).Exists()
}

// WithPartitioned returns the document with its partitioned option set, or left out for nil.
func (d Document) WithPartitioned(partitioned *bool) Document {
	var option jsonvalue.Value
	if partitioned != nil {
		option = jsonvalue.NewBool(*partitioned)
	}
	options := d.Body.Get("options").With("partitioned", option)
	if len(options.Members) == 0 {
		options = jsonvalue.Value{}
	}
	return Document{Body: d.Body.With("options", options)}
}

// StagedViews returns a document that builds the same JSON indexes, and takes no queries from the live ones.
//
// The planner would choose an index that is still being built, if that suited a query better. But it passes
// over a view that has no options, while to the indexer none are the same as empty ones. It does see the other
// views: a partial one it uses only by name, and an unchanged one loses to the live one, whose id sorts first.
func (d Document) StagedViews() Document {
	views := d.Body.Get("views").MapMembers(func(_ string, view jsonvalue.Value) jsonvalue.Value {
		if view.Get("options").IsEmptyObject() {
			return view.Without("options")
		}
		return view
	})
	return Document{Body: d.Body.Only("language", "options").With("views", views)}
}

// IsEmptyMango reports whether the document is for Mango indexes, and holds only settings for them.
func (d Document) IsEmptyMango() bool {
	content := d.Body.Without("language", "options", "autoupdate").Members
	return d.IsMango() && !slices.ContainsFunc(content, func(member jsonvalue.Member) bool {
		return !member.Value.IsEmptyObject()
	})
}
