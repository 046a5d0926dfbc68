package testenv

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// These layers add what Cloudant has and CouchDB lacks.

// Meter enforces a plan's limits by request class, over a sliding second.
type Meter struct {
	Limits map[string]int

	mu            sync.Mutex
	accepted      map[string][]time.Time
	total, denied int
}

// LitePlan returns the limits of Cloudant's free plan.
func LitePlan() *Meter { return &Meter{Limits: map[string]int{"read": 20, "write": 10, "query": 5}} }

// StandardBlock returns the limits of one block of the Standard plan.
func StandardBlock() *Meter {
	return &Meter{Limits: map[string]int{"read": 100, "write": 50, "query": 5}}
}

// Where IBM's documentation is silent or disagrees, a request counts as a query, the scarcest class.
var queryPath = regexp.MustCompile(`/_(all_dbs|dbs_info|all_docs|design|find|index|changes|scheduler)`)

func classOf(r *http.Request) string {
	switch {
	case queryPath.MatchString(r.URL.Path) && !strings.Contains(r.URL.Path, "/_partition/"):
		return "query"
	case r.Method == http.MethodGet, strings.HasSuffix(r.URL.Path, "/_bulk_get"):
		return "read"
	default:
		return "write"
	}
}

// Layer answers 429 past a limit.
func (m *Meter) Layer(w http.ResponseWriter, r *http.Request, next http.Handler) {
	class := classOf(r)
	w.Header().Set("X-Cloudant-Request-Class", class)
	if m.admits(class) {
		next.ServeHTTP(w, r)
		return
	}
	Reply(http.StatusTooManyRequests, fmt.Sprintf(`{"error":"too_many_requests","reason":"Over the limit.","class":%q,"rate":%d}`, class, m.Limits[class]))(w, r, next)
}

func (m *Meter) admits(class string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.accepted == nil {
		m.accepted = map[string][]time.Time{}
	}
	m.total++
	m.accepted[class] = slices.DeleteFunc(m.accepted[class], func(at time.Time) bool { return time.Since(at) >= time.Second })
	if len(m.accepted[class]) >= m.Limits[class] {
		m.denied++
		return false
	}
	m.accepted[class] = append(m.accepted[class], time.Now())
	return true
}

// Counts returns how many requests came, and how many of them were refused.
func (m *Meter) Counts() (total, denied int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total, m.denied
}

// DatabaseCap reports a cap on databases, and enforces it.
func DatabaseCap(server *CouchDB, most int) Layer {
	report := On(`^GET /_api/v2/user/capacity/databases$`, Reply(http.StatusOK, fmt.Sprintf(`{"current":{"databases":{"total":%d}}}`, most)))
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		var names []string
		if r.Method == http.MethodPut && strings.Count(r.URL.EscapedPath(), "/") == 1 && server.Do(r.Context(), "GET /_all_dbs", nil, &names) == nil &&
			len(slices.DeleteFunc(names, func(name string) bool { return name[0] == '_' })) >= most {
			Reply(http.StatusForbidden, `{"error":"forbidden","reason":"The account has as many databases as it may."}`)(w, r, next)
			return
		}
		report(w, r, next)
	}
}

// The secrets that IAM accepts, and the start of every token that it issues.
const (
	APIKey       = "iam-api-key-0123456789"
	ComputeToken = "compute-resource-token-0123456789"
	TokenPrefix  = "iam-token-"
)

// IAM issues tokens as IBM's token and instance metadata services do, and lets their bearers into a server.
type IAM struct {
	Server *CouchDB
	// generation counts calls of Expire.
	generation atomic.Int64
}

// Token returns the token that is valid now.
func (i *IAM) Token() string { return fmt.Sprintf("%s%d", TokenPrefix, i.generation.Load()) }

// Expire makes every token issued so far invalid.
func (i *IAM) Expire() { i.generation.Add(1) }

// Environment returns the settings for an API key, given the URL of a proxy that has the layer.
func (i *IAM) Environment(url string) []string {
	return []string{"CLOUDANT_URL=" + url, "CLOUDANT_AUTH_URL=" + url, "CLOUDANT_APIKEY=" + APIKey, "CLOUDANT_USERNAME=", "CLOUDANT_PASSWORD="}
}

// Layer serves tokens, and swaps a valid one for the server's own credentials.
func (i *IAM) Layer(w http.ResponseWriter, r *http.Request, next http.Handler) {
	issue := func(token string, allowed bool) {
		w.Header().Set("Content-Type", "application/json")
		if !allowed {
			Reply(http.StatusUnauthorized, `{"errorCode":"BXNIM0415E","errorMessage":"The API key is not known."}`)(w, r, next)
			return
		}
		now := time.Now()
		Reply(http.StatusOK, fmt.Sprintf(`{"access_token":%q,"token_type":"Bearer","expires_in":3600,"expiration":%d,"created_at":%q,"expires_at":%q}`,
			token, now.Unix()+3600, now.Format(time.RFC3339), now.Add(time.Hour).Format(time.RFC3339)))(w, r, next)
	}
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch {
	case r.URL.Path == "/identity/token":
		issue(i.Token(), r.FormValue("apikey") == APIKey || r.FormValue("cr_token") == ComputeToken || r.FormValue("access_token") == i.Token())
	case r.URL.Path == "/instance_identity/v1/token":
		issue(ComputeToken, true)
	case r.URL.Path == "/instance_identity/v1/iam_token":
		issue(i.Token(), bearer == ComputeToken)
	case bearer == i.Token():
		r.SetBasicAuth(i.Server.Username, i.Server.Password)
		next.ServeHTTP(w, r)
	default:
		Reply(http.StatusUnauthorized, `{"error":"unauthorized","reason":"The token is expired or not valid."}`)(w, r, next)
	}
}
