package testenv

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/testenv/expect"
)

// Chaos injects faults at random. A seed fixes the draws,
// though not the order in which parallel requests meet them.
type Chaos struct {
	t       *testing.T
	cluster *Cluster

	mu     sync.Mutex
	random *rand.Rand
	// earlier holds the last reply to each read.
	earlier map[string]*httptest.ResponseRecorder
	// justWritten holds the databases whose next read may be stale.
	justWritten map[string]bool
}

// NewChaos returns the faults of a seed.
func NewChaos(t *testing.T, cluster *Cluster, seed int) *Chaos {
	return &Chaos{t: t, cluster: cluster, random: rand.New(rand.NewPCG(uint64(seed), 0))}
}

// ForEachSeed runs a test for as many seeds as TEST_SEEDS says, from TEST_FIRST_SEED on. Each is 1 unless set.
func ForEachSeed(t *testing.T, run func(t *testing.T, seed int)) {
	number := func(variable string) int {
		parsed, err := strconv.Atoi(cmp.Or(os.Getenv(variable), "1"))
		expect.NoError(t, err)
		return parsed
	}
	for offset := range number("TEST_SEEDS") {
		seed := number("TEST_FIRST_SEED") + offset
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			run(t, seed)
		})
	}
}

// Forget has StaleReads know of no earlier request.
func (c *Chaos) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.earlier = map[string]*httptest.ResponseRecorder{}
	c.justWritten = map[string]bool{}
}

// Draw returns a number from 0 up to n.
func (c *Chaos) Draw(n int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.random.IntN(n)
}

// Sometimes applies one of the faults to about one request in six,
// and kills the run at about one in sixty.
func (c *Chaos) Sometimes(kill Layer, faults ...Layer) Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch n := c.Draw(120); {
		case n == 0:
			kill(w, r, next)
		case n == 1:
			AfterServing(kill)(w, r, next)
		case n < 22:
			faults[c.Draw(len(faults))](w, r, next)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func cutBody(w http.ResponseWriter, r *http.Request, next http.Handler) {
	Rewrite(func(status int, body []byte) (int, []byte) { return status, body[:len(body)/2] })(w, r, next)
}

// NetworkFaults can befall a request to any server.
func NetworkFaults() []Layer {
	return []Layer{
		Reset,
		AfterServing(Reset),
		cutBody,
		Reply(502, "<html><body>Bad gateway</body></html>"),
		Reply(503, `{"error":"service_unavailable","reason":"Try later."}`),
	}
}

// DatabaseFaults is Sometimes for all that can befall a request to the database.
func (c *Chaos) DatabaseFaults(kill Layer, more ...Layer) Layer {
	failure := Reply(500, `{"error":"unknown_error","reason":"timeout"}`)
	return c.Sometimes(kill, append(slices.Concat(NetworkFaults(), more),
		failure,
		AfterServing(failure),
		Reply(429, `{"error":"too_many_requests","reason":"Slow down."}`),
		Reply(404, "<html><body>No such page</body></html>"),
		Rewrite(func(status int, body []byte) (int, []byte) {
			if status == http.StatusCreated {
				status = http.StatusAccepted
			}
			return status, body
		}),
	)...)
}

// StaleReads answers the first read after a write, half of the time, as a node that has not seen the write.
func (c *Chaos) StaleReads(w http.ResponseWriter, r *http.Request, next http.Handler) {
	database := strings.Split(r.URL.EscapedPath(), "/")[1]
	stale := c.Draw(2) == 0
	c.mu.Lock()
	stale = stale && c.justWritten[database] && r.Method == http.MethodGet
	c.justWritten[database] = r.Method != http.MethodGet
	reply := c.earlier[r.URL.RequestURI()]
	c.mu.Unlock()
	if stale && reply == nil {
		Reply(404, `{"error":"not_found","reason":"missing"}`)(w, r, next)
		return
	}
	if !stale {
		reply = httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		if r.Method == http.MethodGet {
			c.mu.Lock()
			c.earlier[r.URL.RequestURI()] = reply
			c.mu.Unlock()
		}
	}
	Reply(reply.Code, reply.Body.String())(w, r, next)
}

// NodeFault is what happens to one node during a run.
type NodeFault string

// The faults.
const (
	NoNodeFault NodeFault = "all nodes up"
	// NodeStops at some request, and stays down.
	NodeStops NodeFault = "a node stops"
	// NodeReturns at some request, behind the others, and catches up by itself.
	NodeReturns NodeFault = "a node returns"
	// NodeLags has missed writes, and does not catch up.
	NodeLags NodeFault = "a node lags"
)

// Disturb sets a node up for its fault. miss makes the writes that the node does not get.
// The layer is for the run, and wait returns once the node has done what it will.
func (c *Chaos) Disturb(fault NodeFault, miss func()) (layer Layer, wait func()) {
	node := c.cluster.Nodes[c.Draw(len(c.cluster.Nodes))]
	event := func() {}
	switch fault {
	case NodeLags:
		expect.NoError(c.t, c.cluster.Lag(c.t.Context(), node, miss))
	case NodeReturns:
		node.Kill()
		miss()
		event = func() {
			if err := node.Restart(c.t.Context()); err != nil {
				c.t.Error(err)
			}
		}
	case NodeStops:
		miss()
		event = node.Kill
	default:
		miss()
	}

	var requests atomic.Int64
	var happening sync.WaitGroup
	moment := int64(1 + c.Draw(40))
	return First(func() {
		if requests.Add(1) == moment {
			happening.Go(event)
		}
	}), happening.Wait
}

// beforeTheLastCheck matches the requests that a deletion or a cutover sends to a database ahead of its last look at it.
const beforeTheLastCheck = `/(_design/terraform-.*fence.*|_security|_shards|_bulk_docs|_bulk_get)$`

// WriteInFlight begins a write that no fence stops. The layer lets it land at some request to
// that database, and finish does if none has. finish returns no Rev unless it was acknowledged.
func (c *Chaos) WriteInFlight(database string, to Acknowledgement) (layer Layer, finish func() Acknowledgement) {
	c.t.Helper()
	upload, err := c.cluster.BeginUpload(c.t.Context(), database, to.ID, to.Rev)
	expect.NoError(c.t, err)
	finish = sync.OnceValue(func() Acknowledgement {
		return Acknowledgement{ID: to.ID, Rev: upload.Finish()}
	})
	landing := AtRequest(1+c.Draw(30), First(func() { finish() }))
	return On(`^\w+ /`+database+beforeTheLastCheck, landing), finish
}

// SplitOneCopy splits a shard of each database on one node, for about half of the seeds.
func (c *Chaos) SplitOneCopy(databases ...string) {
	c.t.Helper()
	for _, database := range databases {
		if c.Draw(2) == 0 {
			c.t.Logf("one copy of %s is split", database)
			expect.NoError(c.t, c.cluster.Nodes[c.Draw(len(c.cluster.Nodes))].SplitShard(c.t.Context(), database))
		}
	}
}
