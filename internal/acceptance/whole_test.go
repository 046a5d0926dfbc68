package acceptance

// Read whole, write whole: whatever the server accepts is imported with no write,
// and after an edit of one attribute differs from the original only there.

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// specimen is an object that someone else wrote, and an edit of one of its attributes.
type specimen struct {
	kind     string
	importID string
	// path is where the server has it.
	path string
	body string
	edit attributeEdit
}

// attributeEdit sets one attribute, which the server keeps at a path of keys.
type attributeEdit struct {
	attribute string
	at        []string
	want      string
	// mirroredAt is where the server keeps a second copy of it, if it does.
	mirroredAt []string
}

// rest returns what the edit must leave alone.
func (a attributeEdit) rest(object jsonvalue.Value) string {
	if a.mirroredAt != nil {
		object = withoutPath(object, a.mirroredAt)
	}
	return withoutPath(object, a.at).String()
}

func editAt(attribute, at, want string) attributeEdit {
	return attributeEdit{attribute: attribute, at: strings.Split(at, "."), want: want}
}

// dice draws the parts of specimens.
type dice struct{ *rand.Rand }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// maybe returns one of the choices half of the time.
func (d dice) maybe(choices ...string) string {
	return oneOf(d, "", oneOf(d, choices...))
}

// object joins the members that are not empty, in any order.
func (d dice) object(members ...string) string {
	members = slices.DeleteFunc(members, func(member string) bool { return member == "" })
	d.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return "{" + strings.Join(members, ",") + "}"
}

// stranger returns a member that no attribute stands for, or none.
func (d dice) stranger() string {
	key := oneOf(d, "note", "Members", "Roles", "Continuous", "x-team", "cafe\u0301")
	value := oneOf(d, `null`, `9007199254740993`, `1.5`, `"${x} e\u0301"`, `[]`, `{}`, `{"z":[{"b":1,"a":2}],"y":false}`)
	return d.maybe(fmt.Sprintf(`"%s":%s`, key, value))
}

func (d dice) attachment() string {
	return oneOf(d, "", "", `"_attachments":{"a.txt":{"content_type":"image/png","data":"aGk="}}`)
}

func (d dice) security(e *estate, name string) specimen {
	principals := func() string {
		return d.object(
			d.maybe(`"names":["bob","ann","bob"]`, `"names":[]`, `"names":["","zoe"]`),
			d.maybe(`"roles":["staff","_admin"]`, `"roles":[]`),
			d.stranger(),
		)
	}
	membersKey := oneOf(d, "members", "readers")
	edits := []attributeEdit{
		editAt(`couchdb_auth_only = true`, "couchdb_auth_only", `true`),
		editAt(`admins = { names = ["new"], roles = ["staff", "_admin"] }`, "admins.names", `["new"]`),
	}
	members := d.maybe(`"` + membersKey + `":` + principals())
	if membersKey == "members" {
		members = `"members":` + d.object(`"roles":["b","a"]`, d.stranger())
		edits = append(edits, editAt(`members = { names = ["new"], roles = ["a", "b"] }`, "members.names", `["new"]`))
	}
	e.Do("PUT /" + name)
	return specimen{
		kind:     "database_security",
		importID: name,
		path:     "/" + name + "/_security",
		body: d.object(
			`"admins":`+d.object(`"roles":["staff","_admin","staff"]`, d.maybe(`"names":["ann"]`), d.stranger()),
			members,
			d.maybe(`"cloudant":{"key":["_writer","_reader"],"nobody":[]}`, `"cloudant":{}`, `"cloudant":{"key":"odd"}`, `"cloudant":5`),
			d.maybe(`"couchdb_auth_only":false`, `"couchdb_auth_only":null`),
			d.stranger(),
		),
		edit: oneOf(d, edits...),
	}
}

func (d dice) user(_ *estate, name string) specimen {
	return specimen{
		kind:     "user",
		importID: name,
		path:     "/_users/org.couchdb.user:" + name,
		body: d.object(
			`"type":"user"`,
			`"name":"`+name+`"`,
			oneOf(d, `"roles":[]`, `"roles":["b","a","b"]`, `"roles":["","a"]`),
			d.maybe(`"password":"secret"`, `"password_sha":"0a","salt":"s"`, `"password_scheme":"simple","password_sha":"0a","salt":"s"`),
			d.attachment(),
			d.stranger(),
		),
		edit: editAt(`roles = ["new"]`, "roles", `["new"]`),
	}
}

