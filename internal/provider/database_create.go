package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/ownership"
)

// Create returns no state on failure: Terraform would taint it, and destroy the database on the next apply.
func (r databaseResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[databaseModel](ctx, req.Plan)
	ctx, cancel := within(ctx, plan.Timeouts.Create, copyTimeout)
	defer cancel()
	defer r.lock(plan.Name.ValueString())()
	if resp.Diagnostics.Append(r.admit(ctx, plan.growth(nil))...); resp.Diagnostics.HasError() {
		return
	}
	source, err := r.openSource(ctx, plan)
	if err != nil {
		resp.Diagnostics.Append(invalid(path.Root("restore_from"), err)...)
		return
	}
	err = r.create(ctx, plan, source, &resp.Diagnostics)
	if resp.Diagnostics.Append(failed("Cannot create database "+plan.Name.String(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
		r.journalEntry(plan).Finish()
	}
	// The plan cannot warn of -replace or taint: Terraform drops the warnings of a replacement's second plan.
	if _, replaced := r.deleted.get(plan.Name.ValueString()); replaced {
		resp.Diagnostics.Append(warnOfReplacement(plan.Name.ValueString())...)
	}
}

// openSource checks the backup, if there is one, and takes from it what the plan left open.
func (r databaseResource) openSource(ctx context.Context, plan *databaseModel) (*archive.Source, error) {
	if plan.RestoreFrom.IsNull() {
		return nil, nil
	}
	store, at, err := r.openStore(plan.RestoreFrom.ValueString())
	if err != nil {
		return nil, err
	}
	source, err := archive.OpenSource(ctx, store, at)
	if source.Manifest != nil {
		plan.Partitioned = orElse(plan.Partitioned, types.BoolValue(source.Manifest.Database.Partitioned))
	}
	return &source, err
}

func (r databaseResource) create(ctx context.Context, plan *databaseModel, source *archive.Source, diags *diag.Diagnostics) error {
	name := plan.Name.ValueString()
	resumed, err := r.createOrResume(ctx, plan, source)
	if err != nil {
		return err
	}
	if resumed {
		diags.Append(warning("Finishing an interrupted create", "An earlier apply began to create %q and did not finish. This one carries on with that database.", name)...)
	}
	info, err := r.client.Database(ctx, name)
	if err != nil {
		return err
	}
	if err := plan.layout().Check(info); err != nil {
		return fmt.Errorf("%w. The database was left on the server; correct the configuration and apply again, or delete it", err)
	}
	plan.load(ctx, info)
	if source == nil {
		return nil
	}
	if err := source.Restore(ctx, r.client, name); err != nil {
		return fmt.Errorf("the restore stopped, and the next apply resumes it: %w", err)
	}
	return nil
}

func (r databaseResource) createOrResume(ctx context.Context, plan *databaseModel, source *archive.Source) (resumed bool, err error) {
	name, entry := plan.Name.ValueString(), r.journalEntry(plan)
	// Looking first keeps a lost reply from passing someone else's database off as new.
	exists, err := r.client.IsKnownDatabase(ctx, name)
	if exists || cloudant.IsForbidden(err) {
		_, err = r.client.Database(ctx, name)
		exists = err == nil
	}
	if cloudant.IgnoreNotFound(err) != nil {
		return false, err
	}
	ours := entry.Interrupted()
	if !exists {
		entry.Begin(ctx)
		if err = r.client.CreateDatabase(ctx, name, plan.layout()); err != nil && !ours && !cloudant.IsPassing(err) {
			entry.Finish()
		}
		if !cloudant.IsExists(err) {
			return false, err
		}
	}
	if !ours && source != nil {
		if ours, err = source.Unfinished(ctx, r.client, name); err != nil {
			return false, err
		}
	}
	if !ours {
		return false, r.databaseExists(name)
	}
	entry.Begin(ctx)
	return true, nil
}

func (r databaseResource) journalEntry(plan *databaseModel) ownership.Entry {
	return r.journal.Entry(r.client.DatabaseURL(plan.Name.ValueString()), plan.RestoreFrom.ValueString())
}

func (r databaseResource) databaseExists(name string) error {
	return r.alreadyExists(fmt.Sprintf("the database %q already exists", name), name)
}
