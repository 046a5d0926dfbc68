package database

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/restoring"
	"terraform-provider-cloudant/internal/provider/values"
)

// Create makes the database, and fills it from restore_from. It returns no state on
// failure: Terraform would taint it, and destroy the database on the next apply.
func (r *databaseResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	plan := values.Decode[model](ctx, req.Plan, diags)
	ctx, cancel := attribute.WithTimeout(ctx, plan.Timeouts.Create, attribute.CopyTimeout)
	defer cancel()
	summary := "Cannot create database " + plan.Name.String()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	diags.Append(r.storage.Probe(ctx, "archive_on_destroy", plan.ArchiveOnDestroy, types.StringNull())...)
	if diags.HasError() {
		return
	}
	backup, err := r.openBackup(ctx, plan)
	if err != nil {
		diags.Append(diagnose.Invalid(restoreFromPath, err))
		return
	}
	created, refusals := r.tally.Admit(ctx, plan.growth(nil))
	defer created()
	diags.Append(refusals...)
	if diags.HasError() {
		return
	}

	// The plan cannot warn of -replace or of a taint: Terraform drops the warnings
	// of a replacement's second plan.
	if name := plan.Name.ValueString(); r.remover.HasDeleted(name) {
		diags.Append(replacementWarning(name))
	}
	resumed, err := r.createOrResume(ctx, plan, backup)
	created()
	if err == nil {
		err = r.complete(ctx, plan, backup, resumed, diags)
	}
	if err != nil {
		diags.Append(diagnose.Failure(summary, err))
		return
	}
	diags.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
	r.journalEntry(plan).Finish()
}

// complete brings the new database to what the plan says, and fills in the plan's unknowns.
func (r *databaseResource) complete(
	ctx context.Context, plan *model, backup *archive.Source, resumed bool, diags *diag.Diagnostics,
) error {
	name := plan.Name.ValueString()
	if resumed {
		diags.Append(diagnose.Warning("Finishing an interrupted create: "+name,
			"An earlier apply began to create %q and did not finish. "+
				"This one carries on with that database.", name))
	}

	info, err := r.client.Database(ctx, name)
	if err != nil {
		return err
	}
	r.journalEntry(plan).Record(ctx, ownership.Attempt{Made: new(info.Creation())})
	if err := plan.layout().Check(info); err != nil {
		if resumed {
			return otherLayoutError(plan.layout(), info)
		}
		return fmt.Errorf("%w. The database was left on the server; "+
			"correct the configuration and apply again, or delete it", err)
	}
	if backup != nil && !values.IsSet(plan.Shards) {
		diags.Append(restoring.ShardsWarning(*backup, info))
	}
	plan.fromAPI(info, r.client.DatabaseURL(name))

	if backup == nil {
		return nil
	}
	restored, err := restoring.Fill(ctx, r.client, name, *backup, archive.ByItself, diags)
	if err != nil {
		return err
	}
	r.restored.Set(name, restored.Designs)
	diags.Append(r.warnOfCustomReduces(ctx, plan)...)
	return nil
}

// otherLayoutError explains a database that an unfinished create made under an earlier configuration.
func otherLayoutError(wanted cloudant.Layout, info cloudant.Database) error {
	return fmt.Errorf("an earlier apply created %q with partitioned = %t and shards = %d, and did not finish. "+
		"This one asks for partitioned = %t and shards = %d, and neither can be changed afterwards: "+
		"configure what it has to carry on, or delete it to start afresh",
		info.Name, info.Props.Partitioned, info.Cluster.Shards,
		wanted.Partitioned, cmp.Or(wanted.Shards, info.Cluster.Shards))
}

// createOrResume makes the empty database. It accepts one that exists only from
// an earlier create that did not finish.
func (r *databaseResource) createOrResume(
	ctx context.Context, plan *model, backup *archive.Source,
) (resumed bool, err error) {
	name := plan.Name.ValueString()
	// Looking first keeps a lost reply from passing someone else's database off as new.
	exists, err := r.exists(ctx, name)
	if err != nil {
		return false, err
	}

	entry := r.journalEntry(plan)
	earlier := entry.Unfinished()
	if !exists {
		create := func(layout cloudant.Layout) error { return entry.Create(ctx, r.client, name, layout) }
		if backup != nil {
			err = backup.Create(plan.layout(), create)
		} else {
			err = create(plan.layout())
		}
		if !cloudant.IsExists(err) {
			return false, err
		}
	}

	resumed, err = r.isUnfinished(ctx, name, earlier, backup)
	if err != nil || resumed {
		return resumed, err
	}
	if backup != nil && policy.IsSystemDatabase(name) {
		return false, r.checkUnused(ctx, name)
	}
	return false, r.alreadyExists(name)
}

// checkUnused lets a backup go into a system database that a new server has made for itself.
func (r *databaseResource) checkUnused(ctx context.Context, name string) error {
	info, err := r.client.Database(ctx, name)
	if err != nil {
		return err
	}
	count, err := copies.CountData(ctx, r.client, info)
	// A tombstone would hide the revision that it had replaced.
	if err != nil || count.Documents+info.DeletedDocuments == 0 {
		return err
	}
	return fmt.Errorf("%q has documents, or deleted ones, and a restore never writes into other data. "+
		"Delete that database first, or restore under another name. "+
		"If this apply wrote the documents, give those resources depends_on for this one", name)
}

// isUnfinished reports whether a database is the very one that an earlier create made.
func (r *databaseResource) isUnfinished(
	ctx context.Context, name string, earlier *ownership.Attempt, backup *archive.Source,
) (bool, error) {
	// A restore also leaves a note on the server, which another machine can find.
	if backup != nil {
		isUnfinished, err := backup.Unfinished(ctx, r.client, name)
		if isUnfinished || err != nil {
			return isUnfinished, err
		}
	}
	info, err := r.client.KnownDatabase(ctx, name)
	if err != nil || !earlier.Explains(info.Creation()) {
		return false, err
	}
	if backup == nil || earlier.Made != nil && earlier.Made.HasSameFile(info.Creation()) {
		return true, nil
	}

	// The ID alone is too little to merge a backup into someone's data.
	count, err := copies.CountData(ctx, r.client, info)
	if err != nil || count.Documents == 0 {
		return err == nil, err
	}
	return archive.IsRestored(ctx, r.client, name)
}

// exists looks for a database in the account's list. It asks for the database
// itself if the list, which may be old, has it, or if the credentials may not list.
func (r *databaseResource) exists(ctx context.Context, name string) (bool, error) {
	listed, err := r.client.IsKnownDatabase(ctx, name)
	if !listed && !cloudant.IsForbidden(err) {
		return false, cloudant.IgnoreNotFound(err)
	}
	_, err = r.client.Database(ctx, name)
	return err == nil, cloudant.IgnoreNotFound(err)
}

func (r *databaseResource) journalEntry(plan *model) ownership.Entry {
	url := r.client.DatabaseURL(plan.Name.ValueString())
	return r.journal.Entry(url, plan.RestoreFrom.ValueString())
}

func (r *databaseResource) alreadyExists(name string) error {
	return r.AlreadyExists(fmt.Sprintf("the database %q already exists", name), name)
}
