package backup

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ action.ActionWithConfigure      = (*archiveAction)(nil)
	_ action.ActionWithValidateConfig = (*archiveAction)(nil)
)

type archiveAction struct {
	storage wiring.Storage
}

type actionModel struct {
	Database      types.String `tfsdk:"database"`
	ArchiveURL    types.String `tfsdk:"archive_url"`
	Incremental   types.Bool   `tfsdk:"incremental"`
	FullEveryDays types.Int64  `tfsdk:"full_every_days"`
}

// NewAction returns the action cloudant_archive.
func NewAction() action.Action {
	return &archiveAction{}
}

func (a *archiveAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "cloudant_archive"
}

func (a *archiveAction) Configure(_ context.Context, req action.ConfigureRequest, resp *action.ConfigureResponse) {
	a.storage = wiring.From(req.ProviderData, &resp.Diagnostics).Storage
}

func (a *archiveAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Takes a verified [archive](../guides/archives.md) of a database " +
			"that stays in use. It neither blocks writes nor deletes, " +
			"so the result is not a snapshot. It needs Terraform 1.14 or later. " +
			"For backups on a schedule, use [`cloudant_backup`](../resources/backup.md).",
		Attributes: map[string]schema.Attribute{
			"database": schema.StringAttribute{
				MarkdownDescription: "The database's name.",
				Required:            true,
				Validators:          attribute.CheckedBy(policy.ValidateDatabaseName),
			},
			"archive_url": schema.StringAttribute{
				MarkdownDescription: "The `s3://` or `file://` folder for the archive.",
				Required:            true,
				Validators:          attribute.ParsedBy(objectstore.ParseLocation),
			},
			"incremental": schema.BoolAttribute{
				MarkdownDescription: incrementalDescription + " Defaults to `false`.",
				Optional:            true,
			},
			"full_every_days": schema.Int64Attribute{
				MarkdownDescription: fullEveryDescription,
				Optional:            true,
				Validators:          days(),
			},
		},
	}
}

func (a *archiveAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	config := values.Decode[actionModel](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(attribute.WarnOfLocalDisk(archiveURLPath, config.ArchiveURL))
}

func (a *archiveAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := values.Decode[actionModel](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	progress := func(message string) {
		resp.SendProgress(action.InvokeProgressEvent{Message: message})
	}
	made, err := a.backUp(ctx, config, progress)
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure("Cannot archive "+config.Database.String(), err))
		return
	}
	resp.Diagnostics.Append(damageWarning(made))
	progress(describeBackup(made.Archive))
}

func (a *archiveAction) backUp(ctx context.Context, config *actionModel, progress func(string)) (archive.BackupResult, error) {
	archiver, err := a.storage.Archiver(config.ArchiveURL.ValueString(), progress)
	if err != nil {
		return archive.BackupResult{}, err
	}
	if archiver.Client == nil {
		return archive.BackupResult{}, errors.New("its provider has offline = true; take the backup once the account is back")
	}
	return archiver.Backup(ctx, config.Database.ValueString(), archive.BackupOptions{
		Incremental:   config.Incremental.ValueBool(),
		FullEveryDays: cmp.Or(config.FullEveryDays.ValueInt64(), archive.DefaultFullEveryDays),
	})
}
