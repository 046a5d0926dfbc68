package acceptance

import (
	"bytes"
	"path/filepath"
	"regexp"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

const twoOwners = "Two resources manage one database"

func TestFailedSeriesCreateOwnsOnlyWhatItMade(t *testing.T) {
	e := newEstate(t)
	forbidden := testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)
	e.at("2020-01-01").config(clock, events())
	for _, step := range []struct{ refused, filled string }{
		{refused: `^PUT /events_\w+$`, filled: "events_2020_02"},
		{refused: `^PUT /events_2020_01$`, filled: "events_2020_01"},
	} {
		e.Proxy.Use(testenv.On(step.refused, forbidden))
		e.fails("apply").Has("HTTP 403")
		e.Proxy.Use()
		e.WithData(step.filled)
		e.fails("apply").Has(step.filled+" (1 document)", "adopt_existing")
		e.Do("DELETE /" + step.filled)
	}
}

func TestKilledSeriesCreateIsFinished(t *testing.T) {
	for name, member := range map[string]string{"before its mark": "events_2020_02", "after it": "events_2020_01"} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t)
			e.Proxy.Use(testenv.On(`^PUT /`+member+`$`, testenv.AfterServing(e.KillProvider)))
			e.at("2020-01-01").config(clock, events()).fails("apply")
			e.Proxy.Use()
			e.WithData(member)
			e.ok("apply")
			e.Do("GET /" + member + "/p:kept")
		})
	}
}

func TestFailedRestoreDoesNotResumeIntoANewDatabase(t *testing.T) {
	e := newEstate(t)
	e.file("backup.txt", `[{"_id":"archived"}]`)
	e.Proxy.Use(testenv.On(`_bulk_docs$`, testenv.Reply(400, `{"error":"bad_request","reason":"no"}`)))
	e.config(restored("copy", "file://"+filepath.Join(e.Dir, "backup.txt"))).fails("apply").Has("next apply resumes")
	e.Proxy.Use()
	e.remake("copy")
	e.fails("apply").Has("already exists")
	equal(t, e.IDs("/copy/_all_docs"), []string{"p:kept"})
}

func TestOnePlanRefusesTwoOwnersOfAName(t *testing.T) {
	e := newEstate(t)
	series := events(`retain = 0`, deleteExpired, `hold = ["`+expiring+`"]`)
	member := block("database", "member", `name = "`+expiring+`"`)
	twin := block("database_series", "twin", `prefix = "even"`, `period = "month"`, `name_format = "{prefix}ts_{yyyy}_{mm}"`)
	e.at("2020-01-01").config(clock, series, member).fails("plan").Has(twoOwners, expiring)
	e.config(clock, series, twin).fails("plan").Has(twoOwners)
	e.config(clock, member, block("database", "same", `name = "`+expiring+`"`)).fails("plan").Has(twoOwners)

	e.config(clock, series).ok("apply")
	e.config(clock, series, member).ok("import", "cloudant_database.member", expiring)
	e.fails("plan").Has(twoOwners, "destroy = false")
	// To drop one of them from the configuration would delete what the other keeps.
	e.config(clock, series).fails("apply").Has(twoOwners)
	e.config(clock, member).fails("apply").Has("Refusing to destroy a held member")
	e.config(clock, events(), "removed {\n  from = cloudant_database.member\n  lifecycle { destroy = false }\n}").converge()
	e.config(clock, events(), member).ok("import", "cloudant_database.member", expiring)
	e.config(clock, member).fails("apply").Has(twoOwners)
	equal(t, e.Databases(), months("2020_01", "2020_02"))
}

func TestDestroySaysWhatAnotherConfigurationHasAdopted(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	access := block("user", "ann", `name = "ann"`, `password_wo = "a-long-password"`) +
		block("database_security", "s", `database = "orders"`, `members = { names = ["ann"] }`)
	e.config(access).ok("apply")
	estateOn(t, e.Server).config(access).ok("apply")

	e.ok("destroy", "-json").Has(`cloudant_user was left in place`, `cloudant_database_security was left in place`, "adopted it")
	e.Do("GET /_users/org.couchdb.user:ann")
}

