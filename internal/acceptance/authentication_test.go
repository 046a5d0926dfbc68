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
	iam := &testenv.IAM{Server: e.server}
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
		e.proxy.Use(iam.Layer)
		e.Env = append(iam.Environment(e.proxy.URL), settings...)
		e.ok("plan")
	}
	e.Env = []string{"CLOUDANT_URL=" + e.proxy.URL, "CLOUDANT_AUTH_TYPE=NOAUTH"}
	e.proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") == "" {
			r.SetBasicAuth(e.server.Username, e.server.Password)
			next.ServeHTTP(w, r)
		}
	})
	e.ok("plan")

	e.proxy.Use()
	e.proxy.Requests()
	e.Env = append(basic, "CLOUDANT_AUTH_TYPE=COUCHDB_SESSION")
	e.ok("plan")
	equal(t, e.sent("POST /_session"), 1)

	e.Env = []string{"CLOUDANT_URL=" + e.proxy.URL}
	e.fails("plan").has("No credentials are set")
	e.file("credentials.env", strings.Join(basic, "\r\n"))
	e.setenv("IBM_CREDENTIALS_FILE=credentials.env").ok("plan")
}

func TestIAMFailures(t *testing.T) {
	e := newEstate(t)
	iam := &testenv.IAM{Server: e.server}
	e.setenv(iam.Environment(e.proxy.URL)...)
	expire := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		iam.Expire()
		next.ServeHTTP(w, r)
	}
	e.proxy.Use(
		testenv.On(`/identity/token`, testenv.Times(1, testenv.Reply(503, "busy"))),
		testenv.On(`^PUT`, testenv.Times(1, expire)),
		iam.Layer,
	)
	e.config(orders()).converge()

	e.proxy.Use(testenv.On(`/identity/token`, testenv.Reply(404, `{"error":"not_found","reason":"missing"}`)))
	e.fails("plan").has("IAM refused")
	e.proxy.Use(iam.Layer)
	e.proxy.Requests()
	e.setenv("CLOUDANT_APIKEY=not-the-key").
		fails("plan").
		has("IAM refused the credentials with HTTP 401").
		lacks("not-the-key")
	equal(t, e.proxy.Requests(), []string{"POST /identity/token"})
	e.config(fmt.Sprintf(`provider "cloudant" { api_key = %q }`, testenv.APIKey), orders()).settled()
}

func TestAwkwardPasswordsBehindAPathPrefix(t *testing.T) {
	e := newEstate(t)
	const password, account = "{p@ss:w/rd%41", "/_node/_local/_config/admins/awkward"
	e.do("PUT "+account, strconv.Quote(password))
	t.Cleanup(func() { check(t, e.server.Do(context.Background(), "DELETE "+account, nil, nil)) })
	e.proxy.Use(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		http.StripPrefix("/couch", next).ServeHTTP(w, r)
	})
	e.setenv("CLOUDANT_URL=http://127.0.0.1:1", "CLOUDANT_PASSWORD=overridden")
	inURL := strings.Replace(e.proxy.URL, "://", "://"+url.UserPassword("awkward", password).String()+"@", 1)
	for _, arguments := range []string{
		fmt.Sprintf("url = \"%s/couch/\"\nusername = \"awkward\"\npassword = %q", e.proxy.URL, password),
		fmt.Sprintf("url = \"%s/couch\"\nusername = \"awkward\"\npassword = %q\nauth_type = \"couchdb_session\"", e.proxy.URL, password),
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
	e.config(orders()).proxy.Close()
	e.Env = []string{"TF_LOG=TRACE", "CLOUDANT_MAX_RETRIES=1"}
	e.setenv("CLOUDANT_URL=" + strings.Replace(e.proxy.URL, "://", "://ann:top-secret@", 1)).
		fails("apply").
		has("connection refused").
		lacks("top-secret")
	e.setenv("CLOUDANT_URL=" + strings.Replace(e.proxy.URL, "://", "://ann:top/secret@", 1)).
		fails("apply").
		has("percent-encode").
		lacks("top/secret")
}

func TestCertificateAuthority(t *testing.T) {
	e := newEstate(t)
	secure := httptest.NewUnstartedServer(e.proxy.Config.Handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	e.file("ca.pem", "\uFEFF"+strings.ReplaceAll(string(certificate), "\n", "\r\n"))
	e.setenv("CLOUDANT_URL=" + secure.URL).config(orders()).fails("plan").has("certificate")
	e.config(`provider "cloudant" { ca_certificate = "ca.pem" }`, orders()).fails("plan").has("not its path")
	e.config(`provider "cloudant" { ca_certificate = file("ca.pem") }`, orders()).converge()
}

func TestCurlCommandRepeatsTheRequest(t *testing.T) {
	e := newEstate(t)
	const source = `function (doc) { emit('$(touch x)', "é\\ ` + "`id`" + `"); }`
	e.file("map.js", source)
	e.proxy.Use(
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
	output := e.fails("apply").has("The server's own words.", "Request id:").lacks(e.server.Password)
	e.proxy.Use()
	repeat := exec.CommandContext(t.Context(), "sh", "-c", regexp.MustCompile(`curl .*`).FindString(output.text))
	repeat.Dir = e.Dir
	repeat.Env = append(os.Environ(), e.Env...)
	check(t, repeat.Run())
	equal(t, e.do("GET /a%24(b)%2Bc/_design/it's")["views"], object{"v": object{"map": source}})
}
