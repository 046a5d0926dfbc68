package security

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
)

func imported(t *testing.T, stored cloudant.Security) Content {
	t.Helper()
	var content Content
	var diags diag.Diagnostics
	content.fromAPI(t.Context(), stored, &diags)
	if diags.HasError() {
		t.Fatal(diags)
	}
	return content
}

func TestImportedContentMeansWhatTheServerHas(t *testing.T) {
	tests := map[string]struct {
		stored cloudant.Security
		public bool
	}{
		"the default": {stored: cloudant.PrivateSecurity()},
		"no members":  {stored: cloudant.Security{}, public: true},
		"repeated names": {
			stored: cloudant.Security{
				Members:         cloudant.Principals{Names: []string{"bo", "ann", "bo"}},
				CouchDBAuthOnly: true,
			},
		},
		"roles for nobody": {
			stored: cloudant.Security{
				Members:  cloudant.ServerAdmins(),
				Cloudant: map[string][]string{"nobody": {"_reader"}, "key": {}},
			},
			public: true,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			content := imported(t, test.stored)

			var diags diag.Diagnostics
			if got := content.ToAPI(t.Context(), &diags); !got.Equal(test.stored) || diags.HasError() {
				t.Errorf("got %+v with %v, want %+v", got, diags, test.stored)
			}
			if got := content.AllowPublic.ValueBool(); got != test.public {
				t.Errorf("allow_public is %t", got)
			}
			if diags := content.Check(t.Context(), path.Empty()); diags.HasError() {
				t.Errorf("generated configuration would not validate: %v", diags)
			}
		})
	}
}

func TestRefreshKeepsAnEmptyMapThatTheServerOmits(t *testing.T) {
	content := imported(t, cloudant.PrivateSecurity())
	content.Cloudant = types.MapValueMust(stringSetType, map[string]attr.Value{})

	content.fromAPI(t.Context(), cloudant.PrivateSecurity(), &diag.Diagnostics{})

	if content.Cloudant.IsNull() {
		t.Error("cloudant = {} became null")
	}
}

func TestRefreshDoesNotAllowWhatWasMadePublicByHand(t *testing.T) {
	content := imported(t, cloudant.PrivateSecurity())

	content.fromAPI(t.Context(), cloudant.Security{}, &diag.Diagnostics{})

	diags := content.Check(t.Context(), path.Root("security"))
	if len(diags) != 1 {
		t.Fatalf("got %v, want one error", diags)
	}
	if at := diags[0].(diag.DiagnosticWithPath).Path().String(); at != "security.members" {
		t.Errorf("the error points at %s", at)
	}
}

func TestUnknownMembersAreNotTakenForPublic(t *testing.T) {
	content := Content{
		Members: types.ObjectValueMust(principalsTypes, map[string]attr.Value{
			"names": types.SetUnknown(types.StringType),
			"roles": types.SetNull(types.StringType),
		}),
	}
	if diags := content.Check(t.Context(), path.Empty()); len(diags) > 0 {
		t.Error(diags)
	}
}
