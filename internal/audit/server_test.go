package audit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// account is a real server with an audit of it.
type account struct {
	*testenv.Account
	Audit
}

func newAccount(t *testing.T) *account {
	t.Helper()
	t.Parallel()
	a := &account{Account: testenv.AccountOn(t, testenv.Server(t)), Audit: newAudit()}
	a.Client = archivetest.NewClient(a.Account, cloudant.Settings{})
	return a
}

// write stores documents in the order of their numbers. body gives the text of each.
func (a *account) write(database string, count int, body func(number int) string) {
	a.T.Helper()
	var documents []string
	for number := range count {
		documents = append(documents, body(number))
	}
	for part := range slices.Chunk(documents, 1000) {
		request := `{"new_edits":false,"docs":[` + strings.Join(part, ",") + `]}`
		expect.NoError(a.T, a.Server.Do(a.T.Context(), "POST /"+database+"/_bulk_docs", []byte(request), nil))
	}
}

// only runs the audit, which must have one finding.
func (a *account) only(rule policy.RuleID) Finding {
	a.T.Helper()
	a.Proxy.Requests()
	result, err := a.Run(a.T.Context())
	expect.NoError(a.T, err)
	if len(result.Findings) != 1 || result.Findings[0].Rule != rule {
		a.T.Fatalf("got %+v", result.Findings)
	}
	return result.Findings[0]
}

func (a *account) requestsTo(database string) int {
	return len(slices.DeleteFunc(a.Proxy.Requests(), func(request string) bool { return !strings.Contains(request, " /"+database+"/") }))
}

// customers gives a long array to those from one number up to another.
func customers(rev string, from, to int) func(int) string {
	return func(number int) string {
		orders := ""
		if from <= number && number < to {
			orders = strings.Repeat("{},", 149) + "{}"
		}
		return fmt.Sprintf(`{"_id":"c%05d",%s,"orders":[%s]}`, number, rev, orders)
	}
}

const firstRevision = `"_rev":"1-a"`

func TestTheMiddleOfADatabaseIsRead(t *testing.T) {
	a := newAccount(t)
	a.Do("PUT /shop")
	a.write("shop", 3000, customers(firstRevision, 1100, 1899))

	sampled := a.only(policy.EmbeddedCollection)
	expect.Equal(t, a.requestsTo("shop"), 3)
	expect.Equal(t, sampled.DocumentsRead, 100)
	expect.Between(t, sampled.Documents, 26, 28)

	a.ScansAll = true
	a.Proxy.Use(testenv.PageCap(300))
	scanned := a.only(policy.EmbeddedCollection)
	expect.Equal(t, []int64{scanned.Documents, scanned.DocumentsRead}, []int64{799, 3000})
	expect.Equal(t, []any{len(scanned.IDs), scanned.IDs[0]}, []any{10, "c01100"})
	expect.Printed{T: t, Text: scanned.Message}.Has("the worst of 799 such among all 3000")
}

func TestALargeDatabaseIsSampledInTenRequests(t *testing.T) {
	a := newAccount(t)
	a.Do("PUT /shop")
	a.write("shop", 12_000, customers(firstRevision, 0, 0))
	// The first half of the feed's positions is empty after this.
	a.write("shop", 12_000, customers(`"_revisions":{"start":2,"ids":["b","a"]}`, 4500, 7500))

	sampled := a.only(policy.EmbeddedCollection)
	expect.Equal(t, a.requestsTo("shop"), 10)
	expect.Equal(t, sampled.DocumentsRead, 100)
	expect.Between(t, sampled.Documents, 10, 40)
}

func TestAScanMissesNoIDAndNoConflict(t *testing.T) {
	a := newAccount(t)
	a.Do("PUT /shop")
	ids := []string{"A", "a", "a\x00", "a b+&", "a/b", "é", "😀"}
	for _, rev := range []string{"1-a", "1-b"} {
		a.write("shop", len(ids), func(number int) string {
			id, _ := json.Marshal(ids[number])
			return fmt.Sprintf(`{"_id":%s,"_rev":%q}`, id, rev)
		})
	}
	a.Do("PUT /shop/_design/none", `{}`)

	a.SampleSize = len(ids)
	expect.Equal(t, a.only(policy.Conflicts).IDs, ids)
	a.ScansAll = true
	a.Proxy.Use(testenv.PageCap(1))
	expect.Equal(t, a.only(policy.Conflicts).IDs, ids)
}

func TestOnePartitionWithMostOfTheData(t *testing.T) {
	a := newAccount(t)
	for database, share := range map[string]int{"skewed": 800, "shared": 400} {
		a.Do("PUT /" + database + "?partitioned=true")
		a.write(database, 1000, func(number int) string {
			key := fmt.Sprint("p", number)
			if number < share {
				key = "big"
			}
			return fmt.Sprintf(`{"_id":"%s:%d",%s,"n":1}`, key, number, firstRevision)
		})
	}

	found := a.only(policy.DominantPartition)
	expect.Equal(t, []any{found.Database, found.Subject, found.Figure}, []any{"skewed", "big", 80})
}
