//go:build long

package acceptance

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLongMigrationRefusesBadPlaces(t *testing.T) {
	a := newMove(t)
	a.do("PUT /parts?partitioned=true")
	a.do("PUT /strict")
	a.do("PUT /strict/_design/rules",
		`{"validate_doc_update":"function (doc) { if (doc.secret) throw { forbidden: 'no secrets' }; }"}`)
	check(t, a.server.Fill(t.Context(), "old", 50))
	a.do("PUT /old/"+lateID, `{"secret":"hunter2"}`)
	before := a.do("GET /old")["update_seq"]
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
		a.moving("cutover", only("a", place)).fails("plan").has(`"a" of "old"`, cause).lacks("hunter2")
		a.moving("cutover", only(lateID, place)).fails("apply").has(`"zz" of "old"`, cause).lacks("hunter2")
	}
	a.moving("cutover", only(lateID, `for (;;) {}`)).fails("apply").has(`"zz" of "old"`, "endless loop")
	a.moving("copy", `this.n = (this.n || 0) + 1; return { id: "" + this.n };`).fails("plan").has("between calls")
	a.config(move("copy", fromOld, `["parts"]`, "")).fails("plan").has(`"a" of "old"`, "partition:rest")
	a.config(move("cutover", fromOld, `["strict"]`, only(lateID, `return { id: "y" };`))).
		fails("apply").
		has(`"zz" of "old"`, `"strict" refused it under the id "y"`, "no secrets").
		lacks("hunter2")
	a.config(move("copy", fromOld, `["missing"]`, "")).fails("apply").has(`The target "missing" does not exist`)

	equal(t, a.do("GET /old")["update_seq"], before)
}

func TestLongAKilledRunsTurnIsTakenOverAfterAWait(t *testing.T) {
	a := newMove(t)
	a.proxy.Use(testenv.On(`^POST /new/_bulk_docs$`, a.KillProvider))
	a.moving("copy", "").fails("apply")
	a.proxy.Use()
	check(t, a.ClearCache())

	a.converge()
	a.do("GET /new/a")
}
