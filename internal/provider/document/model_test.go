package document

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/jsontype"
)

func seed(text string) *model {
	return &model{
		Database: types.StringValue("orders"),
		ID:       types.StringValue("seed"),
		JSON:     jsontype.FromText(text),
	}
}

func TestWriteHasTheBodyAndTheExpectedRevision(t *testing.T) {
	write := seed(`{"_id":"seed","_rev":"9-x","b":9007199254740993,"a":1}`).toAPI("1-a")

	if got := write.Body.String(); got != `{"b":9007199254740993,"a":1}` {
		t.Errorf("the body is %s", got)
	}
	if write.Database != "orders" || write.ID != "seed" || write.Rev != "1-a" {
		t.Errorf("the write is %+v", write)
	}
	if !write.Private {
		t.Error("an error would show the document")
	}
}

func TestRefreshLeavesOutWhatTheServerAdds(t *testing.T) {
	m := seed(`{"_attachments":{"a":{"data":"aGk="}}}`)
	configured := m.body()
	stored := jsontype.FromText(`{"_id":"seed","_rev":"2-b","_attachments":{"a":` +
		`{"content_type":"application/octet-stream","revpos":1,"digest":"md5-x","data":"aGk="}}}`)

	m.fromAPI(cloudant.Document{Value: stored.Object()})

	if !jsonvalue.Equal(m.JSON.Object(), configured) || m.Rev.ValueString() != "2-b" {
		t.Errorf("json is %s and rev is %s", m.JSON, m.Rev)
	}
}

func TestCheckJSONNamesWhatTheServerWouldRefuse(t *testing.T) {
	tests := map[string]string{
		`[]`:                                   "it is an array",
		`{"_id":"other"}`:                      "make them the same",
		`{"_deleted":true}`:                    `"_deleted" starts with an underscore`,
		`{"_attachments":{"a":{"stub":true}}}`: `"a" has no data`,

		`{"a":"` + strings.Repeat("x", policy.MaxDocumentBytes) + `"}`: "Cloudant's limit",
	}
	for text, want := range tests {
		if err := seed(text).checkJSON(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
	if err := seed(`{"_id":"seed","_rev":"1-a","a":{"_b":1}}`).checkJSON(); err != nil {
		t.Error(err)
	}
}

func TestBreachesAreThoseOfTheBody(t *testing.T) {
	if breaches := seed(`{"_attachments":{}}`).breaches(); len(breaches) > 0 {
		t.Errorf("with no attachment, got %+v", breaches)
	}
	breaches := seed(`{"_attachments":{"a":{"data":"aGk="}}}`).breaches()
	if len(breaches) != 1 || breaches[0].Rule != policy.Attachments {
		t.Errorf("with an attachment, got %+v", breaches)
	}
}
