package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/float64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/series"
)

func (p *cloudantProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages what is inside an IBM Cloudant instance or an Apache CouchDB server, " +
			"and fails a plan that breaks IBM's data-modelling advice.",
		Attributes: map[string]schema.Attribute{
			"url": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The server's URL. It may have a path prefix, or a percent-encoded " +
					"`user:password@`. Defaults to `CLOUDANT_URL`.",
			},
			"auth_type": schema.StringAttribute{
				Optional:   true,
				Validators: []validator.String{stringvalidator.OneOfCaseInsensitive(cloudant.AuthTypes...)},
				MarkdownDescription: "One of `" + strings.Join(cloudant.AuthTypes, "`, `") + "`. " +
					"By default it follows from the credentials, or from `CLOUDANT_AUTH_TYPE`.",
			},
			"api_key": schema.StringAttribute{
				Optional:            true,
				Sensitive:           true,
				MarkdownDescription: "An IBM Cloud IAM API key. Defaults to `CLOUDANT_APIKEY`.",
			},
			"username": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "A legacy Cloudant user or a CouchDB administrator. Defaults to `CLOUDANT_USERNAME`.",
			},
			"password": schema.StringAttribute{
				Optional:            true,
				Sensitive:           true,
				MarkdownDescription: "That user's password. Defaults to `CLOUDANT_PASSWORD`.",
			},
			"ca_certificate": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "PEM certificates to trust for the database server, beside the system's.",
			},
			"requests_per_second": schema.Float64Attribute{
				Optional:   true,
				Validators: []validator.Float64{float64validator.AtLeast(0.1)},
				MarkdownDescription: "Caps the provider's requests, to leave capacity for the application. " +
					"It does not cap the documents in them, and one request of an archive, a restore or a migration " +
					"may carry hundreds: set `documents_per_second` for those. " +
					"With or without it, the provider slows down after an HTTP 429.",
			},
			"documents_per_second": schema.Float64Attribute{
				Optional:   true,
				Validators: []validator.Float64{float64validator.AtLeast(1)},
				MarkdownDescription: "Caps the documents that migrations, archives and restores read, " +
					"and likewise those that they write. Cloudant charges bulk requests by the document.",
			},
			"now": schema.StringAttribute{
				Optional:   true,
				Validators: attribute.ParsedBy(series.ParseTime),
				MarkdownDescription: "An RFC 3339 time that series use in place of the clock. " +
					"`plantimestamp()` makes a new series' names known at plan. " +
					"It never makes a member expire before the real clock would.",
			},
			"expire": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Set to `false` to leave the expiry of series' members to another pipeline. " +
					"Defaults to `true`.",
			},
			"account_moved_from": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The URL of the account that the state was made in, as the warning gives it. " +
					"It lets that state manage, and delete, what has the same names in this account. " +
					"Set it for one apply, after a move.",
			},
			"recreate_missing": schema.SetAttribute{
				Optional:    true,
				ElementType: types.StringType,
				Validators: []validator.Set{
					setvalidator.NoNullValues(),
					setvalidator.ValueStringsAre(attribute.Check(policy.ValidateNamePattern)),
				},
				MarkdownDescription: "Names of databases that may be created again, empty, if they are " +
					"[gone from the server](guides/deleting.md#a-database-that-is-gone). `*` stands for any text. " +
					"Without it, the loss of a database that held documents fails the plan.",
			},
			"allow_weaker_check": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Lets deletions, cutovers, backups and one-off replications go on where the server " +
					"does not allow [the full check](guides/deleting.md#the-weaker-check). " +
					"Writes can then be lost while a copy lags. Defaults to `false`.",
			},
			"offline": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Set to `true` while this account is down, so that the rest of the configuration " +
					"can still be applied. No request is sent, its resources stay as the state has them, " +
					"and a change to one is refused. See [failing over](guides/replication.md#fail-over).",
			},
			"object_storage": objectStorageAttribute(),
			"policy":         policyAttribute(),
		},
	}
}

func objectStorageAttribute() schema.Attribute {
	return schema.SingleNestedAttribute{
		Optional:            true,
		MarkdownDescription: "How to reach `s3://` URLs. See [object storage](guides/object-storage.md).",
		Attributes: map[string]schema.Attribute{
			"endpoint": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The S3 endpoint. Defaults to `AWS_ENDPOINT_URL_S3`, then `AWS_ENDPOINT_URL`.",
			},
			"region": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The bucket's location. Defaults to `AWS_REGION`, then `AWS_DEFAULT_REGION`.",
			},
			"access_key_id": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The HMAC key's id. Defaults to `AWS_ACCESS_KEY_ID`.",
			},
			"secret_access_key": schema.StringAttribute{
				Optional:            true,
				Sensitive:           true,
				MarkdownDescription: "The HMAC key's secret. Defaults to `AWS_SECRET_ACCESS_KEY`.",
			},
			"profile": schema.StringAttribute{
				Optional:            true,
				Validators:          inPlaceOf("access_key_id", "secret_access_key"),
				MarkdownDescription: "A profile of the AWS CLI, in place of the HMAC key. Defaults to `AWS_PROFILE`.",
			},
			"api_key": schema.StringAttribute{
				Optional:   true,
				Sensitive:  true,
				Validators: inPlaceOf("access_key_id", "secret_access_key", "profile"),
				MarkdownDescription: "An IBM Cloud IAM API key for Cloud Object Storage, in place of the HMAC key. " +
					"With that service's endpoint and no other credentials, it defaults to `IC_API_KEY`, then `IBMCLOUD_API_KEY`.",
			},
			"auth_url": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The IAM service that takes `api_key`. " +
					"Defaults to `CLOUDANT_AUTH_URL`, then IBM's public one.",
			},
			"allow_expiration": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Lets a database be deleted although a rule of the bucket will in time delete " +
					"its archive, which is then the only copy. Defaults to `false`.",
			},
			"encrypt_to": schema.ListAttribute{
				ElementType: types.StringType,
				Optional:    true,
				Validators:  []validator.List{listvalidator.SizeAtLeast(1)},
				MarkdownDescription: "age public keys. Every archive and backup is [encrypted](guides/object-storage.md#encryption) " +
					"so that any one of their private keys opens it.",
			},
			"decryption_keys": schema.ListAttribute{
				ElementType:         types.StringType,
				Optional:            true,
				Sensitive:           true,
				MarkdownDescription: "age private keys, or the text of their files. Only a restore and a drill need them.",
			},
		},
	}
}

// inPlaceOf refuses an attribute beside some of its siblings.
func inPlaceOf(siblings ...string) []validator.String {
	var others []path.Expression
	for _, name := range siblings {
		others = append(others, path.MatchRelative().AtParent().AtName(name))
	}
	return []validator.String{stringvalidator.ConflictsWith(others...)}
}

func policyAttribute() schema.Attribute {
	return schema.SingleNestedAttribute{
		Optional:            true,
		MarkdownDescription: "Settings of the [rules](guides/rules.md).",
		Attributes: map[string]schema.Attribute{
			"max_databases": schema.Int64Attribute{
				Optional:            true,
				Validators:          attribute.AtLeast(0),
				MarkdownDescription: "The most databases that `database_limit` passes. Defaults to 500.",
			},
			"allow_exemptions": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Set to `false` to refuse waivers of new or changed violations. Defaults to `true`.",
			},
			"warnings_as_errors": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Fails the plan on the rules' warnings. Defaults to `false`.",
			},
		},
	}
}
