package acceptance

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
)

func databaseLifecycle(e *estate) lifecycle {
	const path = "/a%2Fb"
	return lifecycle{
		created: stage{
			attributes: []string{`name = "a/b"`, `partitioned = true`},
			state: known{
				"partitioned":   knownvalue.Bool(true),
				"force_destroy": knownvalue.Bool(false),
				"shards":        knownvalue.NotNull(),
				"creation_id":   knownvalue.NotNull(),
			},
			server: func() {
				equal(e.T, e.Do("GET " + path)["props"], object{"partitioned": true})
				e.Do("PUT "+path+"/p:kept", "{}")
			},
		},
		importID: "a/b",
		identity: known{"name": knownvalue.StringExact("a/b")},
		updated: stage{
			attributes: []string{`name = "a/b"`, force},
			state: known{
				"partitioned":   knownvalue.Bool(true),
				"force_destroy": knownvalue.Bool(true),
			},
			server: func() { equal(e.T, e.IDs(path+"/_all_docs"), []string{"p:kept"}) },
		},
		replaced: stage{
			attributes: []string{`name = "a/b"`, `shards = 3`},
			state: known{
				"partitioned": knownvalue.Bool(false),
				"shards":      knownvalue.Int64Exact(3),
			},
			server: func() {
				info := e.Do("GET " + path)
				equal(e.T, info["cluster"].(object)["q"], 3)
				equal(e.T, info["doc_count"], 0)
			},
		},
		disappear: func() { e.Do("DELETE " + path) },
		destroyed: func() { equal(e.T, e.Databases(), []string{}) },
	}
}

func seriesLifecycle(e *estate) lifecycle {
	having := func(attributes []string, members ...string) stage {
		return stage{
			attributes: append(attributes, `prefix = "e"`),
			state: known{
				"current":   knownvalue.StringExact(members[0]),
				"databases": knownvalue.ListExact(knownStrings(members...)),
			},
			server: func() { equal(e.T, e.Databases(), members) },
		}
	}
	return lifecycle{
		created:  having([]string{`period = "year"`}, "e_2026", "e_2027"),
		importID: "e:year",
		namedBy:  "prefix",
		identity: known{
			"prefix":      knownvalue.StringExact("e"),
			"period":      knownvalue.StringExact("year"),
			"name_format": knownvalue.Null(),
		},
		updated:  having([]string{`period = "year"`, `ahead = 2`}, "e_2026", "e_2027", "e_2028"),
		replaced: having([]string{`period = "month"`}, "e_2026_06", "e_2026_07"),
		disappear: func() {
			e.Do("DELETE /e_2026_06")
			e.Do("DELETE /e_2026_07")
		},
		repair:    plancheck.ResourceActionUpdate, // a series outlives its members
		destroyed: func() { equal(e.T, e.Databases(), []string{}) },
	}
}

func documentLifecycle(e *estate) lifecycle {
	e.Do("PUT /orders")
	holding := func(id string, n int) stage {
		return stage{
			attributes: []string{
				`database = "orders"`,
				fmt.Sprintf("document_id = %q", id),
				fmt.Sprintf("json = jsonencode({ n = %d })", n),
			},
			state: known{
				"json": knownvalue.StringExact(fmt.Sprintf(`{"n":%d}`, n)),
				"rev":  e.knownRev("/orders/" + id),
			},
			server: func() {
				equal(e.T, e.IDs("/orders/_all_docs"), []string{id})
				equal(e.T, e.Do("GET /orders/" + id)["n"], n)
			},
		}
	}
	return lifecycle{
		created:  holding("a:b", 1),
		importID: "orders:a:b",
		namedBy:  "document_id",
		identity: known{
			"database":    knownvalue.StringExact("orders"),
			"document_id": knownvalue.StringExact("a:b"),
		},
		updated:   holding("a:b", 2),
		replaced:  holding("c", 2),
		disappear: func() { e.Remove("/orders/c") },
		destroyed: func() { equal(e.T, e.IDs("/orders/_all_docs"), []string{}) },
	}
}

func replicationLifecycle(e *estate) lifecycle {
	e.WithData("orders")
	endpoint := func(side, database string) string {
		return fmt.Sprintf(`%s = { url = "%s/%s", username = %q, password_wo = %q }`,
			side, e.Server.URL, database, e.Server.Username, e.Server.Password)
	}
	jobs := func() []string { return e.IDs(`/_replicator/_all_docs?start_key="a"`) }
	copying := func(name, target string) stage {
		return stage{
			attributes: []string{
				fmt.Sprintf("name = %q", name),
				endpoint("source", "orders"),
				endpoint("target", target),
				`create_target = true`,
			},
			state: known{
				"state": knownvalue.StringExact("completed"),
				"target": knownvalue.ObjectExact(known{
					"url":         knownvalue.StringExact(e.Server.URL + "/" + target),
					"username":    knownvalue.StringExact(e.Server.Username),
					"password_wo": knownvalue.Null(),
					"api_key_wo":  knownvalue.Null(),
				}),
			},
			server: func() {
				equal(e.T, jobs(), []string{name})
				equal(e.T, e.IDs("/"+target+"/_all_docs"), []string{"p:kept"})
			},
		}
	}
	return lifecycle{
		created:   copying("r", "first"),
		importID:  "r",
		identity:  known{"name": knownvalue.StringExact("r")},
		updated:   copying("r", "second"),
		replaced:  copying("s", "third"),
		disappear: func() { e.Remove("/_replicator/s") },
		destroyed: func() {
			equal(e.T, jobs(), []string{})
			equal(e.T, e.Databases(), []string{"first", "orders", "second", "third"})
		},
	}
}
