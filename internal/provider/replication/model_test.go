package replication

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/replication"
)

func modelOf(t *testing.T, attributes string) *model {
	t.Helper()
	return modeltest.Decode[model](t, modeltest.Resource(t, NewResource(), attributes))
}

func jobOf(t *testing.T, attributes string) replication.Replication {
	t.Helper()
	var diags diag.Diagnostics
	job := modelOf(t, attributes).toAPI(t.Context(), &diags)
	modeltest.ExpectNone(t, diags)
	return job
}

func parse[T any](t *testing.T, text string) T {
	t.Helper()
	var parsed T
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func expectJSON(t *testing.T, got any, want string) {
	t.Helper()
	if !jsonvalue.Equal(jsonvalue.From(got), parse[jsonvalue.Value](t, want)) {
		t.Errorf("got %s, want %s", jsonvalue.From(got), want)
	}
}

func TestAStateAndItsDocumentMapToEachOther(t *testing.T) {
	const ends = `"source": {"url": "https://h/a"}, "target": {"url": "https://h/b"}`
	const flagsOff = `"continuous": false, "create_target": false, "create_target_partitioned": false,
		"winning_revs_only": false, "wait_for_completion": true, `
	const filter = `"filter": "d/f", "query_params": {"k": "v"}, "since_seq": "now", `
	const tuning = `"worker_processes": 1, "worker_batch_size": 2, "http_connections": 3, `

	tests := map[string]struct{ state, document string }{
		"the defaults": {state: flagsOff},
		"a filter":     {state: flagsOff + filter, document: filter},
		"tuning":       {state: flagsOff + tuning, document: tuning},
		"a selector": {
			state:    flagsOff + `"selector": "{\"n\":9007199254740993}", `,
			document: `"selector": {"n": 9007199254740993}, `,
		},
		"ids": {
			state:    flagsOff + `"doc_ids": ["b", "a"], `,
			document: `"doc_ids": ["a", "b"], `,
		},
		"every flag": {
			state: `"continuous": true, "create_target": true, "create_target_partitioned": true,
				"winning_revs_only": true, "wait_for_completion": true, `,
			document: `"continuous": true, "create_target": true,
				"create_target_params": {"partitioned": true}, "winning_revs_only": true, `,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			state := `{"name": "r", ` + test.state + ends + `}`
			document := `{` + test.document + ends + `}`
			expectJSON(t, jobOf(t, state).Desired, document)

			var diags diag.Diagnostics
			imported := modelOf(t, `{"name": "r"}`)
			imported.fromAPI(t.Context(), parse[cloudant.Replication](t, document), &diags)
			modeltest.ExpectNone(t, diags)
			modeltest.ExpectState(t, imported, modeltest.Resource(t, NewResource(), state))
		})
	}
}

func TestNoSecretReachesTheState(t *testing.T) {
	for stored, want := range map[string]string{
		`"https://ann:secret@h/a"`:                                       `{"url": "https://h/a", "username": "ann"}`,
		`{"url": "https://h/a", "auth": {"iam": {"api_key": "secret"}}}`: `{"url": "https://h/a"}`,
		`{"url": "https://h/a", "auth": {"basic": {"username": "ann", "password": "secret"}}}`: `{
			"url": "https://h/a", "username": "ann"}`,
	} {
		got := endpointFromAPI(t.Context(), parse[cloudant.Endpoint](t, stored), &diag.Diagnostics{})
		if !got.Equal(modelOf(t, `{"source": `+want+`}`).Source) {
			t.Errorf("%s gives %s", stored, got)
		}
	}
}

func TestApplyWaitsOnlyForTheEndOfAOneOffReplication(t *testing.T) {
	for attributes, want := range map[string]bool{
		`{}`:                             true,
		`{"wait_for_completion": false}`: false,
		`{"wait_for_completion": true, "continuous": true}`: false,
	} {
		if got := jobOf(t, attributes).UntilCompleted; got != want {
			t.Errorf("%s gives %t", attributes, got)
		}
	}
}

func TestAStoredSecretStaysWithItsOwnURLAndUser(t *testing.T) {
	const end = `{"url": "https://h/a", "auth": {"basic": {"username": "ann", "password": "old"}}}`
	stored := parse[cloudant.Document](t, `{"source": `+end+`, "target": `+end+`}`)
	tests := map[string]struct {
		configured       string
		versionUnchanged bool
		password         string
	}{
		"omitted": {
			configured: `{"url": "https://h/a", "username": "ann"}`,
			password:   "old",
		},
		"changed": {
			configured: `{"url": "https://h/a", "username": "ann", "password_wo": "new"}`,
			password:   "new",
		},
		"changed under the same version": {
			configured:       `{"url": "https://h/a", "username": "ann", "password_wo": "new"}`,
			versionUnchanged: true,
			password:         "old",
		},
		"another host": {
			configured:       `{"url": "https://other/a", "username": "ann"}`,
			versionUnchanged: true,
		},
		"another user": {
			configured:       `{"url": "https://h/a", "username": "bo", "password_wo": "new"}`,
			versionUnchanged: true,
			password:         "new",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			job := jobOf(t, `{"source": `+test.configured+`, "target": `+test.configured+`}`)
			job = withStoredSecrets(job, stored, test.versionUnchanged)
			for _, endpoint := range []cloudant.Endpoint{job.Desired.Source, job.Desired.Target} {
				if got := endpoint.Auth.Basic.Password; got != test.password {
					t.Errorf("the password is %q, want %q", got, test.password)
				}
			}
		})
	}
}

