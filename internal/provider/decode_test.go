package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/provider/wiring"
)

// misfit returns a state that no model decodes.
func misfit(t *testing.T) tfsdk.State {
	blank := tfsdk.State{Schema: schema.Schema{
		Attributes: map[string]schema.Attribute{"misfit": schema.BoolAttribute{Optional: true}},
	}}
	return modeltest.Fill(t, blank, `{"misfit": true}`)
}

// withoutRequests returns parts whose client fails the test if it is used.
func withoutRequests(t *testing.T) *wiring.Parts {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("it went on to %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusBadRequest)
	}))
	t.Cleanup(server.Close)
	client, err := cloudant.New(cloudant.Settings{URL: server.URL, AuthType: "noauth"})
	if err != nil {
		t.Fatal(err)
	}
	return wiring.New(client, nil, wiring.Settings{})
}

func expectDecodeError(t *testing.T, call string, diags diag.Diagnostics) {
	t.Helper()
	if got := modeltest.Describe(diags.Errors()...); !strings.Contains(got, "not found in struct: misfit") {
		t.Errorf("%s reports: %s", call, got)
	}
}

func TestAResourceReportsAValueThatFailsToDecode(t *testing.T) {
	for _, newResource := range (&cloudantProvider{}).Resources(t.Context()) {
		r := newResource().(resource.ResourceWithConfigure)
		t.Run(fmt.Sprintf("%T", r), func(t *testing.T) {
			ctx := t.Context()
			r.Configure(ctx, resource.ConfigureRequest{ProviderData: withoutRequests(t)}, &resource.ConfigureResponse{})
			state := misfit(t)
			config := tfsdk.Config(state)
			plan := tfsdk.Plan(state)

			if validator, ok := r.(resource.ResourceWithValidateConfig); ok {
				var resp resource.ValidateConfigResponse
				validator.ValidateConfig(ctx, resource.ValidateConfigRequest{Config: config}, &resp)
				expectDecodeError(t, "ValidateConfig", resp.Diagnostics)
			}
			if planner, ok := r.(resource.ResourceWithModifyPlan); ok {
				resp := resource.ModifyPlanResponse{Plan: plan}
				planner.ModifyPlan(ctx, resource.ModifyPlanRequest{Config: config, Plan: plan, State: state}, &resp)
				expectDecodeError(t, "ModifyPlan", resp.Diagnostics)
			}

			var created resource.CreateResponse
			r.Create(ctx, resource.CreateRequest{Config: config, Plan: plan}, &created)
			expectDecodeError(t, "Create", created.Diagnostics)

			read := resource.ReadResponse{State: state}
			r.Read(ctx, resource.ReadRequest{State: state}, &read)
			expectDecodeError(t, "Read", read.Diagnostics)

			updated := resource.UpdateResponse{State: state}
			r.Update(ctx, resource.UpdateRequest{Config: config, Plan: plan, State: state}, &updated)
			expectDecodeError(t, "Update", updated.Diagnostics)

			deleted := resource.DeleteResponse{State: state}
			r.Delete(ctx, resource.DeleteRequest{State: state}, &deleted)
			expectDecodeError(t, "Delete", deleted.Diagnostics)
		})
	}
}

func TestADataSourceReportsAValueThatFailsToDecode(t *testing.T) {
	for _, newSource := range (&cloudantProvider{}).DataSources(t.Context()) {
		source := newSource().(datasource.DataSourceWithConfigure)
		configuration := datasource.ConfigureRequest{ProviderData: withoutRequests(t)}
		source.Configure(t.Context(), configuration, &datasource.ConfigureResponse{})

		var resp datasource.ReadResponse
		source.Read(t.Context(), datasource.ReadRequest{Config: tfsdk.Config(misfit(t))}, &resp)
		expectDecodeError(t, fmt.Sprintf("%T", source), resp.Diagnostics)
	}
}

func TestAnActionReportsAValueThatFailsToDecode(t *testing.T) {
	for _, newAction := range (&cloudantProvider{}).Actions(t.Context()) {
		a := newAction().(action.ActionWithConfigure)
		a.Configure(t.Context(), action.ConfigureRequest{ProviderData: withoutRequests(t)}, &action.ConfigureResponse{})

		var resp action.InvokeResponse
		a.Invoke(t.Context(), action.InvokeRequest{Config: tfsdk.Config(misfit(t))}, &resp)
		expectDecodeError(t, fmt.Sprintf("%T", a), resp.Diagnostics)
	}
}
