package notice

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// RebuildingName is the name of RebuildingAttribute.
const RebuildingName = "rebuilding"

// RebuildingAttribute says which indexes an update builds.
func RebuildingAttribute() schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: "In the plan of an update, each index that apply builds, as `<design document>/<index>`, " +
			"with the documents that the refresh counted. It is null if there is nothing to build, " +
			"and in the plan of a new resource.",
		ElementType: types.Int64Type,
		Computed:    true,
	}
}

// Rebuilding holds the documents that each index is built over, by the index's label. A nil count is not known.
type Rebuilding map[string]*int64

// Add counts a database's documents towards each of some indexes.
func (r Rebuilding) Add(labels []string, documents *int64) {
	if documents != nil && *documents == 0 {
		return
	}
	for _, label := range labels {
		earlier, isListed := r[label]
		switch {
		case !isListed:
			r[label] = documents
		case earlier == nil || documents == nil:
			r[label] = nil
		default:
			r[label] = new(*earlier + *documents)
		}
	}
}

// Value returns the attribute's value.
func (r Rebuilding) Value() types.Map {
	if len(r) == 0 {
		return NoRebuilding()
	}
	counts := map[string]attr.Value{}
	for label, documents := range r {
		counts[label] = types.Int64PointerValue(documents)
	}
	return types.MapValueMust(types.Int64Type, counts)
}

// NoRebuilding is the value outside the plan of an update.
func NoRebuilding() types.Map { return types.MapNull(types.Int64Type) }

// UnknownRebuilding is the value while the new content is not known.
func UnknownRebuilding() types.Map { return types.MapUnknown(types.Int64Type) }