func TestALoginInAHeaderStaysUntilAnotherIsGiven(t *testing.T) {
	const end = `{"url": "https://h/a", "headers": {"authorization": "Basic YW5uOm9sZA==", "X-Team": "red"}}` // ann:old
	stored := parse[cloudant.Document](t, `{"source": `+end+`, "target": `+end+`}`)
	tests := map[string]struct{ configured, want, warning string }{
		"no login":       {configured: `{"url": "https://h/a"}`, want: end},
		"the same user":  {configured: `{"url": "https://h/a", "username": "ann"}`, want: end},
		"the same login": {configured: `{"url": "https://h/a", "username": "ann", "password_wo": "old"}`, want: end},
		"another database": {
			configured: `{"url": "https://h/b"}`,
			want:       strings.Replace(end, "h/a", "h/b", 1),
		},
		"another password": {
			configured: `{"url": "https://h/a", "username": "ann", "password_wo": "new"}`,
			want: `{"url": "https://h/a", "headers": {"X-Team": "red"},
				"auth": {"basic": {"username": "ann", "password": "new"}}}`,
		},
		"another server": {
			configured: `{"url": "https://h/prefix/a"}`,
			want:       `{"url": "https://h/prefix/a"}`,
			warning:    "login stays behind",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			job := withStoredSecrets(jobOf(t, `{"source": `+test.configured+`, "target": {"url": "https://h/a"}}`), stored, false)
			expectJSON(t, job.Desired.Over(stored.Value), `{"source": `+test.want+`, "target": `+end+`}`)
			modeltest.Expect(t, test.warning, warnOfLostLogin("copy", "source", job.Desired.Source, parse[cloudant.Endpoint](t, end)))
		})
	}

	for state, want := range map[string]string{
		`{"url": "https://h/a"}`:                   `{"url": "https://h/a"}`,
		`{"url": "https://h/a", "username": "bo"}`: `{"url": "https://h/a", "username": "ann"}`,
	} {
		m := modelOf(t, `{"source": `+state+`}`)
		m.fromAPI(t.Context(), cloudant.ReadReplication(stored.Value), &diag.Diagnostics{})
		if !m.Source.Equal(modelOf(t, `{"source": `+want+`}`).Source) {
			t.Errorf("a refresh of %s gives %s", state, m.Source)
		}
	}
}

func TestAJobInTroubleWarns(t *testing.T) {
	tests := map[string]struct{ lastRefused, job, warning string }{
		"healthy":           {lastRefused: "0", job: `{"state": "running", "info": {"docs_written": 5}}`},
		"recovered":         {lastRefused: "3", job: `{"state": "running", "error_count": 2, "info": {"docs_written": 5}}`},
		"trying again":      {lastRefused: "0", job: `{"state": "running", "error_count": 2}`, warning: "is failing"},
		"refused, and idle": {lastRefused: "3", job: `{"state": "pending"}`, warning: "refused 3 documents"},
		"refused, unwatched": {
			lastRefused: "null",
			job:         `{"state": "completed", "info": {"docs_written": 5, "doc_write_failures": 1}}`,
			warning:     "refused 1 document.",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			m := modelOf(t, `{"name": "r", "doc_write_failures": `+test.lastRefused+`}`)
			job := parse[cloudant.Job](t, test.job)
			m.refresh(job)
			modeltest.Expect(t, test.warning, m.warnings(job)...)
		})
	}
}

func TestOnlyAVersionThatIsSetAndUnchangedKeepsTheCredentials(t *testing.T) {
	for versions, want := range map[[2]string]bool{
		{"1", "1"}:       true,
		{"1", "2"}:       false,
		{"null", "1"}:    false,
		{"null", "null"}: false,
	} {
		state := modelOf(t, `{"credentials_wo_version": `+versions[0]+`}`)
		plan := modelOf(t, `{"credentials_wo_version": `+versions[1]+`}`)
		if got := plan.keepsCredentialsOf(state); got != want {
			t.Errorf("%v gives %t", versions, got)
		}
	}
}

func TestARefusedURLIsNotRepeated(t *testing.T) {
	if err := checkURL("https://h/a%2Fb"); err != nil {
		t.Error(err)
	}
	for _, url := range []string{"secret", "https://secret/", "https://ann:secret@h/a", "https://ann:secret@h:x/a"} {
		if err := checkURL(url); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v", url, err)
		}
	}
}

func TestAnEndpointHasOneKindOfCredentials(t *testing.T) {
	for credentials, valid := range map[string]bool{
		`"api_key_wo": "k"`:                           true,
		`"username": "ann", "password_wo": "p"`:       true,
		`"username": "(unknown)", "password_wo": "p"`: true,
		`"password_wo": "p"`:                          false,
		`"username": "ann", "api_key_wo": "k"`:        false,
	} {
		source := modelOf(t, `{"source": {`+credentials+`}}`).Source
		endpoint := values.DecodeObject[endpointModel](t.Context(), source, &diag.Diagnostics{})
		if err := endpoint.checkCredentials(); (err == nil) != valid {
			t.Errorf("%s gives %v", credentials, err)
		}
	}
}
