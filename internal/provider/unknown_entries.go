package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// patientServer lets an entry of a list or a map be unknown, as in views = { totals = var.view }.
// The framework takes the attributes of such an entry for null, and says that the required ones are missing.
// Terraform validates again once the entry is known.
type patientServer struct{ frameworkServer }

func (s patientServer) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := s.frameworkServer.ValidateResourceConfig(ctx, req)
	if err != nil {
		return resp, err
	}
	resp.Diagnostics, err = s.excuseUnknown(ctx, resp.Diagnostics, req.Config, func(all *schemas) *tfprotov6.Schema {
		return all.ResourceSchemas[req.TypeName]
	})
	return resp, err
}

func (s patientServer) ValidateDataResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	resp, err := s.frameworkServer.ValidateDataResourceConfig(ctx, req)
	if err != nil {
		return resp, err
	}
	resp.Diagnostics, err = s.excuseUnknown(ctx, resp.Diagnostics, req.Config, func(all *schemas) *tfprotov6.Schema {
		return all.DataSourceSchemas[req.TypeName]
	})
	return resp, err
}

type schemas = tfprotov6.GetProviderSchemaResponse

func saysMissing(d *tfprotov6.Diagnostic) bool {
	return d.Summary == "Missing Configuration for Required Attribute"
}

// excuseUnknown drops the reports of attributes that are missing from something unknown.
func (s patientServer) excuseUnknown(
	ctx context.Context, diags []*tfprotov6.Diagnostic, encoded *tfprotov6.DynamicValue, pick func(*schemas) *tfprotov6.Schema,
) ([]*tfprotov6.Diagnostic, error) {
	if !slices.ContainsFunc(diags, saysMissing) {
		return diags, nil
	}
	all, err := s.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	config, err := encoded.Unmarshal(pick(all).ValueType())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(diags, func(d *tfprotov6.Diagnostic) bool {
		reached, _, _ := tftypes.WalkAttributePath(config, d.Attribute) // it stops at an unknown value
		value, ok := reached.(tftypes.Value)
		return saysMissing(d) && ok && !value.IsKnown()
	}), nil
}
