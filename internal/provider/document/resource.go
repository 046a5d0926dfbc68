// Package document serves cloudant_document, one document of data, and
// cloudant_document_rules, which the server holds all of a database's documents to.
package document

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/secrets"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ resource.ResourceWithConfigure      = (*documentResource)(nil)
	_ resource.ResourceWithValidateConfig = (*documentResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*documentResource)(nil)
	_ resource.ResourceWithImportState    = (*documentResource)(nil)
	_ resource.ResourceWithIdentity       = (*documentResource)(nil)
)

type documentResource struct {
	address.Address

	client   *cloudant.Client
	gate     *lifecycle.Gate
	planned  *planned.Databases
	reporter *rules.Reporter
	secrets  *secrets.Documents
}

// NewResource returns the resource cloudant_document.
func NewResource() resource.Resource {
	return &documentResource{Address: resourceAddress}
}

func (r *documentResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.gate = parts.Gate
	r.planned = parts.Planned
	r.reporter = parts.Reporter
	r.secrets = parts.Secrets
}

// ImportState takes an id with hiddenPrefix too.
func (r *documentResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id, isHidden := strings.CutPrefix(req.ID, hiddenPrefix)
	req.ID = id
	r.Address.ImportState(ctx, req, resp)
	if isHidden && !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("rev"), "")...) // see hidesContents
	}
}

func (r *documentResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() || !values.IsSet(config.text()) {
		return
	}
	switch err := config.checkJSON(); {
	case err == nil:
		resp.Diagnostics.Append(r.reporter.Report(config.Exempt, config.breaches())...)
	case config.SecretJSON.IsNull():
		resp.Diagnostics.Append(diagnose.Invalid(path.Root("json"), err))
	default:
		resp.Diagnostics.Append(diagnose.Failure("Invalid json_wo", err)) // with a path, Terraform would print the line
	}
}

func (r *documentResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	summary := "Cannot create " + plan.describe()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	// A document that already has the content is adopted. Any other is refused, or left to the application.
	write := config.toAPI("")
	isSeed := plan.CreateOnly.ValueBool()
	rev, err := put(ctx, r.client, write, func(stored jsonvalue.Value) error {
		isSame := jsonvalue.Equal(stored, write.Body)
		if !isSame && !isSeed {
			return config.alreadyExists()
		}
		if err := lock.Claim(ctx, write.Database); err != nil || isSame {
			return err
		}
		return errLeaveAlone
	})
	switch {
	case errors.Is(err, errLeaveAlone):
		resp.Diagnostics.Append(warnOfExistingSeed(plan))
	case err != nil:
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	case isSeed:
		resp.Diagnostics.Append(seedKey.Set(ctx, resp.Private, &rev)...)
	}
	plan.Rev = types.StringValue(rev)
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

func (r *documentResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State:  state,
		Object: state.object,
		Load: func() error {
			read := r.client.Document
			if state.hidesContents() {
				read = r.secrets.Read
			}
			stored, err := read(ctx, state.Database.ValueString(), state.ID.ValueString())
			if err != nil {
				return err
			}
			state.fromAPI(stored)
			return nil
		},
	})
}

func (r *documentResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	summary := "Cannot update " + plan.describe()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	// A plan that keeps the revision leaves the server alone.
	if plan.Rev.IsUnknown() {
		rev, err := r.update(ctx, config, state)
		if err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
		plan.Rev = types.StringValue(rev)
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// update writes the document over the one that the plan saw, and returns its revision.
func (r *documentResource) update(ctx context.Context, config, state *model) (string, error) {
	write := config.toAPI(state.Rev.ValueString())
	if state.JSON.IsNull() || config.JSON.IsNull() { // no diff has shown that the content changes
		stored, err := r.client.Document(ctx, write.Database, write.ID)
		if cloudant.IgnoreNotFound(err) != nil {
			return "", err
		}
		if stored.Exists() && jsonvalue.Equal(bodyOf(stored.Value), write.Body) {
			return stored.Rev(), nil
		}
	}
	return put(ctx, r.client, write, func(stored jsonvalue.Value) error {
		isAsShown := !state.JSON.IsNull() && jsonvalue.Equal(stored, state.body())
		isDone := jsonvalue.Equal(stored, write.Body)
		if !isAsShown && !isDone {
			return lifecycle.ErrChangedSincePlan
		}
		return nil
	})
}

func (r *documentResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	summary := "Cannot delete " + state.describe()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	if state.CreateOnly.ValueBool() {
		warning, err := deleteSeed(ctx, r.client, state, seedKey.Get(ctx, req.Private))
		resp.Diagnostics.Append(warning, diagnose.Failure(summary, cloudant.IgnoreNotFound(err)))
		return
	}
	err := r.client.DeleteDocument(ctx, state.Database.ValueString(), state.ID.ValueString())
	if cloudant.IgnoreNotFound(err) != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
	}
}
