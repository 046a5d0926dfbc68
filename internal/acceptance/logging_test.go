package acceptance

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// debugLog runs a command with TF_LOG=DEBUG, and returns the log without the command's output.
func (e *estate) debugLog(run func(...string) printed, command string) printed {
	e.T.Helper()
	path := filepath.Join(e.T.TempDir(), "debug.log")
	before := slices.Clone(e.Env)
	e.setenv("TF_LOG=DEBUG", "TF_LOG_PATH="+path)
	run(command)
	e.Env = before

	text, err := os.ReadFile(path)
	check(e.T, err)
	return printed{T: e.T, Text: string(text)}
}

var logField = regexp.MustCompile(`(\w+)=("[^"]*"|\S+)`)

// entriesOf returns the fields of each line of a log that has a message.
func entriesOf(p printed, message string) []map[string]string {
	var entries []map[string]string
	for line := range strings.Lines(p.Text) {
		_, rest, found := strings.Cut(line, ": "+message+": ")
		if !found {
			continue
		}
		p.T.Log(strings.TrimSpace(line))
		fields := map[string]string{}
		for _, match := range logField.FindAllStringSubmatch(rest, -1) {
			fields[match[1]] = strings.Trim(match[2], `"`)
		}
		entries = append(entries, fields)
	}
	return entries
}

const privateContent = "contents-of-a-document"

func privateDocument() string {
	return block("document", "d",
		`database = cloudant_database.orders.name`,
		`document_id = "settings"`,
		fmt.Sprintf(`json = jsonencode({ note = %q })`, privateContent),
	)
}

func TestDebugLogShowsEachRequest(t *testing.T) {
	e := newEstate(t)
	busy := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("X-Request-Id", "id-of-the-busy-reply")
		testenv.Reply(503, `{"error":"busy","reason":"`+privateContent+`"}`)(w, r, next)
	}
	e.Proxy.Use(testenv.On(`^PUT /orders/settings$`, testenv.Times(1, busy)))
	log := e.config(orders(), privateDocument()).debugLog(e.ok, "apply")

	var logged, writes []string
	for _, entry := range entriesOf(log, "Sent a request") {
		request := entry["method"] + " " + entry["path"]
		logged = append(logged, request)
		if request == "PUT /orders/settings" {
			writes = append(writes, entry["status"])
		}
		figures := entry["status"] + " " + entry["duration_ms"] + " " + entry["request_id"]
		if !regexp.MustCompile(`^\d{3} \d+ \S+$`).MatchString(figures) {
			t.Errorf("a field is missing from %v", entry)
		}
	}
	var served []string
	for _, request := range e.Proxy.Requests() {
		withoutQuery, _, _ := strings.Cut(request, "?")
		served = append(served, withoutQuery)
	}
	slices.Sort(logged)
	slices.Sort(served)
	equal(t, logged, served)
	equal(t, writes, []string{"503", "201"})

	repeated := slices.ContainsFunc(entriesOf(log, "Repeating a request"), func(entry map[string]string) bool {
		return entry["request_id"] == "id-of-the-busy-reply"
	})
	equal(t, repeated, true)
	log.Lacks(privateContent)
}

func TestDebugLogHoldsNoSecretAndNoDocument(t *testing.T) {
	e := newEstate(t)
	const userPassword = "password-of-a-user"
	login := url.UserPassword(e.Server.Username, e.Server.Password).String()
	iam := &testenv.IAM{Server: e.Server}
	private := []string{
		privateContent,
		userPassword,
		e.Server.Password,
		base64.StdEncoding.EncodeToString([]byte(login)),
		"AuthSession",
		testenv.APIKey,
		testenv.TokenPrefix,
	}
	user := block("user", "u", `name = "logged"`, fmt.Sprintf(`password_wo = %q`, userPassword))
	e.config(orders(force), privateDocument(), user)

	e.setenv("CLOUDANT_URL=" + strings.Replace(e.Proxy.URL, "://", "://"+login+"@", 1))
	e.debugLog(e.ok, "apply").Has("path=/orders/settings", "/_users/org.couchdb.user%3Alogged").Lacks(private...)

	e.setenv("CLOUDANT_AUTH_TYPE=couchdb_session")
	e.debugLog(e.ok, "plan").Has("path=/_session").Lacks(private...)

	e.Proxy.Use(testenv.On(`/identity/token`, testenv.Times(1, testenv.Reply(503, "busy"))), iam.Layer)
	e.setenv("CLOUDANT_AUTH_TYPE=iam").setenv(iam.Environment(e.Proxy.URL)...)
	e.debugLog(e.ok, "destroy").Has("Could not get a token", "method=DELETE").Lacks(private...)
}

func TestDebugLogOfARefusedDocument(t *testing.T) {
	e := newEstate(t)
	e.config(orders()).ok("apply")
	e.Do("PUT /orders/_design/strict",
		`{"validate_doc_update":"function (doc) { if (doc.note) throw { forbidden: 'no notes' }; }"}`)

	log := e.config(orders(), privateDocument()).debugLog(e.fails, "apply")
	log.Has("status=403").Lacks(privateContent, e.Server.Password)
}