func TestMemberDeletedDuringARefreshIsOnlyMissing(t *testing.T) {
	e := newEstate(t)
	e.at("2020-01-01").config(clock, events(seriesViews)).ok("apply")
	e.WithData("events_2020_02")
	e.Proxy.Use(testenv.On(`^GET /events_2020_02/`, testenv.Times(1, testenv.First(func() { e.Do("DELETE /events_2020_02") }))))
	e.ok("plan").Has("updated in-place", `+ "events_2020_02"`, "0 to add, 1 to change")
}

func (e *estate) importSecurity() printed {
	e.T.Helper()
	e.config(`import {
  provider = cloudant
  to       = cloudant_database_security.s
  id       = "orders"
}`)
	plan := e.ok("plan", "-generate-config-out=generated.tf")
	e.config(importBlock("cloudant_database_security.s", "orders"))
	return plan
}

func TestImportedReadersStayPrivate(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	e.Do("PUT /orders/_security", `{"admins":{"names":["ann"]},"readers":{"names":["bob"]}}`)
	e.importSecurity().Has("allow_public = false", `"bob"`)
	e.Writes()
	e.converge()
	equal(t, e.Writes(), []string{})

	e.file("generated.tf", block("database_security", "s",
		`database = "orders"`,
		`admins = { names = ["ann", "cy"] }`,
		`members = { names = ["bob"] }`,
	))
	e.converge()
	equal(t, e.Do("GET /orders/_security"), object{
		"admins":  object{"names": []any{"ann", "cy"}},
		"readers": object{"names": []any{"bob"}},
	})
	status, _, err := e.Server.Send(t.Context(), nil, "GET /orders", nil)
	check(t, err)
	equal(t, status, 401)
}

func TestImportedCloudantRolesStayPrivate(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.On(`^GET /$`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
		return status, bytes.Replace(body, []byte("The Apache Software Foundation"), []byte("IBM Cloudant"), 1)
	})))
	e.Do("PUT /orders")
	e.Do("PUT /orders/_security", `{"cloudant":{"key":["_reader"],"nobody":[]}}`)
	e.importSecurity().Has("allow_public = false")
	e.Writes()
	e.converge()
	equal(t, e.Writes(), []string{})

	access := func(attributes ...string) *estate {
		e.file("generated.tf", block("database_security", "s", append(attributes, `database = "orders"`)...))
		return e
	}
	access(`cloudant = { key = ["_reader"], nobody = ["_reader"] }`).fails("plan").Has("would be public")
	// This is what version 0.1 generated.
	access(`cloudant = { key = ["_reader"], nobody = [] }`, `admins = {}`, `members = {}`, `allow_public = true`).converge()
}

func TestAnInterruptedCreateClaimsNothingByAnIDThatIsNoTime(t *testing.T) {
	for _, id := range []string{"0", "1798218943000000", "opaque"} {
		t.Run(id, func(t *testing.T) {
			e := newEstate(t)
			undated := testenv.Rewrite(func(status int, body []byte) (int, []byte) {
				return status, regexp.MustCompile(`"instance_start_time":"\d+"`).ReplaceAll(body, []byte(`"instance_start_time":"`+id+`"`))
			})
			e.Proxy.Use(testenv.On(`^PUT /events_2020_01$`, e.KillProvider), undated)
			e.at("2020-01-01").config(clock, events()).fails("apply")
			e.Proxy.Use(undated)
			e.WithData("events_2020_01")
			e.fails("apply").Has("events_2020_01 (1 document)", "adopt_existing")

			e.file("backup.txt", `[{"_id":"archived"}]`)
			e.Proxy.Use(testenv.On(`_bulk_docs$`, testenv.Reply(400, `{"error":"bad_request","reason":"no"}`)), undated, testenv.OpaqueSequences)
			e.config(restored("copy", "file://"+filepath.Join(e.Dir, "backup.txt"))).fails("apply").Has("next apply resumes")
			e.Proxy.Use(undated, testenv.OpaqueSequences)
			e.remake("copy")
			e.fails("apply").Has("already exists")
			equal(t, e.IDs("/copy/_all_docs"), []string{"p:kept"})
		})
	}
}
