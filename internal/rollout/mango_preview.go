package rollout

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
)

// serverMadeName matches the hash that the server names an index or a design document with, if the request did not.
var serverMadeName = regexp.MustCompile(`^[0-9a-f]{40}$`)

// IndexPreview is what an IndexChange would do, worked out with no write.
type IndexPreview struct {
	Preview
	// Staged says whether queries would keep answering during the rebuild.
	Staged bool
	// Twin is set if the index is new, and the database has it at another address.
	Twin *Twin
}

// Twin is an index that another would only repeat.
type Twin struct {
	Index
	// ServerNamed is set if it has the same name, in a design document that the server named.
	ServerNamed bool
}

// Preview reads the database's design documents, and works the change out.
func (c IndexChange) Preview(ctx context.Context, client *cloudant.Client) (IndexPreview, error) {
	info, err := client.KnownDatabase(ctx, c.Database)
	if err != nil {
		return IndexPreview{}, err
	}
	documents, err := client.DesignDocuments(ctx, c.Database)
	if err != nil {
		return IndexPreview{}, err
	}

	preview := IndexPreview{Preview: c.previewIn(info, documents, c.Desired)}
	stored := StoredIn(documents, c.DesignDocument)
	if _, exists := c.In(stored.Live); !exists {
		preview.Twin = c.twinAmong(documents, info.Props.Partitioned)
	}
	rebuildsLive := preview.Overwrites || len(preview.Rebuilt) > 1
	fits := !c.Desired.IsPartitioned(info.Props.Partitioned) || fitsStaged(info, stored, len(preview.Rebuilt))
	preview.Staged = c.Staged && !c.Desired.IsSearch() && rebuildsLive && fits
	return preview, nil
}

func (i Index) previewIn(
	info cloudant.Database, documents map[string]cloudant.Document, index mango.Index,
) Preview {
	indexes := designdoc.New(documents[i.DesignDocument].Value).MangoIndexes()
	old, exists := indexes[i.Name]
	if exists && old.Equivalent(index, info.Props.Partitioned) {
		return Preview{}
	}
	preview := Preview{
		Overwrites: exists,
		Documents:  info.Documents - int64(len(documents)),
	}
	if preview.Documents > 0 {
		// The JSON indexes of one design document are rebuilt together.
		maps.DeleteFunc(indexes, func(_ string, sibling mango.Index) bool {
			return index.IsSearch() || sibling.IsSearch()
		})
		indexes[i.Name] = index
		preview.Rebuilt = slices.Sorted(maps.Keys(indexes))
	}
	return preview
}

// FindTwin looks for the desired index at another address. It returns nil if there is none.
func (c IndexChange) FindTwin(ctx context.Context, client *cloudant.Client, databasePartitioned bool) (*Twin, error) {
	documents, err := client.DesignDocuments(ctx, c.Database)
	return c.twinAmong(documents, databasePartitioned), err
}

// twinAmong prefers a twin that the server named.
func (c IndexChange) twinAmong(documents map[string]cloudant.Document, databasePartitioned bool) *Twin {
	var found *Twin
	for _, designName := range slices.Sorted(maps.Keys(documents)) {
		indexes := designdoc.New(documents[designName].Value).MangoIndexes()
		for _, name := range slices.Sorted(maps.Keys(indexes)) {
			other := indexes[name]
			at := Index{Database: c.Database, DesignDocument: designName, Name: name}
			isAlike := other.Type == c.Desired.Type &&
				slices.Equal(other.Fields, c.Desired.Fields) &&
				other.IsPartitioned(databasePartitioned) == c.Desired.IsPartitioned(databasePartitioned)
			switch {
			case !isAlike || at == c.Index || designdoc.IsReservedName(designName):
			case name == c.Name && serverMadeName.MatchString(designName):
				return &Twin{Index: at, ServerNamed: true}
			case found == nil && other.Equivalent(c.Desired, databasePartitioned):
				found = &Twin{Index: at}
			}
		}
	}
	return found
}
