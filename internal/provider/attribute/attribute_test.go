package attribute

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/modeltest"
)

func TestACheckJudgesOnlyAValueThatIsSet(t *testing.T) {
	for value, want := range map[types.String]string{
		types.StringValue("a"): "",
		types.StringNull():     "",
		types.StringUnknown():  "",
		types.StringValue(""):  "Error at name: Invalid name: It is empty; give it a value.",
	} {
		req := validator.StringRequest{Path: path.Root("name"), ConfigValue: value}
		var resp validator.StringResponse
		Check(NotEmpty).ValidateString(t.Context(), req, &resp)
		modeltest.Expect(t, want, resp.Diagnostics...)
	}
}

func TestOnlyAFileURLIsALocalDisk(t *testing.T) {
	for url, want := range map[types.String]string{
		types.StringValue("file:///backups"): "Warning at url: Archives go to a local disk",
		types.StringValue("s3://backups"):    "",
		types.StringValue("backups"):         "",
		types.StringUnknown():                "",
	} {
		modeltest.Expect(t, want, WarnOfLocalDisk(path.Root("url"), url))
	}
}

func TestATimeoutThatIsNotSetIsTheDefault(t *testing.T) {
	type model struct {
		Timeouts timeouts.Value `tfsdk:"timeouts"`
	}
	blank := tfsdk.State{Schema: schema.Schema{
		Attributes: Map{"timeouts": Timeouts(t.Context(), BuildTimeout)},
	}}
	for configured, want := range map[string]time.Duration{
		`null`:             BuildTimeout,
		`{}`:               BuildTimeout,
		`{"delete": "3h"}`: BuildTimeout,
		`{"create": "3h"}`: 3 * time.Hour,
	} {
		m := modeltest.Decode[model](t, modeltest.Fill(t, blank, `{"timeouts": `+configured+`}`))
		ctx, cancel := WithTimeout(t.Context(), m.Timeouts.Create, BuildTimeout)
		deadline, _ := ctx.Deadline()
		cancel()
		if got := time.Until(deadline).Round(time.Hour); got != want {
			t.Errorf("%s gives %s, want %s", configured, got, want)
		}
	}
}
