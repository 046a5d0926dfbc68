package document

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/secrets"
)

const idDescription = "The document's id. In a partitioned database it has the form `partition:id`."

func (r *documentResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	version := secrets.VersionAttribute("`json_wo`")
	version.Validators = []validator.Int64{int64validator.AlsoRequires(path.MatchRoot("json_wo"))}

	resp.Schema = schema.Schema{
		MarkdownDescription: "A configuration or seed document, compared by value. It counts as data: " +
			"to destroy its database in the same run, the database needs `force_destroy`. " +
			"Without that, remove the documents in one apply and the database in the next.\n\n" +
			"An import shows the document and saves it in the state. To import one unseen, " +
			"for `json_wo` or `create_only`, start the id with `" + hiddenPrefix + "`.",
		Attributes: attribute.Map{
			"database":    attribute.Database(),
			"document_id": attribute.Name(idDescription, policy.ValidateDocumentID),
			"json": schema.StringAttribute{
				MarkdownDescription: "The document, as a JSON object of at most 1 MB. Its `_rev` is ignored. " +
					"Give either this or `json_wo`.",
				CustomType:    bodyType,
				Optional:      true,
				PlanModifiers: []planmodifier.String{bodyType.KeepSpelling()},
				Validators:    []validator.String{stringvalidator.ExactlyOneOf(path.MatchRoot("json_wo"))},
			},
			"json_wo": schema.StringAttribute{
				MarkdownDescription: "The document, if it holds a secret. Neither this nor what the server has " +
					"is ever in the plan or the state. Each plan compares the two, and shows a difference only as a new `rev`.",
				Optional:  true,
				WriteOnly: true,
				// It is not Sensitive. That hides nothing more, and plans an update of a state that lacks the mark.
			},
			"json_wo_version": version,
			"create_only": schema.BoolAttribute{
				MarkdownDescription: "Writes the document only when there is none, and then leaves it to the application. " +
					"Its contents are not read into the state, a later change of `json` or `json_wo` is not written, " +
					"and a destroy deletes it only if nothing has changed it. Defaults to `false`.",
				Optional: true,
			},
			"exempt": rules.ExemptAttribute(),
			"rev": schema.StringAttribute{
				MarkdownDescription: "The document's revision.",
				Computed:            true,
			},
		},
	}
}
