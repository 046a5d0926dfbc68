package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	actionschema "github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
)

var _ action.ActionWithValidateConfig = archiveAction{}

type archiveAction struct{ *run }

func newArchiveAction(r *run) action.Action { return archiveAction{r} }

type archiveActionModel struct {
	Database   types.String `tfsdk:"database"`
	ArchiveURL types.String `tfsdk:"archive_url"`
}

func (archiveAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = "cloudant_archive"
}

func (archiveAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = actionschema.Schema{
		MarkdownDescription: "Takes a verified [archive](../guides/archives.md) of a database that stays in use. It neither blocks writes nor deletes, so the result is not a snapshot. It needs Terraform 1.14 or later.",
		Attributes: map[string]actionschema.Attribute{
			"database":    actionschema.StringAttribute{Required: true, Validators: checkedBy(policy.ValidateDatabaseName), MarkdownDescription: "The database's name."},
			"archive_url": actionschema.StringAttribute{Required: true, Validators: parsedBy(objectstore.ParseLocation), MarkdownDescription: "The `s3://` or `file://` folder for the archive."},
		},
	}
}

func (archiveAction) ValidateConfig(ctx context.Context, req action.ValidateConfigRequest, resp *action.ValidateConfigResponse) {
	resp.Diagnostics.Append(warnOfLocalDisk(modelOf[archiveActionModel](ctx, req.Config).ArchiveURL)...)
}

func (a archiveAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := modelOf[archiveActionModel](ctx, req.Config)
	resp.Diagnostics.Append(failed("Cannot archive "+config.Database.String(), a.backUp(ctx, config, func(message string) {
		resp.SendProgress(action.InvokeProgressEvent{Message: message})
	}))...)
}

func (a archiveAction) backUp(ctx context.Context, config *archiveActionModel, progress func(string)) error {
	archiver, err := a.archiver(config.ArchiveURL.ValueString(), progress)
	if err != nil {
		return err
	}
	made, err := archiver.Backup(ctx, config.Database.ValueString())
	if err == nil {
		progress(fmt.Sprintf("Archived %s to %s", counted(made.Counts.Documents, "document"), made.At))
	}
	return err
}
