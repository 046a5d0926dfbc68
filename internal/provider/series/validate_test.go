package series

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/provider/rules"
)

func indexesNumbering(count int) string {
	var indexes []string
	for i := range count {
		indexes = append(indexes, fmt.Sprintf(`"i%d": {"fields": ["a"]}`, i))
	}
	return `"indexes": {` + strings.Join(indexes, ", ") + `}`
}

func TestValidationPointsAtTheAttributeAtFault(t *testing.T) {
	const e = `"prefix": "e", "period": "month", `
	tests := map[string]struct{ attributes, want string }{
		"an unknown prefix": {
			attributes: `"prefix": "(unknown)", "period": "month", "hold": ["x"]`,
		},
		"a capital in the prefix": {
			attributes: `"prefix": "E", "period": "month", "name_format": "{prefix}{yyyy}{mm}"`,
			want:       "Error at prefix:",
		},
		"a prefix of one user": {
			attributes: `"prefix": "tenant_12", "period": "month"`,
			want:       "Error at prefix: Database per user",
		},
		"a format of another period": {
			attributes: e + `"name_format": "{prefix}_{yyyy}"`,
			want:       "Error at name_format:",
		},
		"a hold": {
			attributes: e + `"hold": ["e_2024_01"]`,
		},
		"a mistyped hold": {
			attributes: e + `"hold": ["e_2024_1"]`,
			want:       "Error at hold:",
		},
		"retain alone": {
			attributes: e + `"retain": 0`,
			want:       "Error at on_expiry:",
		},
		"an archive with no place": {
			attributes: e + `"retain": 1, "on_expiry": "archive"`,
			want:       "Error at archive_url:",
		},
		"an archive whose place is unknown": {
			attributes: e + `"retain": 1, "on_expiry": "archive", "archive_url": "(unknown)"`,
		},
		"an archive on a local disk": {
			attributes: e + `"retain": 1, "on_expiry": "archive", "archive_url": "file:///backups"`,
			want:       "Warning at archive_url:",
		},
		"an index and a design document of one name": {
			attributes: e + `"indexes": {"d": {"fields": ["a"]}},
				"design_documents": {"d": {"views": {"v": {"map": "function (doc) {}"}}}}`,
			want: `Error at design_documents["d"]:`,
		},
		"as many partitioned indexes as Cloudant allows": {
			attributes: e + `"partitioned": true, ` + indexesNumbering(designdoc.MaxPartitionedIndexes),
		},
		"one more": {
			attributes: e + `"partitioned": true, ` + indexesNumbering(designdoc.MaxPartitionedIndexes+1),
			want:       "Error at partitioned:",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			r := &seriesResource{reporter: rules.NewReporter(rules.DefaultSettings())}
			config := tfsdk.Config(modeltest.Resource(t, r, "{"+test.attributes+"}"))

			var resp resource.ValidateConfigResponse
			r.ValidateConfig(t.Context(), resource.ValidateConfigRequest{Config: config}, &resp)

			modeltest.Expect(t, test.want, resp.Diagnostics...)
		})
	}
}