// endpoint spells a database and its login. It also returns the user that an import finds, as HCL.
func (d dice) endpoint(e *estate, database string) (stored, username string) {
	plain := fmt.Sprintf(`"url":"%s/%s%s"`, e.Server.URL, database, d.maybe("/"))
	withLogin := fmt.Sprintf(`"%s/%s"`, e.Server.LoginURL(), database)
	auth := fmt.Sprintf(`"auth":{"basic":{"password":%q,"username":%q}}`, e.Server.Password, e.Server.Username)
	header := fmt.Sprintf(`"%s":"Basic %s"`, oneOf(d, "Authorization", "authorization"), basicLogin(e))
	switch d.IntN(4) {
	case 0:
		return withLogin, strconv.Quote(e.Server.Username)
	case 1:
		return d.object(`"url":`+withLogin, d.stranger()), strconv.Quote(e.Server.Username)
	case 2:
		return d.object(plain, auth, d.maybe(`"headers":{"X-Team":"red"}`, `"headers":{}`)), strconv.Quote(e.Server.Username)
	default:
		return d.object(plain, `"headers":`+d.object(header, d.maybe(`"X-Team":"red"`)), d.stranger()), "null"
	}
}

func basicLogin(e *estate) string {
	return base64.StdEncoding.EncodeToString([]byte(e.Server.Username + ":" + e.Server.Password))
}

func (d dice) replication(e *estate, name string) specimen {
	e.Do("PUT /" + name)
	source, username := d.endpoint(e, "orders")
	target, _ := d.endpoint(e, name)
	edits := []attributeEdit{
		editAt(`worker_batch_size = 7`, "worker_batch_size", `7`),
		editAt(`winning_revs_only = true`, "winning_revs_only", `true`),
		editAt(`create_target_partitioned = true`, "create_target_params.partitioned", `true`),
		editAt(`since_seq = "now"`, "since_seq", `"now"`),
	}
	if strings.Contains(source, `"url":"`+e.Server.URL) {
		moved := strconv.Quote(e.Server.URL + "/others")
		edits = append(edits, editAt(`source = { url = `+moved+`, username = `+username+` }`, "source.url", moved))
	}
	return specimen{
		kind:     "replication",
		importID: name,
		path:     "/_replicator/" + name,
		body: d.object(
			`"source":`+source,
			`"target":`+target,
			`"_replication_state":"completed"`,
			`"create_target_params":`+d.object(`"q":"4"`, d.maybe(`"partitioned":false`)),
			d.maybe(`"continuous":false`),
			d.maybe(`"use_checkpoints":false`, `"checkpoint_interval":"5000"`, `"user_ctx":{"name":"ann","roles":[]}`),
			d.maybe(`"worker_processes":"2"`, `"worker_processes":3`),
			d.maybe(`"worker_batch_size":"100"`),
			d.maybe(`"since_seq":0`, `"since_seq":"0"`),
			d.maybe(`"doc_ids":["b","a","b"]`, `"doc_ids":null`, `"selector":{}`, `"selector":{"z":1,"a":{"$gt":1.5}}`,
				`"filter":"f/all","query_params":{"n":5,"on":true,"s":"x"}`, `"query_params":{}`),
			d.attachment(),
			d.stranger(),
		),
		edit: oneOf(d, edits...),
	}
}

func (d dice) designDocument(e *estate, name string) specimen {
	source := func(text string) string { return strconv.Quote(text + d.maybe("\n", "\r\n", " ")) }
	view := func() string {
		return d.object(
			`"map":`+source("function (doc) { emit(doc.type, 1); }"),
			d.maybe(`"reduce":"_sum"`, `"reduce":"_count\n"`),
			d.maybe(`"options":{"collation":"raw"}`, `"note":"old"`),
		)
	}
	const validator = `"function (doc) { return; }"`
	e.Do("PUT /" + name)
	return specimen{
		kind:     "design_document",
		importID: name + ":app",
		path:     "/" + name + "/_design/app",
		body: d.object(
			d.maybe(`"language":"javascript"`),
			d.maybe(`"options":{}`, `"options":{"partitioned":false}`, `"options":{"local_seq":true,"include_design":false}`),
			`"views":`+d.object(d.maybe(`"b":`+view()), d.maybe(`"a":`+view()), d.maybe(`"lib":{"m":"exports.n = 1;"}`, `"lib":{}`)),
			d.maybe(`"filters":{}`, `"filters":{"z":`+source("function (doc) { return true; }")+`,"a":"function () { return 1; }"}`),
			d.maybe(`"indexes":{"s":`+d.object(`"index":`+source("function (doc) { index('a', doc.a); }"), d.maybe(`"analyzer":"standard"`, `"analyzer":{"name":"email"}`))+`}`),
			d.maybe(`"validate_doc_update":`+source("function (doc) {}")),
			d.maybe(`"shows":{"s":`+source("function (doc) { return 'x'; }")+`}`),
			d.maybe(`"autoupdate":true`),
			d.attachment(),
			d.stranger(),
		),
		edit: oneOf(d,
			editAt(`autoupdate = false`, "autoupdate", `false`),
			editAt(`validate_doc_update = `+validator, "validate_doc_update", validator),
			editAt(`filters = { new = `+validator+` }`, "filters", `{"new":`+validator+`}`),
		),
	}
}

