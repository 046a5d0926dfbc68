package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var firms = strings.Fields(`acme globex initech umbrella hooli stark wayne wonka tyrell soylent cyberdyne aperture contoso
	fabrikam litware proseware vandelay dunder oscorp gringotts monarch nakatomi weyland north-wind blue-yonder piedpiper`)

func eachOf(names []string) string {
	return `for_each = toset(split(" ", "` + strings.Join(names, " ") + `"))`
}

// familyFindings audits the account from a workspace of its own.
func familyFindings(e *estate) any {
	auditor := estateOn(e.T, e.Server)
	auditor.config(`data "cloudant_audit" "all" { exclude_rules = ["custom_reduce", "deprecated_feature", "nondeterministic_map", "unusable_part"] }
output "found" { value = [for f in data.cloudant_audit.all.findings : "${f.rule} ${f.database} ${f.figure}"] }`).ok("apply")
	return auditor.output("found")
}

func TestIDsMakeAFamilyWithNoWordForAnOwner(t *testing.T) {
	e := newEstate(t)
	tenants := func(count int, attributes ...string) string {
		return block("database", "each", append(attributes,
			fmt.Sprintf(`for_each = toset([for n in range(%d) : uuidv5("dns", "tenant${n}")])`, count),
			`name = "orders_${each.key}"`,
		)...)
	}
	e.config(tenants(200)).fails("plan").Has("Database per user [per_user_database]", "named orders_*")
	e.config(tenants(10, `exempt = { per_user_database = "old" }`), block("database", "preview", `name = "users-4be19a7"`)).ok("apply")
	equal(t, familyFindings(e), []string{"per_user_database orders_* 10"})
	e.config(tenants(10)).converge()
	e.config(tenants(10, "partitioned = true")).converge().Has("10 added, 0 changed, 10 destroyed")
}

func TestASharedDesignMakesAFamily(t *testing.T) {
	e := newEstate(t)
	databases := func(count int, attributes ...string) string {
		return block("database", "each", append(attributes, eachOf(firms[:count]), `name = "orders_${each.key}"`)...)
	}
	const inEach = "for_each = cloudant_database.each\ndatabase = each.value.name\nname = \"reports\""
	design := block("design_document", "each", inEach, totalsView)
	index := block("index", "each", inEach, `fields = ["type"]`)
	ownDesign := block("design_document", "each", inEach, `views = { v = { map = "function (doc) { emit(doc['${each.key}']); }" } }`)

	e.config(databases(25), design).fails("plan").Has("[per_user_database]", "25 databases named orders_* that have the same indexes")
	e.config(databases(25), index).fails("plan").Has("[per_user_database]")
	e.config(databases(25), ownDesign).ok("plan")
	e.config(block("database_series", "each", eachOf(firms[:25]), `prefix = "orders_${each.key}"`, `period = "year"`, seriesViews)).
		fails("plan").Has("[per_user_database]")

	// Databases that exist may get one design, but no more may join them.
	e.config(databases(25)).ok("apply")
	equal(t, familyFindings(e), []string{})
	e.config(databases(25), index).converge()
	equal(t, familyFindings(e), []string{"per_user_database orders_* 25"})
	e.config(databases(26), index).fails("plan").Has(`"orders_piedpiper" is one of at least`)
	e.config(databases(26, `exempt = { per_user_database = "contract" }`), index).ok("plan")
}

func TestThePolicyPackSeesWhatForEachRangesOver(t *testing.T) {
	e := newEstate(t)
	e.file("shop/main.tf", testenv.RequiredProviders+`variable "name" {}`+"\n"+block("database", "orders", `name = var.name`))
	const inputs = `
variable "tenants" { default = ["acme", "globex"] }
variable "user_shards" { default = ["a", "b"] }
variable "enable_users" { default = true }
locals { customer_ids = ["x", "y"] }
module "shop" {
  source   = "./shop"
  for_each = toset(local.customer_ids)
  name     = "shop_${each.key}"
}`
	verdict, err := judgePlan(e, inputs,
		block("database", "orders", `for_each = toset(var.tenants)`, `name = "orders_${each.key}"`),
		block("database", "carts", `count = length(var.tenants)`, `name = "carts_${var.tenants[count.index]}"`),
		block("database", "users", `for_each = toset(var.user_shards)`, `name = "users_${each.key}"`),
		block("database", "copies", `for_each = cloudant_database.users`, `name = "copy_${each.key}"`),
		block("database", "logins", `count = var.enable_users ? 1 : 0`, `name = "logins"`),
	)
	verdict.Has(
		"cloudant_database.orders is a database for each of var.tenants",
		"cloudant_database.carts is a database for each of var.tenants",
		"module.shop.cloudant_database.orders is a database for each of local.customer_ids",
		"3 failures",
	)
	equal(t, err, "exit status 1")

	e.ok("apply")
	verdict, err = judgePlan(e, inputs, block("database", "orders", `for_each = toset(var.tenants)`, `name = "orders_${each.key}"`))
	verdict.Has("0 failures")
	check(t, err)
}
