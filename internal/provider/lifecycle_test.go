package provider

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	acctest "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// lifecycle is one type of resource, and how to delete its object by hand.
type lifecycle struct {
	attributes, importID string
	path                 string
}

const inOrders = "database = cloudant_database.orders.name\n"

var lifecycles = map[string]lifecycle{
	"database":        {attributes: "name = \"a/b\"\npartitioned = true", importID: "a/b", path: "/a%2Fb"},
	"design_document": {attributes: inOrders + "name = \"d\"\nviews = { v = { map = \"function (doc) {}\" } }", importID: "orders:d", path: "/orders/_design/d"},
	"index":           {attributes: inOrders + "name = \"i\"\nfields = [\"b\", \"a\"]", importID: "orders:i:i", path: "/orders/_design/i"},
	"document":        {attributes: inOrders + "document_id = \"a:b\"\njson = jsonencode({ a = 1 })", importID: "orders:a:b", path: "/orders/a:b"},
	"document_rules":  {attributes: inOrders + "max_array_length = 5", importID: "orders:document-rules", path: "/orders/_design/document-rules"},
	"user":            {attributes: "name = \"ann\"\npassword_wo = \"secret\"", importID: "ann", path: "/_users/org.couchdb.user:ann"},
	"replication": {importID: "r", path: "/_replicator/r", attributes: `name = "r"
		source = { url = "${local.url}/${cloudant_database.orders.name}", username = local.username, password_wo = local.password }
		target = { url = "${local.url}/copy", username = local.username, password_wo = local.password }
		create_target = true`},
	"database_security": {attributes: inOrders + `members = { names = ["ann"] }`, importID: "orders", path: "/orders"},
	"database_series":   {attributes: "prefix = \"e\"\nperiod = \"year\"", importID: "e:year"},
}

func TestCreateImportAndRecreate(t *testing.T) {
	program, err := testenv.Tool(t.Context(), testenv.CLIName())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TF_ACC_TERRAFORM_PATH", program)
	t.Setenv("TF_ACC_PROVIDER_HOST", "terraform.local")
	t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "local")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for kind, l := range lifecycles {
		t.Run(kind, func(t *testing.T) {
			server, journal := testenv.Server(t), &ownership.Journal{}
			defer journal.Close()
			//nolint:unparam // The testing library sets this signature.
			serve := func() (tfprotov6.ProviderServer, error) { return NewServer("test", journal), nil }
			acctest.UnitTest(t, acctest.TestCase{
				ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"cloudant": serve},
				Steps:                    l.steps(t, server, "cloudant_"+kind),
			})
		})
	}
}

func (l lifecycle) steps(t *testing.T, server *testenv.CouchDB, kind string) []acctest.TestStep {
	name := kind + ".test"
	config := testenv.RequiredProviders + fmt.Sprintf(`
locals {
  url      = %q
  username = %q
  password = %q
}
provider "cloudant" {
  url      = local.url
  username = local.username
  password = local.password
}
resource "cloudant_database" "orders" {
  name          = "orders"
  force_destroy = true
}
resource %q "test" {
  %s
}`, server.URL, server.Username, server.Password, kind, l.attributes)
	created := acctest.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(name, plancheck.ResourceActionCreate)}}
	identifier := regexp.MustCompile(`\w+`).FindString(l.attributes)
	steps := []acctest.TestStep{
		{Config: config, ConfigPlanChecks: created},
		{Config: config, ResourceName: name, ImportState: true, ImportStateId: l.importID, ImportStateVerify: true, ImportStateVerifyIdentifierAttribute: identifier},
	}
	if !testenv.IsOpenTofu() {
		steps = append(steps, acctest.TestStep{ResourceName: name, ImportState: true, ImportStateKind: acctest.ImportBlockWithResourceIdentity})
	}
	if l.path == "" { // a series repairs itself in place
		return steps
	}
	return append(steps, acctest.TestStep{Config: config, ConfigPlanChecks: created, PreConfig: func() {
		var stored struct {
			Rev string `json:"_rev"`
		}
		err := server.Do(t.Context(), "GET "+l.path, nil, &stored)
		if err := errors.Join(err, server.Do(t.Context(), "DELETE "+strings.TrimSuffix(l.path+"?rev="+stored.Rev, "?rev="), nil, nil)); err != nil {
			t.Fatal(err)
		}
	}})
}
