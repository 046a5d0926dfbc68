// Package designdoc parses, checks and compares design documents. It does no I/O.
package designdoc

import (
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Document is the content of a design document, without its id and revision.
type Document struct {
	Body jsonvalue.Value
	// Added leads to what a server was seen to add to it.
	Added []Path
}

// New wraps a stored or configured body.
func New(body jsonvalue.Value) Document {
	return Document{Body: body.Without("_id", "_rev", "_revisions", "_conflicts")}
}

// Parse reads a whole design document.
func Parse(text string) (Document, error) {
	body, err := jsonvalue.ParseObject(text)
	return New(body), err
}

// Exists is false for the zero Document.
func (d Document) Exists() bool { return d.Body.Exists() }

// IsMango reports whether the document holds Mango indexes.
func (d Document) IsMango() bool { return d.Body.Get("language").Text == "query" }

// Language returns that of the document's functions. For JavaScript it may name an engine too, as in javascript_quickjs.
func (d Document) Language() string {
	if language := d.Body.Get("language"); language.Exists() {
		return language.Text
	}
	return "javascript"
}

// IsJavaScript reports whether the document's functions are.
func (d Document) IsJavaScript() bool { return strings.HasPrefix(d.Language(), "javascript") }

// Partitioned reports whether the indexes are partitioned; by default they follow the database.
func (d Document) Partitioned(databasePartitioned bool) bool {
	if option := d.Body.Get("options", "partitioned"); option.Kind == jsonvalue.Bool {
		return option.IsTrue()
	}
	return databasePartitioned
}

// Views returns the views. The member named lib holds modules and is not one.
func (d Document) Views() []jsonvalue.Member {
	views := d.Body.Get("views")
	if lib := views.Get("lib"); lib.Get("map").Kind != jsonvalue.Object {
		views = views.Without("lib")
	}
	return views.Members
}

// SearchIndexes returns the search indexes.
func (d Document) SearchIndexes() []jsonvalue.Member { return d.Body.Get("indexes").Members }

// NouveauIndexes returns the search indexes of CouchDB's newer kind.
func (d Document) NouveauIndexes() []jsonvalue.Member { return d.Body.Get("nouveau").Members }

// IndexCount counts views and search indexes of both kinds.
func (d Document) IndexCount() int {
	return len(d.Views()) + len(d.SearchIndexes()) + len(d.NouveauIndexes())
}

// Staged returns only what defines indexes: a staged validator or filter would be live.
func (d Document) Staged() Document {
	return Document{Body: d.Body.Only("language", "options", "views", "indexes", "nouveau")}
}
