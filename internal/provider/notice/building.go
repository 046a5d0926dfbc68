package notice

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// BuildingName is the name of BuildingAttribute.
const BuildingName = "building"

// BuildingAttribute says which indexes an update builds.
func BuildingAttribute() schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: "In the plan of an update, each index that apply builds, as `<design document>/<index>`, " +
			"with the documents that the refresh counted. It is null if there is nothing to build, " +
			"and for a new resource. " + Lingers,
		ElementType: types.Int64Type,
		Computed:    true,
	}
}

// Building holds the documents that each index is built over, by the index's label. A nil count is not known.
type Building map[string]*int64

// Add counts a database's documents towards each of some indexes.
func (r Building) Add(labels []string, documents *int64) {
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
func (r Building) Value() types.Map {
	if len(r) == 0 {
		return NoBuilding()
	}
	counts := map[string]attr.Value{}
	for label, documents := range r {
		counts[label] = types.Int64PointerValue(documents)
	}
	return types.MapValueMust(types.Int64Type, counts)
}

// NoBuilding is the value of a plan that builds nothing.
func NoBuilding() types.Map { return types.MapNull(types.Int64Type) }

// UnknownBuilding is the value while the new content is not known.
func UnknownBuilding() types.Map { return types.MapUnknown(types.Int64Type) }
