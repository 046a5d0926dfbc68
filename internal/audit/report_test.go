package audit

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
)

func describe(found []Finding) []string {
	var lines []string
	for _, f := range found {
		lines = append(lines, fmt.Sprintf("%s|%s|%d|%s|%s", f.Rule, f.Database, len(f.Databases), f.Subject, f.Reason))
	}
	return lines
}

func expectFindings(t *testing.T, found []Finding, want ...string) {
	t.Helper()
	if got := describe(found); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAFamilyGetsOneFinding(t *testing.T) {
	for pattern, nameOf := range map[string]func(id []byte) string{
		"userdb-*":    func(id []byte) string { return fmt.Sprintf("userdb-%x", fmt.Sprintf("u%x", id[:3])) },
		"app_notes$*": func(id []byte) string { return fmt.Sprintf("app_notes$%x", id[:16]) },
		"device*":     func(id []byte) string { return fmt.Sprintf("device%x", id[:16]) },
		"u_*_user":    func(id []byte) string { return fmt.Sprintf("u_%x_user", id[:16]) },
		"prod-tenant-*": func(id []byte) string {
			return fmt.Sprintf("prod-tenant-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
		},
	} {
		names := []string{"orders", "customer-7731"}
		for n := range 200 {
			id := sha256.Sum256([]byte{byte(n)})
			names = append(names, nameOf(id[:]))
		}
		families := policy.GroupByFamily(names, nil)
		want := []string{
			"per_user_database|customer-7731|1|customer-7731|",
			"per_user_database|" + pattern + "|200|" + pattern + "|",
		}
		slices.Sort(want)
		expectFindings(t, newAudit().report(judgeNames(names, families), families), want...)
	}
}

func TestWhatAFamilyRepeatsIsOneFindingUnlessItIsWaivedInPart(t *testing.T) {
	a := newAudit()
	a.Waivers = []Waiver{{
		Rule:     policy.CustomReduce,
		Database: func(name string) bool { return name == "user-kim" },
		Subject:  func(string) bool { return true },
		Reason:   "old",
	}}
	design := document(t, `{"_id": "_design/d", "views": {"v": {
		"map": "function (doc) { emit(1); }", "reduce": "function (k, v) { return sum(v); }"}}}`)
	names := []string{"orders"}
	for person := range strings.FieldsSeq("ines james kim lars maya omar priya tom wei zoe") {
		names = append(names, "user-"+person)
	}
	var found findings
	for _, name := range names {
		found = append(found, judge(a, database{
			info:    cloudant.Database{Name: name},
			designs: map[string]cloudant.Document{"d": design},
		})...)
	}
	expectFindings(t, a.report(found, policy.GroupByFamily(names, nil)),
		"custom_reduce|orders|1|_design/d/views.v.reduce|",
		"custom_reduce|user-*|9|_design/d/views.v.reduce|",
		"custom_reduce|user-kim|1|_design/d/views.v.reduce|old",
	)
}

func TestAWaivedDocumentHidesNoOther(t *testing.T) {
	a := newAudit()
	a.Waivers = []Waiver{{
		Rule:     policy.Attachments,
		Database: func(string) bool { return true },
		Subject:  func(id string) bool { return id == "logos" },
		Reason:   "they are small",
	}}
	found := judge(a, database{info: cloudant.Database{Name: "orders"}},
		document(t, `{"_id": "logos", "_attachments": {"a": {}, "b": {}}}`),
		document(t, `{"_id": "scan", "_attachments": {"a": {}}}`),
	)
	expectFindings(t, a.report(found, nil),
		"attachments|orders|1|logos|they are small",
		"attachments|orders|1|scan|",
	)
}