func (d dice) index(e *estate, name string) specimen {
	path := "/" + name + "/_design/shared"
	e.Do("PUT /" + name)
	for _, index := range []string{"i", oneOf(d, "i", "a", "z")} {
		e.Do("POST /"+name+"/_index", d.object(
			`"ddoc":"shared"`,
			`"name":"`+index+`"`,
			d.maybe(`"type":"json"`),
			`"index":`+d.object(
				oneOf(d, `"fields":["z","a"]`, `"fields":[{"z":"asc"},"a"]`, `"fields":[{"z":"desc"},{"a":"desc"}]`),
				d.maybe(`"partial_filter_selector":{}`, `"partial_filter_selector":{"z":1,"a":{"b":{"$gt":1}}}`),
			),
		))
	}
	// What _index has no words for is added by hand.
	var stored, added jsonvalue.Value
	check(e.T, e.Server.Do(e.T.Context(), "GET "+path, nil, &stored))
	check(e.T, added.UnmarshalJSON([]byte(d.object(
		`"views":{"i":`+d.object(d.stranger())+`}`,
		d.maybe(`"autoupdate":false`),
		d.stranger(),
	))))

	edit := editAt(`partial_filter_selector = jsonencode({ new = 1 })`, "views.i.map.partial_filter_selector", `{"new":{"$eq":1}}`)
	edit.mirroredAt = []string{"views", "i", "options"}
	return specimen{
		kind:     "index",
		importID: name + ":shared:i",
		path:     path,
		body:     stored.Merge(added).String(),
		edit:     edit,
	}
}

// storedWhole reads an object with its order and its digits, but without what the server adds at a write.
func storedWhole(e *estate, path string) jsonvalue.Value {
	e.T.Helper()
	var stored jsonvalue.Value
	check(e.T, e.Server.Do(e.T.Context(), "GET "+path+"?attachments=true", nil, &stored))
	attachments := stored.Get("_attachments").MapMembers(func(_ string, attachment jsonvalue.Value) jsonvalue.Value {
		return attachment.Without("revpos")
	})
	return stored.
		With("_attachments", attachments).
		Without("_rev", "_replication_state", "_replication_state_time", "_replication_stats")
}

func withoutPath(object jsonvalue.Value, path []string) jsonvalue.Value {
	if len(path) == 1 {
		return object.Without(path[0])
	}
	return object.With(path[0], withoutPath(object.Get(path[0]), path[1:]))
}

// WHOLE_SEED draws other objects.
func TestAnyObjectIsImportedAndEditedWhole(t *testing.T) {
	const eachKind = 10
	seed, _ := strconv.ParseUint(os.Getenv("WHOLE_SEED"), 10, 64)
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	e := newEstate(t)
	e.WithData("orders", "others")
	for _, database := range []string{"orders", "others"} {
		e.Do("PUT /"+database+"/_design/f", `{"filters":{"all":"function () { return true; }"}}`)
	}

	var specimens []specimen
	var originals []jsonvalue.Value
	var imports, overrides string
	for _, draw := range []func(*estate, string) specimen{d.security, d.user, d.replication, d.designDocument, d.index} {
		for range eachKind {
			name := fmt.Sprint("s", len(specimens))
			s := draw(e, name)
			e.Do("PUT "+s.path, s.body)
			specimens = append(specimens, s)
			originals = append(originals, storedWhole(e, s.path))
			imports += importBlock("cloudant_"+s.kind+"."+name, s.importID)
			overrides += block(s.kind, name, s.edit.attribute)
		}
	}

	e.setenv("TF_LOG_PROVIDER=debug", "TF_LOG_PATH=provider.log")
	e.config(`provider "cloudant" {}`, strings.ReplaceAll(imports, "import {", "import {\n  provider = cloudant"))
	secrets := []string{e.Server.Password, basicLogin(e)}
	e.ok("plan", "-generate-config-out=generated.tf").Lacks(secrets...)
	e.config(imports).ok("apply").Has(fmt.Sprintf("%d imported, 0 added, 0 changed", len(specimens)))
	equal(t, e.Writes(), []string{})

	e.file("edits_override.tf", overrides)
	e.converge().Has(fmt.Sprintf("0 added, %d changed", len(specimens))).Lacks(secrets...)
	for i, s := range specimens {
		edited := storedWhole(e, s.path)
		if got := edited.Get(s.edit.at...).String(); got != s.edit.want {
			t.Errorf("%s: %s stored %s", s.path, s.edit.attribute, got)
		}
		if got, want := s.edit.rest(edited), s.edit.rest(originals[i]); got != want {
			t.Errorf("%s: %s changed more:\ngot  %s\nwant %s", s.path, s.edit.attribute, got, want)
		}
	}
	for _, name := range []string{"terraform.tfstate", "generated.tf", "provider.log"} {
		e.saved(name).Lacks(secrets...)
	}
}
