package migration

import (
	"context"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/provider/values"
)

const (
	// recordKey holds what the last copy or cutover did.
	recordKey private.Key[migration.Record] = "migration"
	// cutOverKey tells the second plan of a replacement, which has no state, that a cutover was applied.
	cutOverKey private.Key[bool] = "cut_over"
)

// cutoverRecord returns the record of the sources that are still fenced. It needs no private state.
func (m *model) cutoverRecord(ctx context.Context, state private.State) migration.Record {
	var record migration.Record
	if saved := recordKey.Get(ctx, state); saved != nil {
		record = *saved
	}
	sources := map[string]migration.SourceRecord{}
	for name, creationID := range values.StringsByKey(m.Fenced) {
		source := record.Sources[name]
		source.CreationID = creationID
		sources[name] = source
	}
	record.Sources = sources
	return record
}
