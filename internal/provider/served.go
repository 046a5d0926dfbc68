package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/provider/account"
	"terraform-provider-cloudant/internal/provider/backup"
	"terraform-provider-cloudant/internal/provider/database"
	"terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/document"
	"terraform-provider-cloudant/internal/provider/drill"
	"terraform-provider-cloudant/internal/provider/index"
	"terraform-provider-cloudant/internal/provider/inventory"
	"terraform-provider-cloudant/internal/provider/migration"
	"terraform-provider-cloudant/internal/provider/replication"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/provider/series"
	"terraform-provider-cloudant/internal/provider/user"
)

func (p *cloudantProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		backup.NewResource,
		database.NewResource,
		designdoc.NewResource,
		document.NewResource,
		document.NewRulesResource,
		drill.NewResource,
		index.NewResource,
		migration.NewResource,
		replication.NewResource,
		security.NewResource,
		series.NewResource,
		user.NewResource,
	}
}

func (p *cloudantProvider) DataSources(ctx context.Context) []func() datasource.DataSource {
	newInventory := func() datasource.DataSource {
		return inventory.NewDataSource(p.ListResources(ctx))
	}
	return []func() datasource.DataSource{
		account.NewDataSource,
		account.NewAuditDataSource,
		backup.NewDataSource,
		database.NewDataSource,
		database.NewNamesDataSource,
		database.NewPartitionDataSource,
		designdoc.NewDataSource,
		designdoc.NewViewDataSource,
		document.NewDataSource,
		index.NewQueryPlanDataSource,
		newInventory,
		series.NewDataSource,
	}
}

func (p *cloudantProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{
		database.NewList,
		designdoc.NewList,
		index.NewList,
		replication.NewList,
		security.NewList,
		series.NewList,
		user.NewList,
	}
}

func (p *cloudantProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{
		backup.NewAction,
	}
}

func (p *cloudantProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{
		designdoc.NewEmitFunction,
		designdoc.NewFilesFunction,
		designdoc.NewTransformFunction,
		designdoc.NewValidateFunction,
		designdoc.NewViewRowsFunction,
		series.NewEndFunction,
		series.NewNameFunction,
		series.NewNamesFunction,
	}
}
