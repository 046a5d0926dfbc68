package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func documentBlock(id string, attributes ...string) string {
	return block("document", id, append(attributes, `database = "orders"`, fmt.Sprintf("document_id = %q", id))...)
}

// saved reads a file of the workspace.
func (e *estate) saved(name string) printed {
	e.T.Helper()
	text, err := os.ReadFile(filepath.Join(e.Dir, name))
	check(e.T, err)
	return printed{T: e.T, Text: string(text)}
}

func TestASeedIsLeftToTheApplication(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT /orders/earlier", `{"next":"live-value"}`)
	seed := func(id string, next int) string {
		return documentBlock(id, fmt.Sprintf(`json = jsonencode({ next = %d })`, next), `create_only = true`)
	}
	e.config(seed("used", 1), seed("unused", 1), seed("earlier", 1), seed("freed", 1)).ok("apply").
		Has("The document exists already").Lacks("live-value")
	equal(t, e.Do("GET /orders/used")["next"], 1)

	e.Edit("/orders/used", object{"next": "live-value"})
	e.Edit("/orders/freed", object{"next": "live-value"})
	e.Writes()
	e.config(seed("used", 2), seed("unused", 2), seed("earlier", 2), seed("freed", 1)).settled().Lacks("live-value")

	// Taking a document back overwrites nothing that a plan has not shown.
	e.config(seed("used", 2), seed("unused", 2), seed("earlier", 2), documentBlock("freed", `json = jsonencode({ next = 3 })`))
	e.ok("apply").Has("taken back from the application").Lacks("live-value")
	equal(t, e.Writes(), []string{})
	e.saved("terraform.tfstate").Lacks("live-value")
	e.ok("apply").Has(`"live-value" -> 3`)

	e.ok("destroy").Has("left to the application").Lacks("live-value")
	equal(t, e.IDs("/orders/_all_docs"), []string{"earlier", "p:kept", "used"})
}

func TestAWriteOnlyDocumentIsInNoPlanOrState(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT /orders/old", `{"key":"secret-old"}`)
	const key = `variable "key" { ephemeral = true }`
	const body = `json_wo = jsonencode({ key = var.key })`
	documents := func(version int) string {
		return key + "\n" +
			documentBlock("compared", body) +
			documentBlock("old", body) +
			documentBlock("versioned", body, fmt.Sprint("json_wo_version = ", version))
	}
	keys := func() []any {
		return []any{e.Do("GET /orders/compared")["key"], e.Do("GET /orders/old")["key"], e.Do("GET /orders/versioned")["key"]}
	}

	e.setenv("TF_VAR_key=secret-1").config(documents(1))
	e.fails("apply").Has(`id = "_hidden:orders:old"`).Lacks("secret-")
	e.config(documents(1), importBlock("cloudant_document.old", "_hidden:orders:old")).converge().Lacks("secret-")
	equal(t, keys(), []string{"secret-1", "secret-1", "secret-1"})

	e.Edit("/orders/compared", object{"key": "secret-by-hand"})
	e.ok("plan", "-out=plan").Has("1 to change").Lacks("secret-")
	e.ok("show", "-json", "plan").Lacks("secret-")
	e.Edit("/orders/compared", object{"key": "secret-after-the-plan"})
	e.fails("apply", "plan").Has("changed on the server after the plan").Lacks("secret-")

	e.setenv("TF_VAR_key=secret-2").ok("apply").Lacks("secret-")
	equal(t, keys(), []string{"secret-2", "secret-2", "secret-1"})
	e.config(documents(2)).ok("apply").Has("1 changed")
	equal(t, keys(), []string{"secret-2", "secret-2", "secret-2"})
	e.saved("terraform.tfstate").Lacks("secret-")

	e.ok("destroy").Lacks("secret-")
	equal(t, e.Status("GET /orders/old"), http.StatusNotFound)
	e.config(
		documentBlock("both", `json = "{}"`, `json_wo = "{}"`),
		documentBlock("broken", `json_wo = "{\"key\": \"secret-3\""`),
	).fails("validate").Has("Invalid Attribute Combination", "Invalid json_wo").Lacks("secret-")
}

func TestDocumentDataSource(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT /orders/a%2Fb+c", `{"z":9007199254740993,"a":[]}`)
	lookup := func(name, database, id, more string) string {
		return fmt.Sprintf("data \"cloudant_document\" %q {\ndatabase = %q\ndocument_id = %q\n%s\n}\n", name, database, id, more)
	}
	e.config(
		lookup("found", "orders", "a/b c", ""),
		lookup("missing", "orders", "none", "allow_missing = true"),
		`output "all" {
			value = [for d in [data.cloudant_document.found, data.cloudant_document.missing] : [d.exists, d.json, d.rev]]
		}`,
	).ok("apply")
	equal(t, e.output("all"), [][]any{
		{true, `{"z":9007199254740993,"a":[]}`, e.Rev("/orders/a%2Fb+c")},
		{false, nil, nil},
	})

	e.config(lookup("a", "orders", "none", ""), lookup("b", "ordres", "none", "allow_missing = true")).
		fails("plan").Has(`There is no document "none" in "orders"`, "Database does not exist")
	e.config(lookup("a", "_replicator", "job", "")).fails("validate").Has("hold credentials")
}
