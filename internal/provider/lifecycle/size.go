package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/provider/private"
)

// sizeKey passes the size of a design document's database from a refresh to the plan,
// which must give the same figure when it is made again at apply.
const sizeKey private.Key[size] = "size"

// fewDocuments may well all be design documents. To tell is not worth a request for each database.
const fewDocuments = 10

type size struct {
	// All includes the design documents.
	All     int64 `json:"all"`
	Designs int64 `json:"designs"`
}

// DocumentsToIndex returns how many documents the database of a design document held at the last refresh, or nil.
func DocumentsToIndex(ctx context.Context, state private.State) *int64 {
	seen := sizeKey.Get(ctx, state)
	if seen == nil {
		return nil
	}
	return new(max(seen.All-seen.Designs, 0))
}

// recordSize sends a request only for a database that was written to.
func (g *Gate) recordSize(ctx context.Context, database string, next private.State) diag.Diagnostics {
	info, err := g.client.KnownDatabase(ctx, database)
	if err != nil {
		return sizeKey.Set(ctx, next, nil) // the figure only advises
	}
	if earlier := sizeKey.Get(ctx, next); earlier != nil && earlier.All == info.Documents {
		return nil
	}

	seen := size{All: info.Documents, Designs: 1}
	if info.Documents > fewDocuments || g.watcher.HasListed(database) {
		seen.Designs = max(g.watcher.CountDesigns(ctx, database), 1)
	}
	return sizeKey.Set(ctx, next, &seen)
}
