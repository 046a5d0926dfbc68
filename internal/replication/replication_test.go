package replication

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

func parse(t *testing.T, text string) jsonvalue.Value {
	t.Helper()
	value, err := jsonvalue.ParseObject(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestMatches(t *testing.T) {
	stored := parse(t, `{
		"_id": "copy",
		"source": {"url": "https://db.example/a", "auth": {"basic": {"username": "kim", "password": "secret"}}},
		"target": {"url": "https://db.example/b"},
		"doc_ids": ["x", "y"]
	}`)
	desired := cloudant.Replication{
		Source: cloudant.Endpoint{URL: "https://db.example/a"},
		Target: cloudant.Endpoint{URL: "https://db.example/b"},
		DocIDs: []string{"x", "y"},
	}
	desired.Source.Auth.Basic.Username = "kim"
	desired.Source.Auth.Basic.Password = "secret"
	r := Replication{Desired: desired}

	for change, want := range map[string]bool{
		`{}`:                                  true,
		`{"_replication_state": "completed"}`: true,
		`{"continuous": false}`:               true,
		`{"doc_ids": ["y", "x"]}`:             true,
		`{"source": "https://kim:secret@db.example/a"}`: true,

		`{"source": "https://kim:other@db.example/a"}`: false,
		`{"target": "https://db.example/c"}`:           false,
		`{"continuous": true}`:                         false,
		`{"continuous": "yes"}`:                        false,
		`{"doc_ids": ["x"]}`:                           false,
	} {
		changed := stored
		for _, field := range parse(t, change).Members {
			changed = changed.With(field.Key, field.Value)
		}
		if got := r.Matches(cloudant.Document{Value: changed}); got != want {
			t.Errorf("with %s, Matches is %t", change, got)
		}
	}
}

func TestNothingMatchesAnAbsentDocument(t *testing.T) {
	if (Replication{}).Matches(cloudant.Document{}) {
		t.Error("an absent document matches")
	}
}

func TestOnlyAFailureByChanceIsStartedAgain(t *testing.T) {
	login := func(fault string) string {
		return `{replication_auth_error, {session_request_failed,"http://db.example.com/_session","ann", ` + fault + `}}`
	}
	for reason, want := range map[string]int{
		login("sel_conn_closed"):                    3,
		login("connection_closed"):                  3,
		login("connection_closing"):                 3,
		login("{conn_failed,{error,econnrefused}}"): 1,

		"unauthorized: unauthorized to access or create database":                                         2,
		`{replication_auth_error, {session_request_unauthorized,"http://db.example.com/_session","ann"}}`: 1,
		"db_not_found: could not open http://db.example.com/connection_closed/":                           1,
	} {
		job := cloudant.Job{State: "crashing"}
		job.Info.Error = reason
		if got := maxStarts(job); got != want {
			t.Errorf("%s: got %d starts, want %d", reason, got, want)
		}
	}
}
