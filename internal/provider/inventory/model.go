package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/listing"
	"terraform-provider-cloudant/internal/provider/values"
)

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9]+`)

type model struct {
	listing.Selection
	FindSeries   types.Bool   `tfsdk:"find_series"`
	ExcludeTypes types.Set    `tfsdk:"exclude_types"`
	Objects      types.List   `tfsdk:"objects"`
	ImportBlocks types.String `tfsdk:"import_blocks"`
}

type objectModel struct {
	Type     string            `tfsdk:"type"`
	ID       string            `tfsdk:"id"`
	Label    string            `tfsdk:"label"`
	Identity map[string]string `tfsdk:"identity"`
}

func (m *model) findsSeries() bool {
	return values.OrElse(m.FindSeries, types.BoolValue(true)).ValueBool()
}

// newObjects describes the objects of one type, given the values of each one's parts.
func newObjects(of address.Address, found [][]string) []objectModel {
	var objects []objectModel
	taken := map[string]bool{}
	for _, parts := range found {
		identity := map[string]string{}
		var required []string
		for i, part := range of.Parts {
			if parts[i] != "" {
				identity[part.Attribute] = parts[i]
			}
			if !part.Optional {
				required = append(required, parts[i])
			}
		}
		// An index often has the name of its design document.
		label := freeLabel(address.ID(slices.Compact(required)...), taken)
		taken[label] = true
		objects = append(objects, objectModel{
			Type:     of.TypeName,
			ID:       address.ID(parts...),
			Label:    label,
			Identity: identity,
		})
	}
	return objects
}

// freeLabel makes an identifier of an id, and numbers it if it is taken.
func freeLabel(id string, taken map[string]bool) string {
	stem := cmp.Or(strings.Trim(notInLabel.ReplaceAllString(id, "_"), "_"), "unnamed")
	if stem[0] <= '9' {
		stem = "_" + stem
	}
	label := stem
	for n := 2; taken[label]; n++ {
		label = fmt.Sprintf("%s_%d", stem, n)
	}
	return label
}

func importBlocks(objects []objectModel) string {
	var blocks []string
	for _, object := range objects {
		blocks = append(blocks, fmt.Sprintf("import {\n  to = %s.%s\n  id = %s\n}\n",
			object.Type, object.Label, hcltext.String(object.ID)))
	}
	return strings.Join(blocks, "\n")
}
