//go:build cluster

package migration_test

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"

	"terraform-provider-cloudant/internal/testenv"
)

// chaos injects faults at random. A seed fixes the draws,
// though not the order in which parallel requests meet them.
type chaos struct {
	*mover
	cluster *testenv.Cluster

	mu     sync.Mutex
	random *rand.Rand
	// earlier holds the last reply to each read.
	earlier map[string]*httptest.ResponseRecorder
	// justWritten holds the databases whose next read may be stale.
	justWritten map[string]bool
}

func (c *chaos) draw(n int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.random.IntN(n)
}

// sometimes applies one of the faults to about one request in six,
// and kills the run at about one in sixty.
func (c *chaos) sometimes(kill testenv.Layer, faults ...testenv.Layer) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch n := c.draw(120); {
		case n == 0:
			kill(w, r, next)
		case n == 1:
			testenv.AfterServing(kill)(w, r, next)
		case n < 22:
			faults[c.draw(len(faults))](w, r, next)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func cutBody(w http.ResponseWriter, r *http.Request, next http.Handler) {
	testenv.Rewrite(func(status int, body []byte) (int, []byte) { return status, body[:len(body)/2] })(w, r, next)
}

func networkFaults() []testenv.Layer {
	return []testenv.Layer{
		testenv.Reset,
		testenv.AfterServing(testenv.Reset),
		cutBody,
		testenv.Reply(502, "<html><body>Bad gateway</body></html>"),
		testenv.Reply(503, `{"error":"service_unavailable","reason":"Try later."}`),
	}
}

func (c *chaos) databaseFaults(kill testenv.Layer) testenv.Layer {
	failure := testenv.Reply(500, `{"error":"unknown_error","reason":"timeout"}`)
	return c.sometimes(kill, append(networkFaults(),
		failure,
		testenv.AfterServing(failure),
		testenv.Reply(429, `{"error":"too_many_requests","reason":"Slow down."}`),
		testenv.Reply(404, "<html><body>No such page</body></html>"),
		testenv.Rewrite(func(status int, body []byte) (int, []byte) {
			if status == http.StatusCreated {
				status = http.StatusAccepted
			}
			return status, body
		}),
	)...)
}

// staleReads answers the first read after a write, half of the time, as a node that has not seen the write.
func (c *chaos) staleReads(w http.ResponseWriter, r *http.Request, next http.Handler) {
	database := strings.Split(r.URL.EscapedPath(), "/")[1]
	stale := c.draw(2) == 0
	c.mu.Lock()
	stale = stale && c.justWritten[database] && r.Method == http.MethodGet
	c.justWritten[database] = r.Method != http.MethodGet
	reply := c.earlier[r.URL.RequestURI()]
	c.mu.Unlock()
	if stale && reply == nil {
		testenv.Reply(404, `{"error":"not_found","reason":"missing"}`)(w, r, next)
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
	testenv.Reply(reply.Code, reply.Body.String())(w, r, next)
}

// nodeFault is what happens to one node during a run.
type nodeFault string

const (
	// nodeStops at some request, and stays down.
	nodeStops nodeFault = "a node stops"
	// nodeReturns at some request, behind the others, and catches up by itself.
	nodeReturns nodeFault = "a node returns"
	// nodeLags has missed writes, and does not catch up.
	nodeLags nodeFault = "a node lags"
)

// disturb sets a node up for its fault. miss makes the writes that the node does not get.
// The layer is for the run, and wait returns once the node has done what it will.
func (c *chaos) disturb(fault nodeFault, miss func()) (layer testenv.Layer, wait func()) {
	node := c.cluster.Nodes[c.draw(len(c.cluster.Nodes))]
	event := func() {}
	switch fault {
	case nodeLags:
		check(c.T, c.cluster.Lag(c.T.Context(), node, miss))
	case nodeReturns:
		node.Kill()
		miss()
		event = func() {
			if err := node.Restart(c.T.Context()); err != nil {
				c.T.Error(err)
			}
		}
	case nodeStops:
		miss()
		event = node.Kill
	}

	var requests atomic.Int64
	var happening sync.WaitGroup
	moment := int64(1 + c.draw(40))
	return first(func() {
		if requests.Add(1) == moment {
			happening.Go(event)
		}
	}), happening.Wait
}

// beforeTheLastCheck matches the requests that a cutover sends to a database ahead of its last look at it.
const beforeTheLastCheck = `/(_design/terraform-.*fence.*|_security|_shards|_bulk_docs|_bulk_get)$`

// writeInFlight begins a write that no fence stops. The layer lets it land at some request to
// that database, and finish does if none has. finish returns no Rev unless it was acknowledged.
func (c *chaos) writeInFlight(database string, to testenv.Acknowledgement) (layer testenv.Layer, finish func() testenv.Acknowledgement) {
	c.T.Helper()
	upload, err := c.Server.BeginUpload(c.T.Context(), database, to.ID, to.Rev)
	check(c.T, err)
	finish = sync.OnceValue(func() testenv.Acknowledgement {
		return testenv.Acknowledgement{ID: to.ID, Rev: upload.Finish()}
	})
	landing := atRequest(1+c.draw(30), first(func() { finish() }))
	return testenv.On(`^\w+ /`+database+beforeTheLastCheck, landing), finish
}

// splitOneCopy splits a shard of each database on one node, for about half of the seeds.
func (c *chaos) splitOneCopy(databases ...string) {
	c.T.Helper()
	for _, database := range databases {
		if c.draw(2) == 0 {
			c.T.Logf("one copy of %s is split", database)
			check(c.T, c.cluster.Nodes[c.draw(len(c.cluster.Nodes))].SplitShard(c.T.Context(), database))
		}
	}
}

func passOn(w http.ResponseWriter, r *http.Request, next http.Handler) { next.ServeHTTP(w, r) }
