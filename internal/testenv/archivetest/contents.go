package archivetest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// Plant writes every kind of content that an archive must keep.
func Plant(account *testenv.Account, database string) {
	account.T.Helper()
	root := "/" + database
	account.Do("POST "+root+"/_bulk_docs", `{"new_edits":false,"docs":[
		{"_id":"p:conflicted","_rev":"2-bb","_revisions":{"start":2,"ids":["bb","aa"]},"side":"left"},
		{"_id":"p:conflicted","_rev":"2-cc","_revisions":{"start":2,"ids":["cc","aa"]},"side":"right"},
		{"_id":"p:gone","_rev":"2-ee","_revisions":{"start":2,"ids":["ee","dd"]},"_deleted":true}]}`)
	account.Do("PUT "+root+"/p:text", `{"text":"é \u2028 \"_attachments\" \n <b>"}`)
	account.Edit(root+"/p:text", testenv.Object{"second": true})
	account.Do("PUT "+root+"/p:file", `{"_attachments":{"a b.png":{"content_type":"image/png","data":"AAEC/w=="}}}`)
	account.Do("PUT "+root+"/_design/strict",
		`{"options":{"partitioned":false},"validate_doc_update":"function (doc) { if (!doc.total) throw { forbidden: 'no' }; }"}`,
	)
}

// Everything returns every leaf of every document, as the server spells it.
func Everything(account *testenv.Account, database string) (leaves []string) {
	account.T.Helper()
	var changes struct{ Results []struct{ ID string } }
	expect.NoError(account.T, account.Server.Do(account.T.Context(), "GET /"+database+"/_changes", nil, &changes))
	for _, change := range changes.Results {
		var answer []struct{ OK json.RawMessage }
		request := fmt.Sprintf("GET /%s/%s?open_revs=all&revs=true&attachments=true", database, change.ID)
		expect.NoError(account.T, account.Server.Do(account.T.Context(), request, nil, &answer))
		for _, leaf := range answer {
			leaves = append(leaves, string(leaf.OK))
		}
	}
	return slices.Sorted(slices.Values(leaves))
}

// Noise returns bytes that do not compress.
func Noise(size int, seed byte) []byte {
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(noise)
	return noise
}
