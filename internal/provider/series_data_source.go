package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"terraform-provider-cloudant/internal/series"
)

type seriesDataModel struct {
	seriesNaming
	seriesWindow
}

func newSeriesDataSource(r *run) datasource.DataSource {
	return dataSource[seriesDataModel]{run: r, typeName: "cloudant_database_series", description: "The databases that fit a series' naming, whoever made them.",
		attributes: dataAttributes{
			"prefix":        requiredString(prefixDescription, checkNotEmpty),
			"period":        requiredString(periodDescription, stringCheckOf(series.ParsePeriod)),
			"name_format":   dataschema.StringAttribute{Optional: true, MarkdownDescription: nameFormatDescription},
			"current":       computedString(currentDescription + " It may not exist."),
			"databases":     computedStrings(databasesDescription),
			"covered_until": computedString(coverDescription),
		},
		load: func(ctx context.Context, m *seriesDataModel) error {
			naming, err := m.parse()
			if err != nil {
				return err
			}
			all, err := r.client.ListDatabases(ctx)
			m.seriesWindow = windowOf(ctx, naming, naming.Members(all), r.now())
			return err
		}}
}
