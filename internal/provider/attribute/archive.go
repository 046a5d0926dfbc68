package attribute

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/objectstore"
)

// ArchiveOnDestroy is the archive_on_destroy attribute.
func ArchiveOnDestroy() schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: "An `s3://` or `file://` folder. A destroy or a replacement then " +
			"[archives](../guides/deleting.md#archive-and-destroy) each database there, and deletes it " +
			"once the archive is verified. It counts only once it has been applied, and wins over `force_destroy`.",
		Optional:   true,
		Validators: append(ParsedBy(objectstore.ParseLocation), localDiskWarning{}),
	}
}

// localDiskWarning is WarnOfLocalDisk as a validator.
type localDiskWarning struct{}

func (localDiskWarning) Description(context.Context) string {
	return "warns of a local folder"
}

func (w localDiskWarning) MarkdownDescription(ctx context.Context) string {
	return w.Description(ctx)
}

func (localDiskWarning) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	resp.Diagnostics.Append(WarnOfLocalDisk(req.Path, req.ConfigValue))
}

// WarnOfLocalDisk returns a warning if archives are to go to a file:// URL, and otherwise nil.
func WarnOfLocalDisk(at path.Path, url types.String) diag.Diagnostic {
	location, err := objectstore.ParseLocation(url.ValueString())
	if err == nil && location.IsLocal() {
		return diag.NewAttributeWarningDiagnostic(at, "Archives go to a local disk: "+location.String(),
			"A CI runner's disk is not a safe place: it may be gone after the run. "+
				"Use s3://, unless this folder is lasting storage.")
	}
	return nil
}
