package acceptance

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestEveryAuthenticationType(t *testing.T) {
	e := newEstate(t)
	iam := &testenv.IAM{Server: e.Server}
	e.config(`data "cloudant_account" "a" {}`)
	e.file("token", testenv.ComputeToken)
	basic := slices.Clone(e.Env)
	for _, settings := range [][]string{
		{},
		{"CLOUDANT_AUTH_TYPE=IAMASSUME", "CLOUDANT_IAM_PROFILE_ID=p"},
		{"CLOUDANT_AUTH_TYPE=Container", "CLOUDANT_APIKEY=", "CLOUDANT_IAM_PROFILE_ID=p", "CLOUDANT_CR_TOKEN_FILENAME=token"},
		{"CLOUDANT_AUTH_TYPE=vpc", "CLOUDANT_APIKEY="},
		{"CLOUDANT_AUTH_TYPE=BEARERTOKEN", "CLOUDANT_APIKEY=", "CLOUDANT_BEARER_TOKEN=" + iam.Token()},
	} {
		e.Proxy.Use(iam.Layer)
		e.Env = append(iam.Environment(e.Proxy.URL), settings...)
		e.ok("plan")
	}
	e.Env = []string{"CLOUDANT_URL=" + e.Proxy.URL, "CLOUDANT_AUTH_TYPE=NOAUTH"}
	e.Proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") == "" {
			r.SetBasicAuth(e.Server.Username, e.Server.Password)
			next.ServeHTTP(w, r)
		}
	})
	e.ok("plan")

	e.Proxy.Use()
	e.Proxy.Requests()
	e.Env = append(basic, "CLOUDANT_AUTH_TYPE=COUCHDB_SESSION")
	e.ok("plan")
	equal(t, e.Sent("POST /_session"), 1)

	e.Env = []string{"CLOUDANT_URL=" + e.Proxy.URL}
	e.fails("plan").Has("No credentials are set")
	e.file("credentials.env", strings.Join(basic, "\r\n"))
	e.setenv("IBM_CREDENTIALS_FILE=credentials.env").ok("plan")
}

func TestIAMFailures(t *testing.T) {
	e := newEstate(t)
	iam := &testenv.IAM{Server: e.Server}
	e.setenv(iam.Environment(e.Proxy.URL)...)
	expire := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		iam.Expire()
		next.ServeHTTP(w, r)
	}
	e.Proxy.Use(
		testenv.On(`/identity/token`, testenv.Times(1, testenv.Reply(503, "busy"))),
		testenv.On(`^PUT`, testenv.Times(1, expire)),
		iam.Layer,
	)
	e.config(orders()).converge()

	e.Proxy.Use(testenv.On(`/identity/token`, testenv.Reply(404, `{"error":"not_found","reason":"missing"}`)))
	e.fails("plan").Has("IAM refused")
	e.Proxy.Use(iam.Layer)
	e.Proxy.Requests()
	e.setenv("CLOUDANT_APIKEY=not-the-key").
		fails("plan").
		Has("IAM refused the credentials with HTTP 401").
		Lacks("not-the-key")
	equal(t, e.Proxy.Requests(), []string{"POST /identity/token"})
	e.config(fmt.Sprintf(`provider "cloudant" { api_key = %q }`, testenv.APIKey), orders()).settled()
}

