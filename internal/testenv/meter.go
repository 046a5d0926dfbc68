package testenv

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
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
	// spent is the cost of the requests that passed, by class.
	spent map[string]int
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

// ShareOver returns how much of a class's allowance the requests use, from now on for some time.
func (m *Meter) ShareOver(class string, span time.Duration) float64 {
	spent := func() int {
		m.mu.Lock()
		defer m.mu.Unlock()
		return m.spent[class]
	}
	before := spent()
	time.Sleep(span)
	return float64(spent()-before) / span.Seconds() / float64(m.Limits[class])
}

// StartApplication uses half of a class's allowance, in single documents at uneven times.
// stop returns the share of them that was turned away. The meter's own counts leave them out.
func (m *Meter) StartApplication(class string) (stop func() (denied float64)) {
	ctx, cancel := context.WithCancel(context.Background())
	result := make(chan float64)
	go func() {
		var sent, denied float64
		random := rand.New(rand.NewPCG(1, 2))
		longestPause := 4 * time.Second / time.Duration(m.Limits[class])
		for next := time.Now(); ctx.Err() == nil; sent++ {
			next = next.Add(time.Duration(random.Int64N(int64(longestPause))))
			time.Sleep(time.Until(next))
			m.mu.Lock()
			if !m.charge(class, 1) {
				denied++
			}
			m.mu.Unlock()
		}
		result <- denied / sent
	}()
	return func() float64 {
		cancel()
		return <-result
	}
}

// admit counts a request, and reports whether it is within the limit.
func (m *Meter) admit(class string, cost int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.total++
	if !m.charge(class, cost) {
		m.denied++
		return false
	}
	m.spent[class] += cost
	return true
}

// charge takes a cost from the allowance, if it may. The caller holds mu.
func (m *Meter) charge(class string, cost int) bool {
	if m.accepted == nil {
		m.accepted = map[string][]time.Time{}
		m.spent = map[string]int{}
	}
	charged := m.accepted[class]
	for len(charged) > 0 && time.Since(charged[0]) >= time.Second {
		charged = charged[1:]
	}
	m.accepted[class] = charged

	limit := m.Limits[class]
	left := limit - len(charged)
	if left <= 0 || cost > left && !m.CarriesDebt {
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
