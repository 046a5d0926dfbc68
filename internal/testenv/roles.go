package testenv

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"sync"
)

// Role is one of Cloudant's IAM service roles.
type Role string

// The roles.
const (
	Manager      Role = "Manager"
	Writer       Role = "Writer"
	Reader       Role = "Reader"
	Monitor      Role = "Monitor"
	Checkpointer Role = "Checkpointer"
)

// permission gives the roles beside Manager that may send the requests that match.
type permission struct {
	requests *regexp.Regexp
	roles    []Role
}

func permit(pattern string, roles ...Role) permission {
	return permission{requests: regexp.MustCompile("^(" + pattern + ")$"), roles: roles}
}

const (
	aDatabase = `/[a-z][^/]*`
	aDocument = `/[^_/][^/]*(/.+)?`
	aQuery    = `(/_partition/[^/]+)?/(_all_docs|_find|_explain|_design/[^/]+/_(view|search|nouveau)/[^/]+)`
)

// permissions follows IBM's table of roles and actions. It goes by the action, which for reading a design
// document is that for reading any other. What it does not have, not even a Manager may do.
var permissions = []permission{
	permit(`GET /|POST /_dbs_info|GET `+aDatabase, Writer, Reader, Monitor),
	permit(`GET /_all_dbs|(GET|POST|DELETE) /_session`, Writer, Reader),
	permit(`(GET|POST) `+aDatabase+`(`+aQuery+`|/_changes)`, Writer, Reader),
	permit(`POST `+aDatabase+`/_(bulk_get|missing_revs|revs_diff)`, Writer, Reader),
	permit(`GET `+aDatabase+`(`+aDocument+`|/_(design|local)/.+|/_design_docs|/_index|/_partition/[^/]+)`, Writer, Reader),
	permit(`(PUT|DELETE) `+aDatabase+aDocument+`|POST `+aDatabase+`(/_bulk_docs|/_ensure_full_commit)?|GET /_uuids`, Writer),
	permit(`(PUT|DELETE) `+aDatabase+`/_local/[^/]+`, Writer, Monitor, Checkpointer),
	permit(`GET (/_active_tasks|/_up|/_scheduler/(jobs|docs)|`+aDatabase+`/_shards|/_api/v2/user/capacity/.+)`, Monitor),

	permit(`(PUT|DELETE) ` + aDatabase + `(/_design/.+)?|(POST|DELETE) ` + aDatabase + `/_index(/.+)?`),
	permit(`(GET|PUT) ` + aDatabase + `/_security|GET /_membership|POST /_replicate`),
	permit(`(GET|PUT|DELETE|POST) /_(replicator|users)(` + aDocument + `)?`),
	permit(`(GET|POST) /_users/_(all_docs|changes|bulk_get|bulk_docs|missing_revs|revs_diff)`),
}

// Grant holds requests to what some roles may do, and keeps those that it refused.
type Grant struct {
	Roles []Role

	mu      sync.Mutex
	refused []string
}

// Layer answers 403 to what the roles do not allow.
func (g *Grant) Layer(w http.ResponseWriter, r *http.Request, next http.Handler) {
	request := r.Method + " " + r.URL.EscapedPath()
	isManager := slices.Contains(g.Roles, Manager)
	isAllowed := slices.ContainsFunc(permissions, func(p permission) bool {
		isGranted := func(role Role) bool { return slices.Contains(g.Roles, role) }
		return p.requests.MatchString(request) && (isManager || slices.ContainsFunc(p.roles, isGranted))
	})
	refuse := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		g.mu.Lock()
		g.refused = append(g.refused, request)
		g.mu.Unlock()
		respond(w, http.StatusForbidden, forbidden)
	}
	switch {
	case !isAllowed:
		refuse(w, r, next)
	case isManager:
		next.ServeHTTP(w, r)
	default:
		writesDesign := func(body []byte) bool { return bytes.Contains(body, []byte(`"_id":"_design/`)) }
		On(`/_bulk_docs$`, WhenBody(writesDesign, refuse))(w, r, next)
	}
}

// Refused returns the different requests that were refused, sorted.
func (g *Grant) Refused() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(g.refused)))
}
