package acceptance

import (
	"fmt"
	"net/url"

	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
)

func securityLifecycle(e *estate) lifecycle {
	e.Do("PUT /first")
	members := func(database string) any { return e.Do("GET /" + database + "/_security")["members"] }
	onlyServerAdmins := object{"roles": []string{"_admin"}}
	admitting := func(database, name string) stage {
		return stage{
			attributes: []string{
				"database = " + database,
				fmt.Sprintf("members = { names = [%q] }", name),
			},
			state: known{
				"allow_public": knownvalue.Bool(false),
				"members": knownvalue.ObjectPartial(known{
					"names": knownvalue.SetExact(knownStrings(name)),
				}),
			},
		}
	}

	created := admitting(`"first"`, "ann")
	created.server = func() { equal(e.T, members("first"), object{"names": []string{"ann"}}) }
	updated := admitting(`"first"`, "bo")
	updated.server = func() { equal(e.T, members("first"), object{"names": []string{"bo"}}) }
	replaced := admitting("cloudant_database.orders.name", "bo")
	replaced.server = func() {
		equal(e.T, members("first"), onlyServerAdmins)
		equal(e.T, members("orders"), object{"names": []string{"bo"}})
	}
	return lifecycle{
		beside:   orders(),
		created:  created,
		importID: "first",
		namedBy:  "database",
		identity: known{"database": knownvalue.StringExact("first")},
		updated:  updated,
		replaced: replaced,
		// An access list goes only with its database.
		disappear: func() { e.Do("DELETE /orders") },
		destroyed: func() { equal(e.T, e.Databases(), []string{"first"}) },
	}
}

func userLifecycle(e *estate) lifecycle {
	const prefix = "/_users/org.couchdb.user:"
	users := func() []string { return e.IDs(`/_users/_all_docs?start_key="org"`) }
	login := func(name, password, role string) stage {
		return stage{
			attributes: []string{
				fmt.Sprintf("name = %q", name),
				fmt.Sprintf("password_wo = %q", password),
				fmt.Sprintf("roles = [%q]", role),
			},
			state: known{
				"roles":       knownvalue.SetExact(knownStrings(role)),
				"password_wo": knownvalue.Null(),
				"rev":         e.knownRev(prefix + name),
			},
			server: func() {
				equal(e.T, users(), []string{"org.couchdb.user:" + name})
				equal(e.T, e.Do("GET " + prefix + name)["roles"], []string{role})
				// The server caches logins for a moment.
				e.Eventually(name+" can log in", func() bool {
					status, _, err := e.Server.Send(e.T.Context(), url.UserPassword(name, password), "GET /_session", nil)
					check(e.T, err)
					return status == 200
				})
			},
		}
	}
	return lifecycle{
		created:   login("ann", "first", "shop"),
		importID:  "ann",
		identity:  known{"name": knownvalue.StringExact("ann")},
		updated:   login("ann", "second", "sales"),
		replaced:  login("bo", "second", "sales"),
		disappear: func() { e.Remove(prefix + "bo") },
		destroyed: func() { equal(e.T, users(), []string{}) },
	}
}
