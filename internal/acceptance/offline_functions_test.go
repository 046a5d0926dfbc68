package acceptance

// These tests hold view_rows and validate_document against the real server. They call what the
// functions call, since the CLI would add only time; design_files_test.go goes through the CLI.

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

func asValue(t *testing.T, data any) jsonvalue.Value {
	t.Helper()
	text, err := json.Marshal(data)
	check(t, err)
	value, err := jsonvalue.Parse(string(text))
	check(t, err)
	return value
}

// keyLetters has all of printable ASCII, and letters that byte order gets wrong in several scripts.
var keyLetters = []rune(" !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`" +
	"abcdefghijklmnopqrstuvwxyz{|}~\t\naaAAbBeEéÉèñÑßøØåÅçüÜłŁčœ€£§–…ΩωάЖжяЯйאבعبกขあアかカ한글中文字😀😂\ufff0")

func anyKeyText(random *rand.Rand) string {
	letters := make([]rune, random.IntN(4))
	alphabet := pick(random, keyLetters, keyLetters, []rune("aAbBéeE1 _-"))
	for i := range letters {
		letters[i] = pick(random, alphabet...)
	}
	return string(letters)
}

// anyKey returns JSON text, since the order of an object's keys counts.
func anyKey(random *rand.Rand, depth int) json.RawMessage {
	quoted := func() string { return jsonvalue.NewString(anyKeyText(random)).String() }
	var parts []string
	switch kind := random.IntN(10); {
	case kind < 2:
		return json.RawMessage(pick(random, "null", "true", "false", "0", "-1", "2", "10", "2.5", "-0.5", "1e21", "1.0"))
	case kind < 7 || depth == 0:
		return json.RawMessage(quoted())
	case kind < 9:
		for range random.IntN(3) {
			parts = append(parts, string(anyKey(random, depth-1)))
		}
		return json.RawMessage("[" + strings.Join(parts, ",") + "]")
	default:
		names := []string{"a", "B", "b", "2", "10"}
		for _, i := range random.Perm(len(names))[:random.IntN(3)] {
			parts = append(parts, fmt.Sprintf("%q:%s", names[i], anyKey(random, depth-1)))
		}
		return json.RawMessage("{" + strings.Join(parts, ",") + "}")
	}
}

// comparedViews emit quarters, which add up exactly in any order.
var comparedViews = map[string]object{
	"keys":      {"map": `function (doc) { emit(doc.key, doc.n); }`},
	"repeats":   {"map": `function (doc) { doc.tags.forEach(function (tag) { emit(doc.group, tag); }); }`},
	"throws":    {"map": `function (doc) { emit(doc._id); emit(doc.key.toLowerCase()); }`},
	"frozen":    {"map": `function (doc) { doc.n = 0; doc.pair[0] = 0; emit([doc.n, doc.pair], NaN); }`},
	"odd":       {"map": `function (doc) { emit([undefined, new Date(doc.n * 4e9)], { a: undefined, b: sum(doc.pair), c: toJSON(doc.key) }); }`},
	"constant":  {"map": "const K = 'a';\nlet double = n => 2 * n;\nfunction (doc) { emit(K, double(doc.n)); }"},
	"sorted":    {"map": `function (doc) { emit(doc.one.sort().reverse(), doc.none.sort().reverse()); }`},
	"semicolon": {"map": `function (doc) { emit(doc.group); }`, "reduce": "_count;"},
	"module":    {"map": `function (doc) { emit(require("views/lib/money/cents")(doc.n)); }`},
	"count":     {"map": `function (doc) { emit(doc.key); }`, "reduce": "_count"},
	"distinct":  {"map": `function (doc) { emit(doc.group); }`, "reduce": "_approx_count_distinct"},
	"sum":       {"map": `function (doc) { emit(doc.group, doc.n); }`, "reduce": "_sum"},
	"huge":      {"map": `function (doc) { emit(doc.group, 9007199254740991); }`, "reduce": "_sum"},
	"arrays":    {"map": `function (doc) { emit(doc.group, doc.n > 0 ? doc.pair : doc.n < -9 ? [1, 2, 3] : doc.n); }`, "reduce": "_sum"},
	"objects":   {"map": `function (doc) { emit(doc.group, doc.n > 0 ? { a: doc.n, b: { c: 1 } } : { a: doc.pair, d: 1 }); }`, "reduce": "_sum"},
	"stats":     {"map": `function (doc) { emit(doc.group, doc.n); }`, "reduce": "_stats"},
	"pairs":     {"map": `function (doc) { emit(doc.group, doc.pair); }`, "reduce": "_stats"},
	"worked":    {"map": `function (doc) { emit(doc.group, { sum: doc.n, count: 2, min: -doc.n, max: doc.n, sumsqr: 1, x: 1 }); }`, "reduce": "_stats"},
	"custom":    {"map": `function (doc) { emit(doc.group, doc.n); }`, "reduce": `function (k, v, again) { return again ? sum(v) : v.length; }`},
	"last_id":   {"map": `function (doc) { emit(doc.group); }`, "reduce": `function (k, v, again) { return (again ? v : k.map(p => p[1])).sort().pop(); }`},
	"no_result": {"map": `function (doc) { emit(doc.group); }`, "reduce": `function (k, v) { return k.missing.field; }`},
}