func TestAwkwardPasswordsBehindAPathPrefix(t *testing.T) {
	e := newEstate(t)
	const password, account = "{p@ss:w/rd%41", "/_node/_local/_config/admins/awkward"
	e.Do("PUT "+account, strconv.Quote(password))
	t.Cleanup(func() { check(t, e.Server.Do(context.Background(), "DELETE "+account, nil, nil)) })
	e.Proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		http.StripPrefix("/couch", next).ServeHTTP(w, r)
	})
	e.setenv("CLOUDANT_URL=http://127.0.0.1:1", "CLOUDANT_PASSWORD=overridden")
	inURL := strings.Replace(e.Proxy.URL, "://", "://"+url.UserPassword("awkward", password).String()+"@", 1)
	for _, arguments := range []string{
		fmt.Sprintf("url = \"%s/couch/\"\nusername = \"awkward\"\npassword = %q", e.Proxy.URL, password),
		fmt.Sprintf("url = \"%s/couch\"\nusername = \"awkward\"\npassword = %q\nauth_type = \"couchdb_session\"", e.Proxy.URL, password),
		fmt.Sprintf("url = \"%s/couch/\"", inURL),
	} {
		e.config(
			"provider \"cloudant\" {\n"+arguments+"\n}",
			block("database", "d", `name = "a/b"`),
			block("design_document", "d", `database = cloudant_database.d.name`, `name = "d"`, totalsView),
		).converge()
		e.ok("destroy")
	}
}

func TestNoSecretWhenTheServerIsDown(t *testing.T) {
	e := newEstate(t)
	e.config(orders()).Proxy.Close()
	e.Env = []string{"TF_LOG=TRACE", "CLOUDANT_MAX_RETRIES=1"}
	e.setenv("CLOUDANT_URL=" + strings.Replace(e.Proxy.URL, "://", "://ann:top-secret@", 1)).
		fails("apply").
		Has("connection refused").
		Lacks("top-secret")
	e.setenv("CLOUDANT_URL=" + strings.Replace(e.Proxy.URL, "://", "://ann:top/secret@", 1)).
		fails("apply").
		Has("percent-encode").
		Lacks("top/secret")
}

func TestCertificateAuthority(t *testing.T) {
	e := newEstate(t)
	secure := httptest.NewUnstartedServer(e.Proxy.Config.Handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	e.file("ca.pem", "\uFEFF"+strings.ReplaceAll(string(certificate), "\n", "\r\n"))
	e.setenv("CLOUDANT_URL=" + secure.URL).config(orders()).fails("plan").Has("certificate")
	e.config(`provider "cloudant" { ca_certificate = "ca.pem" }`, orders()).fails("plan").Has("not its path")
	e.config(`provider "cloudant" { ca_certificate = file("ca.pem") }`, orders()).converge()
}

func TestCurlCommandRepeatsTheRequest(t *testing.T) {
	e := newEstate(t)
	const source = `function (doc) { emit('$(touch x)', "é\\ ` + "`id`" + `"); }`
	e.file("map.js", source)
	e.Proxy.Use(
		testenv.On(`^PUT .*_design`, testenv.Reply(400, `{"error":"bad_request","reason":"The server's own words."}`)),
	)
	e.config(
		block("database", "d", `name = "a$(b)+c"`),
		block("design_document", "d",
			`database = cloudant_database.d.name`,
			`name = "it's"`,
			`views = { v = { map = file("map.js") } }`,
		),
	)
	output := e.fails("apply").Has("The server's own words.", "Request id:").Lacks(e.Server.Password)
	e.Proxy.Use()
	repeat := exec.CommandContext(t.Context(), "sh", "-c", regexp.MustCompile(`curl .*`).FindString(output.Text))
	repeat.Dir = e.Dir
	repeat.Env = append(os.Environ(), e.Env...)
	check(t, repeat.Run())
	equal(t, e.Do("GET /a%24(b)%2Bc/_design/it's")["views"], object{"v": object{"map": source}})
}

func TestAUserWhoIsLockedOutIsToldToWait(t *testing.T) {
	e := newEstate(t)
	e.config(block("database", "each", `count = 20`, `name = "d${count.index}"`), `data "cloudant_account" "a" {}`)
	e.Proxy.Use(testenv.LockedOut)
	for _, authType := range []string{"basic", "couchdb_session"} {
		e.setenv("CLOUDANT_AUTH_TYPE="+authType).fails("plan").Has("locked this user out", "wait five minutes").Lacks("Manager")
		equal(t, len(e.Proxy.Requests()), 1)
	}
}
