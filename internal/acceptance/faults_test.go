package acceptance

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var (
	seedCount = flag.Int("seeds", 4, "how many seeds TestFaults runs")
	firstSeed = flag.Int("first-seed", 1, "the first of them")
)

// chaos injects faults at random. A seed fixes the draws, though not the order in which parallel requests meet them.
type chaos struct {
	*estate
	iam *testenv.IAM

	mu     sync.Mutex
	random *rand.Rand
	// earlier holds the last reply to each read, and written the databases whose next read may be stale.
	earlier map[string]*httptest.ResponseRecorder
	written map[string]bool
}

func (c *chaos) draw(n int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.random.IntN(n)
}

// sometimes applies one of the faults to about one request in six, and kills the provider at about one in sixty.
func (c *chaos) sometimes(faults ...testenv.Layer) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch n := c.draw(120); {
		case n == 0:
			c.KillProvider(w, r, next)
		case n == 1:
			testenv.AfterServing(c.KillProvider)(w, r, next)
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

func (c *chaos) networkFaults() []testenv.Layer {
	return []testenv.Layer{
		testenv.Reset, testenv.AfterServing(testenv.Reset), cutBody,
		testenv.Reply(502, "<html><body>Bad gateway</body></html>"),
		testenv.Reply(503, `{"error":"service_unavailable","reason":"Try later."}`),
	}
}

func (c *chaos) databaseFaults() testenv.Layer {
	failure := testenv.Reply(500, `{"error":"unknown_error","reason":"timeout"}`)
	return c.sometimes(append(c.networkFaults(), failure, testenv.AfterServing(failure),
		testenv.Reply(429, `{"error":"too_many_requests","reason":"Slow down."}`),
		testenv.Reply(404, "<html><body>No such page</body></html>"),
		testenv.Rewrite(func(status int, body []byte) (int, []byte) {
			if status == http.StatusCreated {
				status = http.StatusAccepted
			}
			return status, body
		}),
		func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			c.iam.Expire()
			next.ServeHTTP(w, r)
		})...)
}

// staleReads answers the first read after a write, half of the time, as a node that has not seen the write.
func (c *chaos) staleReads(w http.ResponseWriter, r *http.Request, next http.Handler) {
	database, stale := strings.Split(r.URL.EscapedPath(), "/")[1], c.draw(2) == 0
	c.mu.Lock()
	stale = stale && c.written[database] && r.Method == http.MethodGet
	c.written[database] = r.Method != http.MethodGet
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

func TestFaults(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { liveThroughFaults(t, uint64(seed)) })
	}
}

func liveThroughFaults(t *testing.T, seed uint64) {
	t.Helper()
	a := withStore(newEstate(t))
	c := &chaos{estate: a.estate, iam: &testenv.IAM{Server: a.server}, random: rand.New(rand.NewPCG(seed, 0))}
	a.setenv(c.iam.Environment(a.proxy.URL)...).setenv("CLOUDANT_MAX_RETRIES=3", "CLOUDANT_RETRY_INTERVAL=1")
	held := map[string][]string{}

	step := func(command string, config ...string) {
		t.Helper()
		c.earlier, c.written = map[string]*httptest.ResponseRecorder{}, map[string]bool{}
		a.proxy.Use(c.databaseFaults(), c.iam.Layer, c.staleReads)
		a.store.Use(c.sometimes(c.networkFaults()...))
		traced := a.config(config...).Command(t.Context(), command)
		traced.Env = append(traced.Env, "TF_LOG=TRACE", "TF_LOG_PATH=trace.log")
		output, err := traced.CombinedOutput()
		t.Logf("%s under faults: %v\n%s", command, err, output)
		trace, err := os.ReadFile(filepath.Join(a.Dir, "trace.log"))
		check(t, errors.Join(err, os.Remove(filepath.Join(a.Dir, "trace.log"))))
		for _, secret := range []string{testenv.APIKey, testenv.TokenPrefix, a.s3.SecretAccessKey, a.server.Password} {
			if bytes.Contains(append(trace, output...), []byte(secret)) {
				t.Fatalf("%s was printed", secret)
			}
		}
		printed{t, string(output)}.lacks("panic:", "bug in the provider")

		a.proxy.Use(c.iam.Layer)
		a.store.Use()
		a.ok(command)
		if command == "destroy" {
			return
		}
		a.settled()
		for _, name := range a.databases() {
			printed{t, fmt.Sprint(a.designs(name))}.lacks("fence", "staged")
		}
		for name, ids := range held {
			a.stillHas(name, ids)
		}
	}
	write := func(database string) {
		check(t, a.server.Fill(t.Context(), database, 20))
		held[database] = slices.DeleteFunc(a.ids("/"+database+"/_all_docs"), func(id string) bool { return id[0] == '_' })
	}
	shop := func(view string, more ...string) string {
		return orders(more...) + reports(view) + block("index", "i", inOrders, `name = "i"`, `fields = ["total"]`) +
			a.series(append(more, `design_documents = { reports = { `+view+` } }`)...)
	}

	a.at("2020-01-01")
	step("apply", shop(totalsView))
	write("orders")
	write(expiring)
	step("apply", shop(countsView))
	write("events_2020_02")
	a.at("2020-02-01")
	step("apply", shop(countsView))
	equal(t, a.databases(), append(months("2020_02", "2020_03"), "orders"))
	held["copy"] = held[expiring]
	last := shop(countsView, force) + a.restoredFrom("copy", a.archives()[len(a.archives())-1])
	step("apply", last)
	step("destroy", last)
	equal(t, a.databases(), []string{})
}

// stillHas finds every document in its database, or in the newest archive if that matches its manifest.
func (a archiving) stillHas(database string, ids []string) {
	a.t.Helper()
	if a.status("GET /"+database) == http.StatusOK {
		printed{a.t, fmt.Sprint(a.ids("/" + database + "/_all_docs"))}.has(ids...)
		return
	}
	keys := slices.DeleteFunc(a.archives(), func(key string) bool { return !strings.Contains(key, "/"+database+"/") })
	if len(keys) == 0 {
		a.t.Fatalf("%s is gone, and has no archive", database)
	}
	key := keys[len(keys)-1]
	printed{a.t, string(a.read(strings.Replace(key, ".jsonl.gz", ".manifest.json", 1)))}.has(fmt.Sprintf("%x", sha256.Sum256(a.read(key))))
	printed{a.t, a.unzipped(key)}.has(ids...)
}
