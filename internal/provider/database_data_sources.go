package provider

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
)

// contentsModel is what a database and a partition both report.
type contentsModel struct {
	Documents        types.Int64 `tfsdk:"document_count"`
	DeletedDocuments types.Int64 `tfsdk:"deleted_document_count"`
	ActiveBytes      types.Int64 `tfsdk:"active_bytes"`
	ExternalBytes    types.Int64 `tfsdk:"external_bytes"`
}

func contentsOf(documents, deleted int64, sizes cloudant.Sizes) contentsModel {
	return contentsModel{types.Int64Value(documents), types.Int64Value(deleted), types.Int64Value(sizes.Active), types.Int64Value(sizes.External)}
}

func withContents(attributes dataAttributes) dataAttributes {
	attributes["document_count"] = computedNumber("The number of documents. A database's design documents count too.")
	attributes["deleted_document_count"] = computedNumber("The number of tombstones.")
	attributes["active_bytes"] = computedNumber("The size of the live data as stored.")
	attributes["external_bytes"] = computedNumber("The size of the documents as JSON.")
	return attributes
}

type databaseDataModel struct {
	contentsModel
	Name        types.String `tfsdk:"name"`
	URL         types.String `tfsdk:"url"`
	Partitioned types.Bool   `tfsdk:"partitioned"`
	Shards      types.Int64  `tfsdk:"shards"`
	CreationID  types.String `tfsdk:"creation_id"`
}

func newDatabaseDataSource(r *run) datasource.DataSource {
	return dataSource[databaseDataModel]{run: r, typeName: "cloudant_database", description: "One database's settings and size. It fails if the database does not exist.",
		attributes: withContents(dataAttributes{
			"name":        requiredString("The database's name.", policy.ValidateDatabaseName),
			"url":         computedString("The database's URL, without credentials."),
			"partitioned": computedBool("Whether it is partitioned."),
			"shards":      computedNumber("The number of shards."),
			"creation_id": computedString("Changes when the database is made again."),
		}),
		load: func(ctx context.Context, m *databaseDataModel) error {
			info, err := r.client.Database(ctx, m.Name.ValueString())
			m.contentsModel, m.URL = contentsOf(info.Documents, info.DeletedDocuments, info.Sizes), types.StringValue(r.client.DatabaseURL(info.Name))
			m.Partitioned, m.Shards, m.CreationID = types.BoolValue(info.Props.Partitioned), types.Int64Value(info.Cluster.Shards), types.StringValue(info.CreationID)
			return err
		}}
}

type partitionModel struct {
	contentsModel
	Database types.String `tfsdk:"database"`
	Key      types.String `tfsdk:"key"`
}

func newPartitionDataSource(r *run) datasource.DataSource {
	return dataSource[partitionModel]{run: r, typeName: "cloudant_partition", description: "One partition's size. Cloudant allows a partition 10 GB.",
		attributes: withContents(dataAttributes{
			"database": requiredString("The partitioned database's name.", policy.ValidateDatabaseName),
			"key":      requiredString("The partition key.", policy.ValidateDocumentID),
		}),
		load: func(ctx context.Context, m *partitionModel) error {
			partition, err := r.client.Partition(ctx, m.Database.ValueString(), m.Key.ValueString())
			m.contentsModel = contentsOf(partition.Documents, partition.DeletedDocuments, partition.Sizes)
			return err
		}}
}

// nameFilter selects databases, in a data source or a list.
type nameFilter struct {
	Prefix  types.String `tfsdk:"prefix"`
	Pattern types.String `tfsdk:"pattern"`
}

const (
	prefixFilterDescription  = "Keeps the databases whose names start with this."
	patternFilterDescription = "Keeps the databases whose names match this regular expression, in Go's syntax."
)

// databases never returns system databases.
func (f nameFilter) databases(ctx context.Context, client *cloudant.Client) ([]string, error) {
	pattern, err := regexp.Compile(f.Pattern.ValueString())
	if err != nil {
		return nil, err
	}
	names, err := client.ListDatabases(ctx)
	return slices.DeleteFunc(names, func(name string) bool {
		return policy.IsSystemDatabase(name) || !strings.HasPrefix(name, f.Prefix.ValueString()) || !pattern.MatchString(name)
	}), err
}

type databasesModel struct {
	nameFilter
	Names types.List `tfsdk:"names"`
}

func newDatabasesDataSource(r *run) datasource.DataSource {
	return dataSource[databasesModel]{run: r, typeName: "cloudant_databases", description: "The names of the account's databases, system databases aside.",
		attributes: dataAttributes{
			"prefix":  dataschema.StringAttribute{Optional: true, MarkdownDescription: prefixFilterDescription},
			"pattern": dataschema.StringAttribute{Optional: true, MarkdownDescription: patternFilterDescription, Validators: parsedBy(regexp.Compile)},
			"names":   computedStrings("The names, sorted."),
		},
		load: func(ctx context.Context, m *databasesModel) error {
			names, err := m.databases(ctx, r.client)
			m.Names = stringList(ctx, names)
			return err
		}}
}
