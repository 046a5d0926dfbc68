package document

import (
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/values"
)

func appliedRules() *rulesModel {
	m := &rulesModel{
		MaxArrayLength:   types.Int64Value(0),
		AllowAttachments: types.BoolValue(false),
		RequiredFields:   values.StringSet([]string{"type", "customer.id"}),
		ImmutableTypes:   values.StringSet(nil),
		TypeField:        types.StringValue("kind"),
	}
	m.JSON = jsontype.New(m.toAPI().Body)
	return m
}

func TestImportRecoversTheRules(t *testing.T) {
	want := appliedRules()
	got := &rulesModel{}

	err := got.fromAPI(want.toAPI(), true)

	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestImportRefusesAnotherDesignDocument(t *testing.T) {
	var m rulesModel

	err := m.fromAPI(designdoc.New(jsonvalue.NewObject()), false)

	if err == nil || !strings.Contains(err.Error(), "import it as a cloudant_design_document") {
		t.Errorf("got %v", err)
	}
}

func TestRefreshShowsAnEditByHandInJSON(t *testing.T) {
	m := appliedRules()

	err := m.fromAPI(designdoc.New(jsonvalue.NewObject()), false)

	if err != nil || m.JSON.ValueString() != "{}" || m.TypeField.ValueString() != "kind" {
		t.Errorf("json is %s and type_field is %s, with %v", m.JSON, m.TypeField, err)
	}
}

func TestRefreshIgnoresAnEditThatMeansTheSame(t *testing.T) {
	m := appliedRules()
	before := m.JSON
	// In a database that is not partitioned, partitioned = false says nothing.
	live := designdoc.New(m.toAPI().Body.Without("options"))

	err := m.fromAPI(live, false)

	if err != nil || !m.JSON.Equal(before) {
		t.Errorf("json is %s, with %v", m.JSON, err)
	}
}

func TestOrderOfASetDoesNotChangeTheScript(t *testing.T) {
	m := appliedRules()
	m.RequiredFields = types.SetValueMust(types.StringType, []attr.Value{
		types.StringValue("type"),
		types.StringValue("customer.id"),
	})

	if got := m.toAPI().Body.String(); got != m.JSON.ValueString() {
		t.Errorf("got %s", got)
	}
}
