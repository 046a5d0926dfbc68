//go:build long

package acceptance

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLongMigrationRefusesBadPlaces(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /parts?partitioned=true")
	a.Do("PUT /strict")
	a.Do("PUT /strict/_design/rules",
		`{"validate_doc_update":"function (doc) { if (doc.secret) throw { forbidden: 'no secrets' }; }"}`)
	check(t, a.Server.Fill(t.Context(), "old", 50))
	a.Do("PUT /old/"+lateID, `{"secret":"hunter2"}`)
	before := a.Do("GET /old")["update_seq"]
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
		a.moving("cutover", only("a", place)).fails("plan").Has(`"a" of "old"`, cause).Lacks("hunter2")
		a.moving("cutover", only(lateID, place)).fails("apply").Has(`"zz" of "old"`, cause).Lacks("hunter2")
	}
	a.moving("cutover", only(lateID, `for (;;) {}`)).fails("apply").Has(`"zz" of "old"`, "endless loop")
	a.moving("copy", `this.n = (this.n || 0) + 1; return { id: "" + this.n };`).fails("plan").Has("between calls")
	a.config(move("copy", fromOld, `["parts"]`, "")).fails("plan").Has(`"a" of "old"`, "partition:rest")
	a.config(move("cutover", fromOld, `["strict"]`, only(lateID, `return { id: "y" };`))).
		fails("apply").
		Has(`"zz" of "old"`, `"strict" refused it under the id "y"`, "no secrets").
		Lacks("hunter2")
	a.config(move("copy", fromOld, `["missing"]`, "")).fails("apply").Has(`The target "missing" does not exist`)

	equal(t, a.Do("GET /old")["update_seq"], before)
}

func TestLongAKilledRunsTurnIsTakenOverAfterAWait(t *testing.T) {
	a := newMove(t)
	a.Proxy.Use(testenv.On(`^POST /new/_bulk_docs$`, a.KillProvider))
	a.moving("copy", "").fails("apply")
	a.Proxy.Use()
	check(t, a.ClearCache())

	a.converge()
	a.Do("GET /new/a")
}
