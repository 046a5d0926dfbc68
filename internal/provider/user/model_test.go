package user

import (
	"encoding/json"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/modeltest"
)

// hashOfPassword is PBKDF2 with SHA-1 of the word "password".
const hashOfPassword = `"derived_key": "0c60c80f961f0e71f3a9b524af6012062fe037a6", "salt": "salt", "iterations": 1`

const storedAnn = `{"_id": "org.couchdb.user:ann", "_rev": "3-a", "type": "user", "name": "ann",
	"roles": ["b", "a", "b"], "team": "red", ` + hashOfPassword + `}`

func modelOf(t *testing.T, attributes string) *model {
	t.Helper()
	return modeltest.Decode[model](t, modeltest.Resource(t, NewResource(), attributes))
}

func documentOf(t *testing.T, text string) cloudant.Document {
	t.Helper()
	var document cloudant.Document
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

func TestAUserIsWrittenOnlyIfSomethingChanges(t *testing.T) {
	tests := map[string]struct{ roles, password, written string }{
		"the same password": {roles: `["a", "b"]`, password: "password"},
		"no password":       {roles: `["a", "b"]`},
		"other roles keep the hash": {
			roles:    `[]`,
			password: "password",
			written:  `{"type": "user", "name": "ann", "team": "red", "roles": [], ` + hashOfPassword + `}`,
		},
		"another password drops it": {
			roles:    `["a", "b"]`,
			password: "new",
			written:  `{"type": "user", "name": "ann", "team": "red", "roles": ["b", "a", "b"], "password": "new"}`,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			m := modelOf(t, `{"name": "ann", "roles": `+test.roles+`}`)

			write, changes := m.toAPI(documentOf(t, storedAnn), test.password)

			if changes != (test.written != "") {
				t.Fatalf("changes is %t", changes)
			}
			if changes && (write.Rev != "3-a" || !jsonvalue.Equal(write.Body, documentOf(t, test.written).Value)) {
				t.Errorf("it writes %s over %s", write.Body, write.Rev)
			}
		})
	}
}

func TestAPasswordIsKnownInEveryScheme(t *testing.T) {
	const simple = `"password_sha": "c88e9c67041a74e0357befdff93f87dde0904214", "salt": "salt"`
	for hash, checkable := range map[string]bool{
		simple:                                   true,
		simple + `, "password_scheme": "simple"`: true,
		hashOfPassword + `, "password_scheme": "pbkdf2"`: true,
		`"password_scheme": "simple+pbkdf2", "pbkdf2_prf": "sha256", "iterations": 2, "salt": "salt",
			"derived_key": "17724c45d2c44f35cc703ab40b40c9ef0a3ee1863a2bcc8baf40367a77b86ebc"`: true,

		hashOfPassword + `, "password_scheme": "other"`: false,
		hashOfPassword + `, "pbkdf2_prf": "other"`:      false,
	} {
		user := userIn(documentOf(t, `{`+hash+`}`))
		if user.CanCheckPassword() != checkable || user.HasPassword("password") != checkable || user.HasPassword("wrong") {
			t.Errorf("%s gives %+v", hash, user)
		}
	}
}

func TestAnAbsentUserIsWrittenWhole(t *testing.T) {
	write, changes := modelOf(t, `{"name": "ann"}`).toAPI(cloudant.Document{}, "new")

	want := documentOf(t, `{"type": "user", "name": "ann", "roles": [], "password": "new"}`)
	if !changes || write.ID != "org.couchdb.user:ann" || !jsonvalue.Equal(write.Body, want.Value) {
		t.Errorf("changes is %t, and it writes %s to %s", changes, write.Body, write.ID)
	}
}

func TestARefreshTakesOnlyTheRolesAndTheRevision(t *testing.T) {
	m := modelOf(t, `{"name": "ann", "roles": ["c"], "password_wo_version": 2}`)
	if err := m.fromAPI(documentOf(t, storedAnn)); err != nil {
		t.Fatal(err)
	}
	modeltest.ExpectState(t, m, modeltest.Resource(t, NewResource(),
		`{"name": "ann", "roles": ["a", "b"], "password_wo_version": 2, "rev": "3-a"}`))
}

func TestRolesThatDoNotDecodeAreAnError(t *testing.T) {
	err := modelOf(t, `{"name": "ann"}`).fromAPI(documentOf(t, `{"_rev": "1-a", "roles": "admin"}`))
	if err == nil {
		t.Error("they are accepted")
	}
}

func TestOnlyAVersionThatIsSetAndUnchangedKeepsThePassword(t *testing.T) {
	for versions, want := range map[[2]string]bool{
		{"1", "1"}:       true,
		{"1", "2"}:       false,
		{"null", "1"}:    false,
		{"null", "null"}: false,
	} {
		state := modelOf(t, `{"password_wo_version": `+versions[0]+`}`)
		plan := modelOf(t, `{"password_wo_version": `+versions[1]+`}`)
		if got := plan.keepsPasswordOf(state); got != want {
			t.Errorf("%v gives %t", versions, got)
		}
	}
}

func TestNamesAndRolesThatTheServerRefuses(t *testing.T) {
	for name, valid := range map[string]bool{
		"ann_lee@example.com":  true,
		"":                     false,
		"_ann":                 false,
		"org.couchdb.user:ann": false,
	} {
		if err := checkName(name); (err == nil) != valid {
			t.Errorf("the name %q gives %v", name, err)
		}
	}
	for role, valid := range map[string]bool{"shop:read_all": true, "_admin": false} {
		if err := checkRole(role); (err == nil) != valid {
			t.Errorf("the role %q gives %v", role, err)
		}
	}
}
