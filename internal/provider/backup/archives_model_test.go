package backup

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/modeltest"
)

func archiveOf(database string) archive.Archive {
	stored := archive.Archive{
		At: objectstore.Location{Bucket: "b", Path: "/" + database + ".jsonl.gz"},
		Manifest: archive.Manifest{
			CreatedAt: time.Date(2026, time.June, 15, 8, 30, 0, 0, time.UTC),
			Reason:    archive.Expiry,
			Account:   "shop",
			Counts:    archive.Counts{Documents: 5, DeletedDocuments: 2, Revisions: 9},
			Bytes:     300,
			SHA256:    "ab",
		},
	}
	stored.Database.Name = database
	stored.Database.Partitioned = true
	return stored
}

func listed(database string) string {
	return `{"url": "s3://b/` + database + `.jsonl.gz", "account": "shop", "database": "` + database + `",
		"partitioned": true, "created_at": "2026-06-15T08:30:00Z", "reason": "expiry", "incremental": false,
		"weaker_check": false,
		"document_count": 5, "deleted_document_count": 2, "bytes": 300, "sha256": "ab"}`
}

func TestArchivesAndTheLatest(t *testing.T) {
	orders := archiveOf("orders")
	for want, latest := range map[string]*archive.Archive{`null`: nil, listed("orders"): &orders} {
		config := modeltest.DataSource(t, NewDataSource(), `{}`)
		m := modeltest.Decode[dataSourceModel](t, config)

		var diags diag.Diagnostics
		m.fromAPI(t.Context(), []archive.Archive{orders}, latest, &diags)

		modeltest.ExpectNone(t, diags)
		modeltest.ExpectState(t, m, modeltest.Fill(t, config, `{"archives": [`+listed("orders")+`], "latest": `+want+`}`))
	}
}

func TestAccountIsReadAsManifestsHaveIt(t *testing.T) {
	for text, want := range map[string]string{
		"https://h":                 "https://h",
		" https://ann:pw@h/db/\r\n": "https://h/db",
		"h":                         "",
		"":                          "",
	} {
		got, err := parseAccount(text)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", text, got, err, want)
		}
	}
}
