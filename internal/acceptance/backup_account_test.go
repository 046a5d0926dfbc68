package acceptance

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// accountBackup writes a nightly backup, and its results as outputs.
func (a archiving) accountBackup(attributes ...string) string {
	attributes = append(attributes, fmt.Sprintf("archive_url = %q", a.url()), `triggers = { day = var.now }`, `incremental = true`)
	return block("backup", "account", attributes...) + `
output "backups" { value = { for name, backup in cloudant_backup.account.backups : name => backup.document_count } }
output "departed" { value = cloudant_backup.account.departed[*].database }
`
}

func TestAnAccountsBackupFollowsItsDatabases(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders", "scratch")
	a.config(clock, events(`retain = 0`, `on_expiry = "delete"`), a.accountBackup(
		`databases = ["orders", "events_*", "s*"]`,
		`exclude_databases = ["scratch"]`,
		`keep_days = 35`,
		`depends_on = [cloudant_database_series.events]`,
	))
	a.at("2020-01-01").fails("plan").Has(`"s*" matches no database, or only excluded ones`)
	a.WithData("stock")
	a.converge().Lacks("Warning")
	equal(t, a.output("backups"), object{"events_2020_01": 0, "events_2020_02": 0, "orders": 1, "stock": 1})

	// On the night that a member expires, only the new one gets a file.
	a.at("2020-02-01").converge()
	equal(t, a.output("departed"), []string{"events_2020_01"})
	equal(t, len(a.archives()), 5)

	// One database fails, and one pattern has lost its last. The rest is backed up, and the night stays due.
	a.Do("POST /orders", `{}`)
	a.WithData("events_2020_02")
	a.Do("DELETE /stock")
	a.Proxy.Use(testenv.On(`^GET /orders/_changes`, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)))
	a.at("2020-02-02").fails("apply").Has(`Cannot back up "orders"`, `"s*" matches no database`)
	equal(t, len(a.archivesOf("events_2020_02")), 2)

	a.Proxy.Use()
	a.WithData("stock")
	a.converge()
	equal(t, a.output("backups"), object{"events_2020_02": 1, "events_2020_03": 0, "orders": 2, "stock": 1})
	equal(t, len(a.archivesOf("events_2020_02")), 2)
}

func TestBadInputToBackupsIsRefusedBeforeAnyRequest(t *testing.T) {
	e := offline(t)
	const folder = `archive_url = "s3://backups/cloudant"`
	pair := archivetest.NewKeyPair(t)
	configs := map[string]string{
		"database or databases, not both":                  block("backup", "both", folder, `database = "a"`, `databases = ["b"]`),
		"Say what to back up":                              block("backup", "neither", folder),
		"It goes only with databases":                      block("backup", "one", folder, `database = "a"`, `keep_departed_days = 1`),
		`"Orders*" matches no`:                             block("backup", "capital", folder, `databases = ["Orders*"]`),
		`"logs_2020_01" cannot be a member of this series`: events(`restore_from = { logs_2020_01 = "s3://backups/a.jsonl.gz" }`),
	}
	e.config(slices.Collect(maps.Values(configs))...).fails("validate").Has(slices.Collect(maps.Keys(configs))...)

	keys := fmt.Sprintf(`object_storage = { encrypt_to = [%q, "age1typo"], decryption_keys = ["hunter2"] }`, pair.Public)
	e.config(providerBlockWith(keys), orders()).fails("validate").Has(
		"Invalid object_storage.encrypt_to[1]", "not an age public key",
		"Invalid object_storage.decryption_keys[0]", "not an age private key",
	)
}

func TestAPlanRefusesReplicatorWithoutEncryption(t *testing.T) {
	a := withStore(newEstate(t))
	a.Ensure("_replicator")
	a.at("2020-01-01")
	for _, config := range []string{
		a.accountBackup(`databases = ["_replicator"]`),
		block("backup", "one", `database = "_replicator"`, fmt.Sprintf("archive_url = %q", a.url())),
	} {
		a.config(clock, config).fails("plan").Has("holds the passwords", "encrypt_to")
	}

	encrypting := withProvider(clock, fmt.Sprintf("object_storage = { encrypt_to = [%q] }", archivetest.NewKeyPair(t).Public))
	a.config(encrypting, a.accountBackup(`databases = ["_replicator"]`)).ok("apply")
	equal(t, len(a.archivesOf("_replicator")), 1)
}

func TestADrillRunsOnItsScheduleAndNeverStopsABackup(t *testing.T) {
	v := newVault(t)
	v.copyExample("modules/restore-drill", "drill")
	config := []string{v.accountBackup(`databases = ["*"]`), fmt.Sprintf(`
module "drill" {
  source      = "./drill"
  databases   = ["orders"]
  archive_url = %q
  now         = var.now
  depends_on  = [cloudant_backup.account]
}
output "restored" { value = module.drill.passed[0].document_count }`, v.url())}
	v.config(append(config, clock)...)
	night := func(date string) *estate {
		v.Do("POST /orders", `{}`)
		return v.at(date)
	}

	night("2020-01-06").converge()
	night("2020-01-12").ok("apply")
	equal(t, v.output("restored"), 2)

	v.Proxy.Use(testenv.On(`^POST /terraform-drill-\w+/_bulk_docs`, testenv.Reply(201, `[]`)))
	for _, date := range []string{"2020-01-13", "2020-01-14"} {
		night(date).fails("apply").Has(`The restore drill failed for "orders"`, "its restored copy had 0")
	}
	equal(t, len(v.listed()), 4)

	v.Proxy.Use()
	v.converge()
	equal(t, v.output("restored"), 5)
	equal(t, v.Databases(), []string{"orders"})

	v.at("2020-01-20").config(append(config, withProvider(clock, `offline = true`))...).settled()
}
