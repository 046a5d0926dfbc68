package testenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
)

// overLimit takes the request's class, and its limit.
const overLimit = `{"error":"too_many_requests","reason":"Over the limit.","class":%q,"rate":%d}`

// Meter enforces a Cloudant plan's limits by request class, over a sliding second.
// It charges a bulk request by the document. IBM does not say what becomes of one
// that is over what is left of the allowance, so the meter has both readings.
type Meter struct {
	Limits map[string]int
	// CarriesDebt lets such a request through, and refuses what follows until it is paid for.
	// Without it, a request that does not fit whole is refused.
	CarriesDebt bool

	mu sync.Mutex
	// accepted holds the time to which each unit of cost was charged. A debt's lies in the future.
	accepted map[string][]time.Time
	total    int
	denied   int
}

// LitePlan returns the limits of Cloudant's free plan.
func LitePlan() *Meter {
	return &Meter{Limits: map[string]int{"read": 20, "write": 10, "query": 5}}
}

// StandardBlock returns the limits of one block of the Standard plan.
func StandardBlock() *Meter { return StandardBlocks(1) }

// StandardBlocks returns the limits of several.
func StandardBlocks(count int) *Meter {
	return &Meter{Limits: map[string]int{"read": 100 * count, "write": 50 * count, "query": 5 * count}}
}

// WithDebt returns the meter, set to carry debt.
func (m *Meter) WithDebt() *Meter {
	m.CarriesDebt = true
	return m
}

// Layer answers 429 past a limit.
func (m *Meter) Layer(w http.ResponseWriter, r *http.Request, next http.Handler) {
	class := classOf(r)
	w.Header().Set("X-Cloudant-Request-Class", class)
	if !m.admit(class, costOf(r)) {
		respond(w, http.StatusTooManyRequests, fmt.Sprintf(overLimit, class, m.Limits[class]))
		return
	}
	next.ServeHTTP(w, r)
}

// Counts returns how many requests came, and how many of them were refused.
func (m *Meter) Counts() (total, denied int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total, m.denied
}

// admit counts a request, and reports whether it is within the limit.
func (m *Meter) admit(class string, cost int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.accepted == nil {
		m.accepted = map[string][]time.Time{}
	}
	charged := m.accepted[class]
	for len(charged) > 0 && time.Since(charged[0]) >= time.Second {
		charged = charged[1:]
	}
	m.accepted[class] = charged

	m.total++
	limit := m.Limits[class]
	left := limit - len(charged)
	if left <= 0 || cost > left && !m.CarriesDebt {
		m.denied++
		return false
	}
	for range cost {
		at := time.Now()
		if len(charged) >= limit {
			at = charged[len(charged)-limit].Add(time.Second)
		}
		charged = append(charged, at)
	}
	m.accepted[class] = charged
	return true
}

// costOf counts the documents of a bulk request. Any other request costs one.
func costOf(r *http.Request) int {
	if !strings.Contains(r.URL.Path, "/_bulk_") {
		return 1
	}
	// The server says what is wrong with a body that cannot be read.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	var bulk struct {
		Docs []json.RawMessage `json:"docs"`
	}
	_ = json.Unmarshal(body, &bulk)
	return max(len(bulk.Docs), 1)
}

var queryPath = regexp.MustCompile(`/_(all_dbs|dbs_info|all_docs|design|find|index|changes|scheduler)`)

// classOf returns the class that Cloudant charges a request to. Where IBM's documentation
// is silent or disagrees, that is a query, the scarcest class.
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
