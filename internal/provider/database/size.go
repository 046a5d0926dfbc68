package database

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/lookup"
)

// sizeModel is what a database and a partition both report.
type sizeModel struct {
	Documents        types.Int64 `tfsdk:"document_count"`
	DeletedDocuments types.Int64 `tfsdk:"deleted_document_count"`
	ActiveBytes      types.Int64 `tfsdk:"active_bytes"`
	ExternalBytes    types.Int64 `tfsdk:"external_bytes"`
}

// withSize returns the attributes of sizeModel, and the others.
func withSize(others lookup.Attributes) lookup.Attributes {
	attributes := lookup.Attributes{
		"document_count": lookup.Int64(
			"The number of documents. A database's design documents count too."),
		"deleted_document_count": lookup.Int64("The number of tombstones."),
		"active_bytes":           lookup.Int64("The size of the live data as stored."),
		"external_bytes":         lookup.Int64("The size of the documents as JSON."),
	}
	maps.Copy(attributes, others)
	return attributes
}

func sizeFromAPI(documents, deleted int64, sizes cloudant.Sizes) sizeModel {
	return sizeModel{
		Documents:        types.Int64Value(documents),
		DeletedDocuments: types.Int64Value(deleted),
		ActiveBytes:      types.Int64Value(sizes.Active),
		ExternalBytes:    types.Int64Value(sizes.External),
	}
}
