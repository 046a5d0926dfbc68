package address_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/database"
	"terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/document"
	"terraform-provider-cloudant/internal/provider/index"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/provider/series"
)

// addressed is a resource, as it is once it embeds an Address.
type addressed interface {
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	ParseID(id string) ([]string, error)
	AlreadyExists(situation string, parts ...string) error
	MoverFrom(sourceType string, partsIn func(address.ForeignState) []string) resource.StateMover
}

var resources = map[string]addressed{
	"database": database.NewResource().(addressed),
	"design":   designdoc.NewResource().(addressed),
	"document": document.NewResource().(addressed),
	"index":    index.NewResource().(addressed),
	"series":   series.NewResource().(addressed),
}

func identityOf(t *testing.T, of addressed, attributes string) *tfsdk.ResourceIdentity {
	t.Helper()
	var resp resource.IdentitySchemaResponse
	of.IdentitySchema(t.Context(), resource.IdentitySchemaRequest{}, &resp)
	raw := modeltest.Fill(t, tfsdk.State{Schema: resp.IdentitySchema}, attributes).Raw
	return &tfsdk.ResourceIdentity{Schema: resp.IdentitySchema, Raw: raw}
}

func expectEqual(t *testing.T, got, want tftypes.Value) {
	t.Helper()
	if !got.Equal(want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func runImport(t *testing.T, of addressed, req resource.ImportStateRequest) resource.ImportStateResponse {
	resp := resource.ImportStateResponse{
		State:    modeltest.Resource(t, of, "null"),
		Identity: identityOf(t, of, "null"),
	}
	of.ImportState(t.Context(), req, &resp)
	return resp
}

func TestAnImportByIDOrIdentitySetsOnlyTheAddress(t *testing.T) {
	for _, test := range []struct{ kind, id, want string }{
		{kind: "database", id: "a/b", want: `{"name": "a/b"}`},
		{kind: "design", id: "orders:_design/a:b", want: `{"database": "orders", "name": "a:b"}`},
		{kind: "document", id: "orders:p:1", want: `{"database": "orders", "document_id": "p:1"}`},
		{kind: "index", id: "orders:d:n", want: `{"database": "orders", "design_document": "d", "name": "n"}`},
		{kind: "series", id: "events:month", want: `{"prefix": "events", "period": "month"}`},
		{
			kind: "series",
			id:   "events:month:{prefix}-{yyyy}{mm}",
			want: `{"prefix": "events", "period": "month", "name_format": "{prefix}-{yyyy}{mm}"}`,
		},
	} {
		t.Run(test.id, func(t *testing.T) {
			of := resources[test.kind]
			identity := identityOf(t, of, test.want)
			for _, req := range []resource.ImportStateRequest{{ID: test.id}, {Identity: identity}} {
				resp := runImport(t, of, req)
				modeltest.ExpectNone(t, resp.Diagnostics)
				expectEqual(t, resp.State.Raw, modeltest.Resource(t, of, test.want).Raw)
				expectEqual(t, resp.Identity.Raw, identity.Raw)
			}
		})
	}
}

func TestABadIDIsAnsweredWithTheFormAndThePartAtFault(t *testing.T) {
	for _, test := range []struct{ kind, id, want string }{
		{kind: "database", id: "", want: "form <name>; as to <name>"},
		{kind: "design", id: ":", want: "form <database>:<name>; as to <database>"},
		{kind: "design", id: "orders", want: "as to <name>"},
		{kind: "design", id: "orders:_design/", want: "as to <name>"},
		{kind: "document", id: "orders:_security", want: "as to <document_id>"},
		{kind: "index", id: "orders:d", want: "form <database>:<design_document>:<name>; as to <name>"},
		{kind: "series", id: "events:monthly", want: "as to <period>"},
	} {
		resp := runImport(t, resources[test.kind], resource.ImportStateRequest{ID: test.id})
		modeltest.Expect(t, test.want, resp.Diagnostics...)
		if !resp.State.Raw.IsNull() {
			t.Errorf("%q is imported as %s", test.id, resp.State.Raw)
		}
	}
}

func TestTheErrorForAHugeIDIsShort(t *testing.T) {
	_, err := resources["document"].ParseID("orders:_" + strings.Repeat("x", 5000))
	if err == nil || len(err.Error()) > 1000 {
		t.Errorf("got %v", err)
	}
}

func TestTheImportBlockOfAnExistingObjectCanBePasted(t *testing.T) {
	err := resources["document"].AlreadyExists("it exists", "orders", `a"${b}`)

	const block = "  import {\n    to = cloudant_document.<name>\n    id = \"orders:a\\\"$${b}\"\n  }"
	if warning := address.WillCollide("a", err); warning.Severity() != diag.SeverityWarning ||
		!strings.HasSuffix(warning.Detail(), block) {
		t.Error(modeltest.Describe(warning))
	}
}

func TestAMoveTakesOnlyTheAddressOfItsOwnSourceType(t *testing.T) {
	of := resources["database"]
	mover := of.MoverFrom("ibm_cloudant_database", func(source address.ForeignState) []string {
		return []string{source.DB}
	})
	tests := map[string]struct{ sourceType, source, state, failure string }{
		"its type": {
			sourceType: "ibm_cloudant_database",
			source:     `{"db": "orders", "partitioned": true}`,
			state:      `{"name": "orders"}`,
		},
		"another type": {
			sourceType: "other_database",
			source:     `{"db": "orders"}`,
			state:      "null",
		},
		"no name": {
			sourceType: "ibm_cloudant_database",
			source:     `{}`,
			state:      "null",
			failure:    "Error: Cannot move ibm_cloudant_database to cloudant_database",
		},
		"a state that does not decode": {
			sourceType: "ibm_cloudant_database",
			source:     `{"db": 7}`,
			state:      "null",
			failure:    "Error: Cannot move ibm_cloudant_database to cloudant_database",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			req := resource.MoveStateRequest{
				SourceTypeName: test.sourceType,
				SourceRawState: &tfprotov6.RawState{JSON: []byte(test.source)},
			}
			// There is no identity, as with a CLI that knows none.
			resp := resource.MoveStateResponse{TargetState: modeltest.Resource(t, of, "null")}

			mover.StateMover(t.Context(), req, &resp)

			modeltest.Expect(t, test.failure, resp.Diagnostics...)
			expectEqual(t, resp.TargetState.Raw, modeltest.Resource(t, of, test.state).Raw)
		})
	}
}

func FuzzImportID(f *testing.F) {
	for _, id := range []string{
		"a/b",
		"orders:_design/a:b",
		"orders:d:n",
		"events:month",
		"events:month:{prefix}-{yyyy}{mm}",
		":",
		"orders:_design/",
	} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		for kind, of := range resources {
			parts, err := of.ParseID(id)
			if err != nil {
				continue
			}
			again, err := of.ParseID(address.ID(parts...))
			if err != nil || !slices.Equal(parts, again) {
				t.Fatalf("as a %s, %q gives %q, and then %q, with %v", kind, id, parts, again, err)
			}
		}
	})
}