func TestViewRowsAreTheServers(t *testing.T) {
	e := newEstate(t)
	lib := object{"hundred": "module.exports = 100;", "money": object{"cents": `module.exports = n => n * require("../hundred");`}}
	views := object{"lib": lib}
	for name, view := range comparedViews {
		views[name] = view
	}

	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 12))
		documents := []object{
			{"_id": "_design/all", "views": views},
			{"_id": "gone", "_deleted": true, "key": 1},
		}
		for i := range 250 {
			documents = append(documents, object{
				"_id":   fmt.Sprint(pick(random, "a", "B", "é", "-"), i),
				"key":   anyKey(random, 2),
				"group": pick[any](random, nil, 1, "a", "A", "b", []any{"a", random.IntN(40)}),
				"n":     float64(random.IntN(200)-100) / 4,
				"one":   []int{i},
				"none":  []int{},
				"pair":  []int{random.IntN(9), -random.IntN(9)},
				"tags":  []any{anyKey(random, 1), anyKey(random, 1), anyKey(random, 1)},
			})
		}
		database := fmt.Sprint("/seed", seed)
		e.Do("PUT " + database)
		e.Do("POST "+database+"/_bulk_docs", asValue(t, object{"docs": documents}).String())

		for name, view := range comparedViews {
			query := database + "/_design/all/_view/" + name
			if view["reduce"] != nil {
				query += "?group=true"
			}
			var answer jsonvalue.Value
			check(t, e.Server.Do(t.Context(), "GET "+query, nil, &answer))
			got, err := designdoc.ViewRows(asValue(t, view), asValue(t, documents).Items, asValue(t, lib))
			check(t, err)
			expectSameRows(t, query, got.Items, answer.Get("rows").Items)
		}
		for level := range 3 {
			for _, name := range []string{"sum", "stats", "custom"} {
				query := fmt.Sprintf("%s/_design/all/_view/%s?group_level=%d", database, name, level)
				var answer jsonvalue.Value
				check(t, e.Server.Do(t.Context(), "GET "+query, nil, &answer))
				view := asValue(t, comparedViews[name]).With("group_level", jsonvalue.NewInteger(level))
				got, err := designdoc.ViewRows(view, asValue(t, documents).Items, asValue(t, lib))
				check(t, err)
				expectSameRows(t, query, got.Items, answer.Get("rows").Items)
			}
		}
	}
}

func expectSameRows(t *testing.T, query string, got, want []jsonvalue.Value) {
	t.Helper()
	if len(want) == 0 || len(got) != len(want) {
		t.Errorf("%s has %d rows here, and %d on the server", query, len(got), len(want))
	}
	for i := range min(len(got), len(want)) {
		if !jsonvalue.Equal(got[i], want[i]) {
			t.Errorf("%s: row %d is\n%s here, and\n%s on the server", query, i, got[i], want[i])
			return
		}
	}
}

// anyValidator returns a few rules, each of which may throw something that a server may not understand.
func anyValidator(random *rand.Rand) string {
	body := `if (doc.probe) throw { forbidden: "in effect" };` + "\n"
	for range 3 {
		condition := pick(random,
			`!doc.type`, `doc._deleted`, `old && old.owner !== user.name`, `!old && doc.total > 5`, `!user.name`,
			`user.roles.indexOf("editor") < 0`, `doc.owner.length > 2`, `doc._attachments`, `old && old.total > doc.total`,
			`require("lib/limits").total < doc.total`, `this.strict && doc.total`, `security.admins.names[0] === user.name`,
		)
		thrown := pick(random,
			`{ forbidden: "no" }`, `{ forbidden: { field: "total" } }`, `{ unauthorized: "who is " + user.name }`,
			`{ forbidden: Object.keys(doc).join() }`, `{ forbidden: toJSON([doc, old]) }`, `{ unauthorized: { who: user.name, roles: user.roles } }`,
			`["error", "forbidden", "old style"]`, `{ forbidden: "no", code: 1 }`, `{ invalid: "no" }`, `"no"`, `new Error("no")`, `true`,
		)
		body += fmt.Sprintf("if (%s) throw %s;\n", condition, thrown)
	}
	return "function (doc, old, user, security) {\n" + body + "}"
}

func anyWrite(random *rand.Rand) object {
	document := object{"total": random.IntN(10)}
	for _, field := range []struct {
		name  string
		value any
	}{
		{name: "type", value: "order"},
		{name: "owner", value: pick(random, "ann", "bo")},
	} {
		if random.IntN(5) > 0 {
			document[field.name] = field.value
		}
	}
	return document
}

