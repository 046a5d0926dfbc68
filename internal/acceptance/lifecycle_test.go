package acceptance

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	acctest "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider"
	"terraform-provider-cloudant/internal/testenv"
)

// lifecycle is the ordinary life of one resource. It is created, imported, updated in
// place, replaced, deleted by hand and made again, and at last destroyed.
type lifecycle struct {
	// beside is the rest of the configuration, if there is any.
	beside string

	created  stage
	updated  stage
	replaced stage

	// importID and identity name the resource as it is created.
	importID string
	identity known
	// namedBy is the attribute that pairs the import with the original. It defaults to name.
	namedBy string

	// disappear deletes by hand what the replacement made.
	disappear func()
	// repair is what the next plan does about that. It defaults to a create.
	repair plancheck.ResourceActionType
	// destroyed checks the server at the end.
	destroyed func()
}

// stage is one configuration of the resource, and what holds once it is applied.
type stage struct {
	attributes []string
	state      known
	// server checks the server itself.
	server func()
}

// known holds the expected values of attributes, by name.
type known = map[string]knownvalue.Check

func TestLifecycles(t *testing.T) {
	program, err := testenv.Tool(t.Context(), testenv.CLIName())
	check(t, err)
	t.Setenv("TF_ACC_TERRAFORM_PATH", program)
	t.Setenv("TF_ACC_PROVIDER_HOST", "terraform.local")
	t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "local")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())

	for kind, describe := range map[string]func(*estate) lifecycle{
		"database":          databaseLifecycle,
		"database_security": securityLifecycle,
		"database_series":   seriesLifecycle,
		"design_document":   designDocumentLifecycle,
		"document":          documentLifecycle,
		"document_rules":    documentRulesLifecycle,
		"index":             indexLifecycle,
		"replication":       replicationLifecycle,
		"user":              userLifecycle,
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			// The testing library has the workspace, so this estate has only a server.
			e := &estate{Account: testenv.AccountOn(t, testenv.Server(t))}
			describe(e).run(e, kind)
		})
	}
}

func (l lifecycle) run(e *estate, kind string) {
	journal := &ownership.Journal{}
	defer journal.Close()
	//nolint:unparam // The testing library sets this signature.
	serve := func() (tfprotov6.ProviderServer, error) {
		return provider.NewServer("test", journal), nil
	}
	acctest.UnitTest(e.T, acctest.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"cloudant": serve},
		Steps:                    l.steps(e.Server, kind),
	})
	l.destroyed()
}

func (l lifecycle) steps(server *testenv.CouchDB, kind string) []acctest.TestStep {
	address := "cloudant_" + kind + ".test"
	apply := func(s stage, action plancheck.ResourceActionType) acctest.TestStep {
		return acctest.TestStep{
			Config: providerInJune(server) + l.beside + block(kind, "test", s.attributes...),
			ConfigPlanChecks: acctest.ConfigPlanChecks{
				PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(address, action)},
			},
			ConfigStateChecks: stateChecks(address, s.state),
			PostApplyFunc:     s.server,
		}
	}

	create := apply(l.created, plancheck.ResourceActionCreate)
	imports := []acctest.TestStep{{
		Config:                               create.Config,
		ResourceName:                         address,
		ImportState:                          true,
		ImportStateId:                        l.importID,
		ImportStateVerify:                    true,
		ImportStateVerifyIdentifierAttribute: cmp.Or(l.namedBy, "name"),
	}}
	if !testenv.IsOpenTofu() {
		create.ConfigStateChecks = append(create.ConfigStateChecks, statecheck.ExpectIdentity(address, l.identity))
		imports = append(imports, acctest.TestStep{
			ResourceName:    address,
			ImportState:     true,
			ImportStateKind: acctest.ImportBlockWithResourceIdentity,
		})
	}
	update := apply(l.updated, plancheck.ResourceActionUpdate)
	replace := apply(l.replaced, plancheck.ResourceActionDestroyBeforeCreate)
	repair := apply(l.replaced, cmp.Or(l.repair, plancheck.ResourceActionCreate))
	repair.PreConfig = l.disappear

	return slices.Concat([]acctest.TestStep{create}, imports, []acctest.TestStep{update, replace, repair})
}

func providerInJune(server *testenv.CouchDB) string {
	return testenv.RequiredProviders + fmt.Sprintf(`
provider "cloudant" {
  url      = %q
  username = %q
  password = %q
  now      = "2026-06-15T12:00:00Z"
}
`, server.URL, server.Username, server.Password)
}

func stateChecks(address string, state known) []statecheck.StateCheck {
	var checks []statecheck.StateCheck
	for name, value := range state {
		checks = append(checks, statecheck.ExpectKnownValue(address, tfjsonpath.New(name), value))
	}
	return checks
}

func knownStrings(texts ...string) []knownvalue.Check {
	var checks []knownvalue.Check
	for _, text := range texts {
		checks = append(checks, knownvalue.StringExact(text))
	}
	return checks
}

// knownRev expects the revision that a document has on the server when the state is checked.
func (e *estate) knownRev(path string) knownvalue.Check {
	return knownvalue.StringFunc(func(rev string) error {
		if stored := e.Rev(path); rev != stored {
			return fmt.Errorf("the server has %s", stored)
		}
		return nil
	})
}
