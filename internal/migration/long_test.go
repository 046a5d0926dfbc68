//go:build slow

package migration_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLongMergeOf200Sources(t *testing.T) {
	var users []string
	for i := range 200 {
		users = append(users, fmt.Sprintf("userdb-%06x", i))
	}
	job{
		sources: users,
		targets: []string{"users"},
		options: "?partitioned=true",
		place:   `return { id: source.slice("userdb-".length) + ":" + doc._id };`,
		model: func(source string, winner testenv.HeldLeaf) (string, string) {
			return "users", strings.TrimPrefix(source, "userdb-") + ":" + winner.ID
		},
		writes: 3,
	}.do(t)
}

func TestLongBadPlacesAreRefused(t *testing.T) {
	m := newMoverWithData(t, "")
	m.Do("PUT /parts?partitioned=true")
	m.Do("PUT /strict")
	m.Do("PUT /strict/_design/rules",
		`{"validate_doc_update":"function (doc) { if (doc.secret) throw { forbidden: 'no secrets' }; }"}`)
	check(t, m.Server.Fill(t.Context(), "old", 50))
	m.Do("PUT /old/"+unsampledID, `{"secret":"hunter2"}`)
	before := m.Do("GET /old")["update_seq"]
	only := func(id, place string) string {
		return fmt.Sprintf(`if (doc._id !== %q) return null; %s`, id, place)
	}

	for place, cause := range map[string]string{
		`return { id: doc.user.name };`:   "it threw TypeError",
		`throw doc;`:                      "an object that is not an Error",
		`return { id: Date.now() + "" };`: "it reads the clock",
		`return { id: "_design/x" };`:     "starts with an underscore",
		`return { database: "other" };`:   `"other", which is not in targets`,
	} {
		m.place = only("a", place)
		m.previewFails().Has(`"a" of "old"`, cause).Lacks("hunter2")
		m.place = only(unsampledID, place)
		m.fails(cutoverStep).Has(`"zz" of "old"`, cause).Lacks("hunter2")
	}
	m.place = only(unsampledID, `for (;;) {}`)
	m.fails(cutoverStep).Has(`"zz" of "old"`, "endless loop")
	m.place = `this.n = (this.n || 0) + 1; return { id: "" + this.n };`
	m.previewFails().Has("between calls")

	m.targets = []string{"strict"}
	m.place = only(unsampledID, `return { id: "y" };`)
	m.fails(cutoverStep).Has(`"zz" of "old"`, `"strict" refused it under the id "y"`, "no secrets").Lacks("hunter2")

	m.place = ""
	m.targets = []string{"parts"}
	m.previewFails().Has(`"a" of "old"`, "partition:rest")
	m.targets = []string{"missing"}
	m.fails(copyStep).Has(`target "missing" does not exist`)

	equal(t, m.Do("GET /old")["update_seq"], before)
}

func TestLongAKilledRunsTurnIsTakenOverAfterAWait(t *testing.T) {
	m := newMoverWithData(t, "")
	m.killAt(copyStep, `^POST /new/_bulk_docs$`, 1)
	if m.Do("GET /new/_local/terraform-turn-move")["run"] == nil {
		t.Fatal("the killed run ended its turn")
	}

	m.copy()
	m.Do("GET /new/a")
}
