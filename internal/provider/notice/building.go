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
func (b Building) Add(labels []string, documents *int64) {
	if documents != nil && *documents == 0 {
		return
	}
	for _, label := range labels {
		earlier, isListed := b[label]
		switch {
		case !isListed:
			b[label] = documents
		case earlier == nil || documents == nil:
			b[label] = nil
		default:
			b[label] = new(*earlier + *documents)
		}
	}
}

// Value returns the attribute's value.
func (b Building) Value() types.Map {
	if len(b) == 0 {
		return NoBuilding()
	}
	counts := map[string]attr.Value{}
	for label, documents := range b {
		counts[label] = types.Int64PointerValue(documents)
	}
	return types.MapValueMust(types.Int64Type, counts)
}

// BuildingOver returns the value for some indexes of one database.
func BuildingOver(labels []string, documents *int64) types.Map {
	building := Building{}
	building.Add(labels, documents)
	return building.Value()
}

// NoBuilding is the value of a plan that builds nothing.
func NoBuilding() types.Map { return types.MapNull(types.Int64Type) }

// UnknownBuilding is the value while the new content is not known.
func UnknownBuilding() types.Map { return types.MapUnknown(types.Int64Type) }
