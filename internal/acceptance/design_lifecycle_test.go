package acceptance

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
)

func designDocumentLifecycle(e *estate) lifecycle {
	e.WithData("orders")
	reducing := func(name, reduce string, result int) stage {
		path := "/orders/_design/" + name
		return stage{
			attributes: []string{
				`database = "orders"`,
				fmt.Sprintf("name = %q", name),
				fmt.Sprintf("views = { v = { map = %q, reduce = %q } }", totalsMap, reduce),
			},
			state: known{
				"rev": e.knownRev(path),
				"views": knownvalue.MapExact(known{
					"v": knownvalue.ObjectExact(known{
						"map":    knownvalue.StringExact(totalsMap),
						"reduce": knownvalue.StringExact(reduce),
					}),
				}),
			},
			server: func() {
				equal(e.T, e.Designs("orders"), []string{"_design/" + name})
				equal(e.T, e.Do("GET " + path + "/_view/v")["rows"], []object{{"key": nil, "value": result}})
			},
		}
	}
	return lifecycle{
		created:  reducing("d", "_sum", 5),
		importID: "orders:d",
		identity: known{
			"database": knownvalue.StringExact("orders"),
			"name":     knownvalue.StringExact("d"),
		},
		updated:   reducing("d", "_count", 1),
		replaced:  reducing("e", "_count", 1),
		disappear: func() { e.Remove("/orders/_design/e") },
		destroyed: func() { equal(e.T, e.IDs("/orders/_all_docs"), []string{"p:kept"}) },
	}
}

func indexLifecycle(e *estate) lifecycle {
	e.WithData("orders")
	sorting := func(name, direction string) stage {
		return stage{
			attributes: []string{
				`database = "orders"`,
				fmt.Sprintf("name = %q", name),
				`fields = ["type", "total"]`,
				fmt.Sprintf("direction = %q", direction),
			},
			state: known{
				"design_document": knownvalue.StringExact(name),
				"type":            knownvalue.StringExact("json"),
				"fields":          knownvalue.ListExact(knownStrings("type", "total")),
				"direction":       knownvalue.StringExact(direction),
				"partitioned":     knownvalue.Bool(false),
			},
			server: func() {
				equal(e.T, e.Designs("orders"), []string{"_design/" + name})
				used := e.Do("POST /orders/_explain", `{"selector":{"type":"order","total":5}}`)["index"].(object)
				equal(e.T, used["name"], name)
				equal(e.T, used["def"].(object)["fields"], []object{{"type": direction}, {"total": direction}})
			},
		}
	}
	return lifecycle{
		created:  sorting("i", "asc"),
		importID: "orders:i:i",
		identity: known{
			"database":        knownvalue.StringExact("orders"),
			"design_document": knownvalue.StringExact("i"),
			"name":            knownvalue.StringExact("i"),
		},
		updated:   sorting("i", "desc"),
		replaced:  sorting("j", "desc"),
		disappear: func() { e.Remove("/orders/_design/j") },
		destroyed: func() { equal(e.T, e.IDs("/orders/_all_docs"), []string{"p:kept"}) },
	}
}

func documentRulesLifecycle(e *estate) lifecycle {
	e.Do("PUT /orders")
	writeTwoItems := func() int { return e.Status("POST /orders", `{"items":[1,2]}`) }
	limiting := func(name string, status int, attributes ...string) stage {
		return stage{
			attributes: append(attributes, `database = "orders"`),
			state: known{
				"name":              knownvalue.StringExact(name),
				"allow_attachments": knownvalue.Bool(true),
				"json":              knownvalue.NotNull(),
			},
			server: func() {
				equal(e.T, e.Designs("orders"), []string{"_design/" + name})
				equal(e.T, writeTwoItems(), status)
			},
		}
	}
	return lifecycle{
		created:  limiting("document-rules", 201, `max_array_length = 2`),
		importID: "orders:document-rules",
		identity: known{
			"database": knownvalue.StringExact("orders"),
			"name":     knownvalue.StringExact("document-rules"),
		},
		updated:   limiting("document-rules", 403, `max_array_length = 1`),
		replaced:  limiting("limits", 403, `max_array_length = 1`, `name = "limits"`),
		disappear: func() { e.Remove("/orders/_design/limits") },
		destroyed: func() {
			equal(e.T, e.Designs("orders"), []string{})
			equal(e.T, writeTwoItems(), 201)
		},
	}
}
