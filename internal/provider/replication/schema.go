package replication

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/secrets"
)

func (r *replicationResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A one-off or continuous replication, run by this provider's server. " +
			"Apply waits for the job to start, and fails with the reason if it cannot; " +
			"a failed change leaves the old job in place. " +
			"A one-off job fails if the target refuses a part of it. " +
			"A job that is crashing, or has had documents refused, warns in every plan. " +
			"Fields of the document that have no attribute here are kept. " +
			"Credentials are never in the plan or the state. " +
			"See [moving and failing over](../guides/replication.md).",
		Attributes: attribute.Merge(filterAttributes(), tuningAttributes(), jobAttributes(), attribute.Map{
			"name": attribute.Name(
				"The id of the document in `_replicator`, which is created if need be.",
				policy.ValidateDocumentID),

			"source":                 endpointAttribute("The database to read."),
			"target":                 endpointAttribute("The database to write."),
			"credentials_wo_version": secrets.VersionAttribute("password or API key"),

			"continuous": attribute.Flag(false,
				"Keeps replicating as the source changes."),
			"create_target": attribute.Flag(false,
				"Lets the replicator create the target. The rules do not see such a database."),
			"create_target_partitioned": attribute.Flag(false,
				"Makes a target that the replicator creates partitioned."),
			"wait_for_completion": attribute.Flag(true,
				"Makes apply wait for the end of a one-off replication, and not only for its start."),
			"wait_until_caught_up": schema.BoolAttribute{
				MarkdownDescription: "Makes an apply that starts or changes a continuous replication, or that turns this on, " +
					"wait until all that the source then had is copied, and fail if the target refuses any. Defaults to `false`.",
				Optional: true,
			},

			notice.SettingsName: notice.SettingsAttribute(),
			"exempt":            rules.ExemptAttribute(),
			"timeouts":          attribute.Timeouts(ctx, attribute.BuildTimeout),
		}),
	}
}

// jobAttributes tell how the job is doing. A refresh updates them, which plans no change.
func jobAttributes() attribute.Map {
	return attribute.Map{
		"state": schema.StringAttribute{
			MarkdownDescription: "The scheduler's state, such as `running`, `completed` or `crashing`.",
			Computed:            true,
		},
		"changes_pending": schema.Int64Attribute{
			MarkdownDescription: "The source's changes that are yet to be read. The server's figure can be a minute old. " +
				"It is null while the server has none, as for a job that is crashing.",
			Computed: true,
		},
		"doc_write_failures": schema.Int64Attribute{
			MarkdownDescription: "The documents that the target has refused. Replacing the resource offers them again.",
			Computed:            true,
		},
	}
}

// filterAttributes choose what is copied.
func filterAttributes() attribute.Map {
	return attribute.Map{
		"selector": schema.StringAttribute{
			MarkdownDescription: "The `jsonencode` of a selector. Only the documents that match it are copied.",
			CustomType:          jsontype.Type{},
			Optional:            true,
			PlanModifiers:       []planmodifier.String{jsontype.Type{}.KeepSpelling()},
			Validators: []validator.String{
				attribute.Parses(jsonvalue.ParseObject),
				stringvalidator.ConflictsWith(path.MatchRoot("doc_ids"), path.MatchRoot("filter")),
			},
		},
		"doc_ids": schema.SetAttribute{
			MarkdownDescription: "The only documents to copy.",
			ElementType:         types.StringType,
			Optional:            true,
			Validators: []validator.Set{
				setvalidator.SizeAtLeast(1),
				setvalidator.NoNullValues(),
				setvalidator.ConflictsWith(path.MatchRoot("filter")),
			},
		},
		"filter": schema.StringAttribute{
			MarkdownDescription: "A filter function in the source, as `design_document/name`. " +
				"A selector is faster.",
			Optional: true,
		},
		"query_params": schema.MapAttribute{
			MarkdownDescription: "Parameters for the filter.",
			ElementType:         types.StringType,
			Optional:            true,
			Validators: []validator.Map{
				mapvalidator.SizeAtLeast(1),
				mapvalidator.NoNullValues(),
			},
		},
		"since_seq": schema.StringAttribute{
			MarkdownDescription: "The source's sequence to start from.",
			Optional:            true,
		},
		"winning_revs_only": attribute.Flag(false, "Leaves conflicting revisions behind."),
	}
}

// tuningAttributes set how hard the replicator works.
func tuningAttributes() attribute.Map {
	return attribute.Map{
		"worker_processes": schema.Int64Attribute{
			MarkdownDescription: "The replicator's workers. Fewer draw less of the source's capacity.",
			Optional:            true,
			Validators:          attribute.AtLeast(1),
		},
		"worker_batch_size": schema.Int64Attribute{
			MarkdownDescription: "The documents in one batch.",
			Optional:            true,
			Validators:          attribute.AtLeast(1),
		},
		"http_connections": schema.Int64Attribute{
			MarkdownDescription: "The replicator's connections. Fewer draw less of the source's capacity.",
			Optional:            true,
			Validators:          attribute.AtLeast(1),
		},
	}
}
