package backup

import (
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// folderWith lists a folder on disk that has these files.
func folderWith(t *testing.T, files map[string]string) archive.Listing {
	t.Helper()
	root, err := objectstore.ParseLocation("file://" + t.TempDir())
	expect.NoError(t, err)
	store, err := objectstore.Settings{}.Open(root)
	expect.NoError(t, err)
	for name, text := range files {
		_, err := store.Put(t.Context(), root.Join(name), strings.NewReader(text), 0)
		expect.NoError(t, err)
	}
	listing, err := archive.List(t.Context(), store, root, archive.Selection{})
	expect.NoError(t, err)
	return listing
}

func TestArchivesAndTheLatest(t *testing.T) {
	sum := strings.Repeat("ab", 32)
	listing := folderWith(t, map[string]string{
		"orders/1.jsonl.gz": "",
		"orders/1.manifest.json": `{"format": "terraform-provider-cloudant-archive", "version": 1,
			"created_at": "2026-06-15T08:30:00Z", "reason": "backup", "account": "shop",
			"database": {"name": "orders", "partitioned": true, "shards": 4, "security": {"members": {"names": ["ann"]}}},
			"counts": {"documents": 5, "deleted_documents": 2, "revisions": 9}, "bytes": 300, "sha256": "` + sum + `"}`,
		"orders/20260616T031700.000Z.departed": "",
		"unread/1.jsonl.gz":                    "",
		"unread/1.manifest.json":               "junk",
	})
	orders := listing.Archives()[0]
	listed := `"url": "` + orders.At.String() + `", "account": "shop", "database": "orders",
		"partitioned": true, "created_at": "2026-06-15T08:30:00Z", "reason": "backup", "incremental": false,
		"weaker_check": false, "encrypted": false,
		"document_count": 5, "deleted_document_count": 2, "bytes": 300, "sha256": "` + sum + `"`
	inFull := `{` + listed + `, "shards": 4, "departed_at": "2026-06-16T03:17:00Z", "security": {
		"admins": {"names": [], "roles": []}, "members": {"names": ["ann"], "roles": []},
		"couchdb_auth_only": false, "allow_public": false}}`

	for want, latest := range map[string]*archive.Archive{`null`: nil, inFull: &orders} {
		config := modeltest.DataSource(t, NewDataSource(), `{}`)
		m := modeltest.Decode[dataSourceModel](t, config)

		var diags diag.Diagnostics
		m.fromAPI(t.Context(), listing, latest, &diags)

		modeltest.ExpectNone(t, diags)
		modeltest.ExpectState(t, m, modeltest.Fill(t, config, `{"archives": [{`+listed+`}], "latest": `+want+`,
			"latest_by_database": {"orders": `+inFull+`},
			"undecided": {"unread": `+strconv.Quote(listFaults(listing.Faults()))+`}}`))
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
