package backup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/provider/values"
)

type dataSourceModel struct {
	URL              types.String `tfsdk:"url"`
	Database         types.String `tfsdk:"database"`
	Account          types.String `tfsdk:"account"`
	Before           types.String `tfsdk:"before"`
	Archives         types.List   `tfsdk:"archives"`
	Latest           types.Object `tfsdk:"latest"`
	LatestByDatabase types.Map    `tfsdk:"latest_by_database"`
	Undecided        types.Map    `tfsdk:"undecided"`
}

type archiveModel struct {
	URL              string  `tfsdk:"url"`
	Account          string  `tfsdk:"account"`
	Database         string  `tfsdk:"database"`
	Partitioned      bool    `tfsdk:"partitioned"`
	CreatedAt        string  `tfsdk:"created_at"`
	EndedAt          *string `tfsdk:"ended_at"`
	WeakerCheck      bool    `tfsdk:"weaker_check"`
	Reason           string  `tfsdk:"reason"`
	Incremental      bool    `tfsdk:"incremental"`
	ParentURL        *string `tfsdk:"parent_url"`
	Documents        int64   `tfsdk:"document_count"`
	DeletedDocuments int64   `tfsdk:"deleted_document_count"`
	Bytes            int64   `tfsdk:"bytes"`
	SHA256           string  `tfsdk:"sha256"`
	Encrypted        bool    `tfsdk:"encrypted"`
}

// latestModel has what it takes to bring a database back.
type latestModel struct {
	archiveModel
	Shards     int64             `tfsdk:"shards"`
	Security   *security.Content `tfsdk:"security"`
	DepartedAt *string           `tfsdk:"departed_at"`
}

func (m *dataSourceModel) selection() (selection archive.Selection, err error) {
	selection.Database = m.Database.ValueString()
	if !m.Account.IsNull() {
		if selection.Account, err = parseAccount(m.Account.ValueString()); err != nil {
			return selection, err
		}
	}
	if !m.Before.IsNull() {
		selection.Before, err = parseTime(m.Before.ValueString())
	}
	return selection, err
}

// parseAccount returns an account's URL as manifests have it.
func parseAccount(text string) (string, error) {
	address, err := cloudant.ParseURL(text)
	if err != nil {
		return "", errors.New("it is not an account's URL, such as https://example.cloudant.com; " +
			"the url of cloudant_account is this account's")
	}
	address.User = nil
	return strings.TrimRight(address.String(), "/"), nil
}

func parseTime(text string) (time.Time, error) {
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil || moment.IsZero() {
		return time.Time{}, fmt.Errorf("%q is not a time in RFC 3339; write it as in 2026-06-15T08:30:00Z", text)
	}
	return moment, nil
}

func (m *dataSourceModel) fromAPI(ctx context.Context, listing archive.Listing, latest *archive.Archive, diags *diag.Diagnostics) {
	models := []archiveModel{} // empty, and not null
	for _, stored := range listing.Archives() {
		models = append(models, archiveFromAPI(stored))
	}
	m.Archives = values.Encode[types.List](ctx, archivesAttribute().GetType(), models, diags)

	var newest *latestModel
	if latest != nil {
		newest = new(latestFromAPI(ctx, listing, *latest, diags))
	}
	m.Latest = values.Encode[types.Object](ctx, latestAttribute().GetType(), newest, diags)

	byDatabase := map[string]latestModel{}
	undecided := map[string]string{}
	for name, own := range listing.ByDatabase() {
		switch latest, err := own.Latest(); {
		case latest != nil:
			byDatabase[name] = latestFromAPI(ctx, listing, *latest, diags)
		case err != nil:
			undecided[name] = diagnose.Sentence(err.Error())
		default:
			undecided[name] = listFaults(own.Faults())
		}
	}
	for name, oldest := range listing.Missed() {
		undecided[name] = fmt.Sprintf("%q may have existed then, but its oldest archive is from %s.",
			name, oldest.CreatedAt.Format(time.RFC3339))
	}
	m.LatestByDatabase = values.Encode[types.Map](ctx, latestByDatabaseAttribute().GetType(), byDatabase, diags)
	m.Undecided = values.StringMap(undecided)
}

func latestFromAPI(ctx context.Context, listing archive.Listing, stored archive.Archive, diags *diag.Diagnostics) latestModel {
	latest := latestModel{archiveModel: archiveFromAPI(stored), Shards: stored.Database.Shards}
	if !stored.Database.SecurityUnread {
		latest.Security = new(security.ContentOf(ctx, stored.Database.Security, diags))
	}
	if departedAt := listing.DepartureOf(stored); !departedAt.IsZero() {
		latest.DepartedAt = new(departedAt.Format(time.RFC3339))
	}
	return latest
}

func archiveFromAPI(stored archive.Archive) archiveModel {
	var parent *string
	if stored.IsIncremental() {
		parent = new(stored.ParentAt().String())
	}
	var endedAt *string
	if !stored.EndedAt.IsZero() {
		endedAt = new(stored.EndedAt.Format(time.RFC3339))
	}
	return archiveModel{
		URL:              stored.At.String(),
		Account:          stored.Account,
		Database:         stored.Database.Name,
		Partitioned:      stored.Database.Partitioned,
		CreatedAt:        stored.CreatedAt.Format(time.RFC3339),
		EndedAt:          endedAt,
		WeakerCheck:      stored.HadWeakerCheck(),
		Reason:           string(stored.Reason),
		Incremental:      stored.IsIncremental(),
		ParentURL:        parent,
		Documents:        stored.Counts.Documents,
		DeletedDocuments: stored.Counts.DeletedDocuments,
		Bytes:            stored.Bytes,
		SHA256:           stored.SHA256,
		Encrypted:        len(stored.EncryptedTo) > 0,
	}
}
