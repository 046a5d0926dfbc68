package account

import (
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/audit"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/modeltest"
)

func auditOf(t *testing.T, attributes string) audit.Audit {
	t.Helper()
	m := modeltest.Decode[auditModel](t, modeltest.DataSource(t, NewAuditDataSource(), attributes))
	var diags diag.Diagnostics
	configured := m.toAudit(t.Context(), nil, 40, &diags)
	modeltest.ExpectNone(t, diags)
	return configured
}

func TestHeadroomIgnoresSystemDatabasesAndIsNeverNegative(t *testing.T) {
	server := cloudant.Server{Version: "3.3.1"}
	server.Vendor.Name = "Apache"
	for limit, figures := range map[int64]string{
		5: `"database_limit": 5, "headroom": 3`,
		1: `"database_limit": 1, "headroom": 0`,
	} {
		var m accountModel
		m.setServer("https://h", server)
		m.setDatabases([]string{"_replicator", "_users", "a", "b"}, limit)

		modeltest.ExpectState(t, m, modeltest.DataSource(t, NewDataSource(), `{"url": "https://h",
			"vendor": "Apache", "version": "3.3.1", "features": [], "database_count": 2, `+figures+`}`))
	}
}

func TestAnAuditDefaultsToTheProvidersLimit(t *testing.T) {
	got := auditOf(t, `{}`)
	want := policy.Defaults
	want.MaxDatabases = 40
	if got.Thresholds != want || got.SampleSize != defaultSampleSize || got.SkipDatabase("a") {
		t.Errorf("got %+v", got)
	}
}

func TestAnAuditTakesItsSettings(t *testing.T) {
	got := auditOf(t, `{"sample_size": 7, "exclude_rules": ["conflicts"]}`)
	if got.SampleSize != 7 || !slices.Equal(got.SkipRules, []policy.RuleID{policy.Conflicts}) {
		t.Errorf("got %+v", got)
	}
}

func TestEachThresholdReplacesOnlyItsOwnDefault(t *testing.T) {
	for name, change := range map[string]func(*policy.Thresholds){
		"max_databases":           func(want *policy.Thresholds) { want.MaxDatabases = 7 },
		"replications_per_target": func(want *policy.Thresholds) { want.ReplicationsPerTarget = 7 },
		"document_bytes":          func(want *policy.Thresholds) { want.DocumentBytes = 7 },
		"array_length":            func(want *policy.Thresholds) { want.ArrayLength = 7 },
		"database_documents":      func(want *policy.Thresholds) { want.DatabaseDocuments = 7 },
		"database_bytes":          func(want *policy.Thresholds) { want.DatabaseBytes = 7 },
	} {
		want := auditOf(t, `{}`).Thresholds
		change(&want)
		if got := auditOf(t, `{"thresholds": {"`+name+`": 7}}`).Thresholds; got != want {
			t.Errorf("%s gives %+v", name, got)
		}
	}
}

func TestAnExclusionMatchesWholeNamesAndKnowsOnlyTheStar(t *testing.T) {
	skips := auditOf(t, `{"exclude_databases": ["logs", "tmp_*", "a+(b)$"]}`).SkipDatabase
	for name, want := range map[string]bool{
		"logs":     true,
		"logs_old": false,
		"blogs":    false,
		"tmp_":     true,
		"tmp_a/b":  true,
		"a_tmp_b":  false,
		"a+(b)$":   true,
		"aab":      false,
	} {
		if got := skips(name); got != want {
			t.Errorf("%s gives %t", name, got)
		}
	}
}

func TestFindingsGainTheirSeverityAndAreNeverNull(t *testing.T) {
	finding := audit.Finding{
		Database:      "orders",
		Databases:     []string{"orders"},
		Documents:     2,
		DocumentsRead: 9,
		IDs:           []string{"o1", "o2"},
		Violation: policy.Violation{
			Rule:    policy.LargeDocument,
			Subject: "o1",
			Message: "It is large.",
			Figure:  12000,
		},
	}
	for want, findings := range map[string][]audit.Finding{
		`[]`: nil,
		`[{"rule": "large_document", "severity": "warning", "database": "orders", "databases": ["orders"],
			"subject": "o1", "message": "It is large.", "figure": 12000,
			"documents": 2, "documents_read": 9, "ids": ["o1", "o2"], "cure": "` + policy.LargeDocument.Rule().Cure + `"}]`: {finding},
	} {
		m := modeltest.Decode[auditModel](t, modeltest.DataSource(t, NewAuditDataSource(), `{}`))
		var diags diag.Diagnostics
		m.setResult(t.Context(), audit.Result{Findings: findings, Databases: 2, SampledDocuments: 9}, &diags)

		modeltest.ExpectNone(t, diags)
		modeltest.ExpectState(t, m, modeltest.DataSource(t, NewAuditDataSource(),
			`{"audited_databases": 2, "sampled_documents": 9, "accepted": [], "findings": `+want+`}`))
	}
}
