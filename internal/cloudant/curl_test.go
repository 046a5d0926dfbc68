package cloudant

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"
)

// argumentsOf returns what a shell would pass to curl. It does not run curl.
func argumentsOf(t *testing.T, command string, variables ...string) []string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "sh", "-c", `curl() { printf '%s\000' "$@"; }; `+command)
	shell.Dir = t.TempDir()
	shell.Env = append(variables, "CLOUDANT_USERNAME=ann", "CLOUDANT_PASSWORD=from the shell")
	output, err := shell.Output()
	check(t, err)
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}

func TestCurlKeepsUsersTextAsText(t *testing.T) {
	c, _ := mocked(t)
	const text = "it's $(echo a) `echo b` $HOME \\ \" ; * é\n!"
	r := onDocument(http.MethodPut, "a$(b)", "it's")
	r.query = url.Values{"rev": {"1&'"}}
	r.body = encode(map[string]string{"text": text})

	equal(t, argumentsOf(t, c.curl(r)), []string{
		"-sS", "-X", "PUT", testURL + "/a%24%28b%29/it%27s?rev=1%26%27",
		"-H", "Accept: application/json",
		"-u", "ann:from the shell",
		"-H", "Content-Type: application/json",
		"--data-binary", string(r.body),
	})
}

func TestCurlHasVariablesForSecrets(t *testing.T) {
	c, _ := mocked(t)
	for _, secret := range []string{"plain-secret", "it's", `a"b\c`, "<é>&", "abc", "password"} {
		write := UserWrite(Document{}, "bob", nil, secret)
		r := onDocument(http.MethodPut, write.Database, write.ID)
		r.body = []byte(write.Body.String())
		r.secrets = write.Secrets

		arguments := argumentsOf(t, c.curl(r), "USER_PASSWORD=new one")
		var sent map[string]any
		check(t, json.Unmarshal([]byte(arguments[len(arguments)-1]), &sent))
		equal(t, sent, map[string]any{"type": "user", "name": "bob", "roles": []any{}, "password": "new one"})
	}
}

func TestCurlBody(t *testing.T) {
	for want, r := range map[string]request{
		`'{"a":""}'`: {
			body:    []byte(`{"a":""}`),
			secrets: map[string]string{"UNSET": ""},
		},
		`'{"a":"'"$A"'","b":"'"$B"'"}'`: {
			body:    []byte(`{"a":"key","b":"key2"}`),
			secrets: map[string]string{"A": "key", "B": "key2"},
		},
	} {
		equal(t, curlBody(r), want)
	}
	equal(t, curlBody(request{body: []byte("{}"), private: true}), "@request.json")
	equal(t, curlBody(request{body: make([]byte, maxCurlBodySize+1)}), "@request.json")
}

func TestCurlCredentials(t *testing.T) {
	const plain = "curl -sS -X GET 'http://127.0.0.1/db' -H 'Accept: application/json'"
	for authType, want := range map[string]string{
		authNone:        "",
		authBasic:       ` -u "$CLOUDANT_USERNAME:$CLOUDANT_PASSWORD"`,
		authSession:     ` -u "$CLOUDANT_USERNAME:$CLOUDANT_PASSWORD"`,
		authBearerToken: ` -H "Authorization: Bearer $CLOUDANT_BEARER_TOKEN"`,
	} {
		c, _ := mockedWith(t, properties{
			"URL":          "http://ann:in-the-url@127.0.0.1/",
			"AUTH_TYPE":    authType,
			"BEARER_TOKEN": "the-token",
		})
		equal(t, c.curl(onDatabase(http.MethodGet, "db", "database")), plain+want)
	}
}
