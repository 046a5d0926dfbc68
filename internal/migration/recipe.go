package migration

import "terraform-provider-cloudant/internal/jsonvalue"

// The names by which users know the parts of a recipe.
const (
	placeArgument     = "place"
	transformArgument = "transform"
	conflictsArgument = "resolve_conflicts"
	storeArgument     = "attachments_url"
	fieldArgument     = "attachments_field"
)

// Recipe says what becomes of each document. With the zero value, it is copied as it is.
// Its JSON goes into a ledger's hash, so a new field must be left out of that while it is empty.
type Recipe struct {
	// Place is the JavaScript that chooses where a document goes.
	Place string `json:"place,omitempty"`
	// Transform stands in for Place, and makes any number of documents of one.
	Transform        string `json:"transform,omitempty"`
	ResolveConflicts bool   `json:"resolve_conflicts,omitempty"`
	// AttachmentsURL is the folder that attachments move to, and AttachmentsField is where a document then lists them.
	AttachmentsURL   string `json:"attachments_url,omitempty"`
	AttachmentsField string `json:"attachments_field,omitempty"`
}

// rewrites reports whether the targets get new revisions, in place of the sources' own.
func (r Recipe) rewrites() bool {
	return r.Transform != "" || r.ResolveConflicts || r.AttachmentsURL != ""
}

// needsFields reports whether a tombstone, which has none, cannot be placed.
func (r Recipe) needsFields() bool { return r.Place != "" || r.rewrites() }

// recipeHash tells a ledger whether its entries still hold.
func (r Recipe) recipeHash() string {
	if !r.rewrites() {
		return shortHash(r.Place)
	}
	return shortHash(jsonvalue.From(r).String())
}

// FunctionName is the argument that chooses ids and databases.
func (r Recipe) FunctionName() string {
	if r.Transform != "" {
		return transformArgument
	}
	return placeArgument
}
