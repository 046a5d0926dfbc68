package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

func TestAuditSetsWaivedFindingsApart(t *testing.T) {
	e := newEstate(t)
	e.WithData("stock")
	for n := range 11 {
		e.Do(fmt.Sprintf("PUT /userdb-%x?q=1", fmt.Sprint("maya", n)))
	}
	const oldDesign = `{"views":{"v":{"map":"` + totalsMap + `","reduce":"function (k, v) { return 1; }"}}}`
	e.Do("PUT /stock/_design/reports", oldDesign)
	e.Do("PUT /stock/_design/other", oldDesign)
	const waived = `exempt = { custom_reduce = "export" }`
	e.at("2020-01-15").config(clock,
		orders(),
		reports(customView, waived),
		events(`ahead = 0`, waived, `design_documents = { stats = { `+customView+` } }`),
		block("database", "tenants", `for_each = toset(["tenant_12"])`, `name = each.key`, `exempt = { per_user_database = "contract" }`),
		block("document", "large", `database = "stock"`, `document_id = "large"`, `exempt = { large_document = "prices" }`,
			`json = jsonencode({ a = "`+strings.Repeat("x", 10000)+`" })`),
		block("replication", "copy", `name = "copy"`, `exempt = { replication_fan_in = "warehouse" }`,
			e.auditedEnd("source", `"stock"`), e.auditedEnd("target", `cloudant_database.tenants["tenant_12"].name`),
			`selector = jsonencode({ _id = "none" })`),
		`data "cloudant_audit" "a" {
  thresholds = { replications_per_target = 1 }
  accept     = [{ rule = "custom_reduce", database = "st*", subject = "_design/other/*", reason = "ticket" }]
  waived_by = concat(values(cloudant_database.tenants), [
    cloudant_database.orders, cloudant_design_document.reports, cloudant_database_series.events,
    cloudant_document.large, cloudant_replication.copy,
  ])
}
output "audit" {
  value = {
    findings = [for f in data.cloudant_audit.a.findings : "${f.rule} ${f.database} ${length(f.databases)}"]
    accepted = [for f in data.cloudant_audit.a.accepted : "${f.rule} ${f.database} ${f.reason}"]
  }
}`).converge()
	equal(t, e.output("audit"), object{
		"findings": []string{"custom_reduce stock 1", "per_user_database userdb-* 11"},
		"accepted": []string{
			"custom_reduce events_2020_01 export",
			"custom_reduce orders export",
			"custom_reduce stock ticket",
			"large_document stock prices",
			"per_user_database tenant_12 contract",
			"replication_fan_in  warehouse",
		},
	})
}

// auditedEnd writes a replication's source or target, given an expression for its database's name.
func (e *estate) auditedEnd(side, database string) string {
	return fmt.Sprintf(`%s = { url = "%s/${%s}", username = %q, password_wo = %q }`,
		side, e.Server.URL, database, e.Server.Username, e.Server.Password)
}