func TestValidateDocumentAnswersAsTheServer(t *testing.T) {
	e := newEstate(t)
	roles := map[string][]string{"ann": {"editor"}, "bo": {}}
	for name := range roles {
		user := object{"type": "user", "name": name, "roles": roles[name], "password": "secret"}
		e.Do("PUT /_users/org.couchdb.user:"+name, asValue(t, user).String())
	}
	security := asValue(t, object{"admins": object{"names": []string{"bo"}}})
	const writes = 8

	seen := map[int]int{}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 12))
		database := fmt.Sprint("/seed", seed)
		e.Do("PUT " + database + "?q=1")
		e.Do("PUT "+database+"/_security", security.String())
		stored := make([]jsonvalue.Value, writes)
		for i := range writes / 2 {
			path := fmt.Sprint(database, "/d", i)
			e.Do("PUT "+path, asValue(t, anyWrite(random)).String())
			check(t, e.Server.Do(t.Context(), "GET "+path, nil, &stored[i]))
		}
		design := asValue(t, object{
			"validate_doc_update": anyValidator(random),
			"lib":                 object{"limits": "exports.total = 6;"},
			"strict":              seed%2 == 0,
		})
		e.Do("PUT "+database+"/_design/rules", design.String())
		e.Eventually("the server's cache has the validator", func() bool {
			return e.Status("POST "+database, `{"probe":true}`) == http.StatusForbidden
		})

		for i, old := range stored {
			document := anyWrite(random)
			document["_id"] = fmt.Sprint("d", i)
			switch random.IntN(5) {
			case 0:
				document["_deleted"] = true
			case 1:
				document["_attachments"] = object{"a": object{"data": "aGk="}}
			}
			write := designdoc.Write{
				New:      asValue(t, document).With("_rev", old.Get("_rev")),
				Old:      old,
				Security: security,
			}
			var login *url.Userinfo
			if name := pick(random, "ann", "bo", ""); name != "" {
				login = url.UserPassword(name, "secret")
				write.User = asValue(t, object{"name": name, "roles": roles[name]})
			}

			status, reply, err := e.Server.Send(t.Context(), login, fmt.Sprint("PUT ", database, "/d", i), []byte(write.New.String()))
			check(t, err)
			verdict, err := designdoc.New(design).Validate(write)
			if !isTheAnswer(verdict, err, status, asValue(t, json.RawMessage(reply))) {
				t.Errorf("%s\non %+v\ngives %+v, %v here, and %d %s on the server", design, write, verdict, err, status, reply)
			}
			seen[status]++
		}
	}
	for _, status := range []int{201, 401, 403, 500} {
		if seen[status] == 0 {
			t.Errorf("no write was answered with %d: %v", status, seen)
		}
	}
}

func isTheAnswer(verdict designdoc.Verdict, err error, status int, reply jsonvalue.Value) bool {
	switch {
	case status == http.StatusInternalServerError || err != nil:
		return status == http.StatusInternalServerError && err != nil
	case status < http.StatusMultipleChoices:
		return verdict.Allowed
	default:
		return !verdict.Allowed &&
			jsonvalue.Equal(verdict.Error, reply.Get("error")) &&
			jsonvalue.Equal(verdict.Reason, reply.Get("reason"))
	}
}

// droppedForms are those that only SpiderMonkey takes. On any other server, apply refuses them.
var droppedForms = []string{"function\n(doc) {}", "function (doc) {}; var after = 1;"}

// Whatever validate refuses of these, the server cannot run; and what the server runs is not refused.
func TestValidateRefusesTheFormsThatTheServerCannotCompile(t *testing.T) {
	e := newEstate(t)
	for i, source := range []string{
		"function (doc) {}",
		"/* a */ function (doc) {}; // b",
		"doc => {}",
		"(function named(doc) {})",
		"function named(doc) {}; named",
		"function helper() {}\nfunction (doc) { helper() }",
		"function (doc) {}; var after = 1;",
		"function\n(doc) {}",
		"main = function (doc) {}",

		"function validate(doc) {}",
		"'use strict';\nfunction validate(doc) {}",
		"var validate = function (doc) {}",
		"module.exports = function (doc) {}",
		"export default function (doc) {}",
		"function (doc) {} if (x) a",
		"function (doc) {}()",
		"function (doc) true",
		"function (doc) { for each (var a in doc) {} }",
		"function (doc) { const a = 1; let a }",
		"function (doc) { /(a/.test(doc) }",
		"function (doc) { /^[a-z_-.]+$/.test(doc) }",
		"function (doc) { helper() }\nfunction helper() {}",
		"",
	} {
		database := fmt.Sprint("/form", i)
		design := asValue(t, object{"validate_doc_update": source})
		e.Do("PUT " + database + "?q=1")
		e.Do("PUT "+database+"/_design/rules", design.String())
		runs := e.Status("PUT "+database+"/a", "{}") == http.StatusCreated

		refused := false
		for _, problem := range designdoc.New(design).Check() {
			refused = refused || problem.Rule == ""
		}
		if !refused && !runs && slices.Contains(droppedForms, source) {
			e.refusal(e.deploy(database[1:], design.String(), nil)).Has("Nothing was written")
		} else if refused == runs {
			t.Errorf("%q: the server runs it is %t, and it is refused is %t", source, runs, refused)
		}
	}
}
