//go:build cluster

package acceptance

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterNodeKilledDuringTheArchive(t *testing.T) {
	c := newClustered(t)
	c.at("2020-01-01").config(c.series()).ok("apply")
	c.insert(expiring, 20)
	c.store.Use(testenv.On(`^GET .*\.gz$`, testenv.Times(1, first(c.cluster.Nodes[1].Kill))))
	c.at("2020-02-01").fails("apply").Has("is still a member", "the copy on n2@127.0.0.1 cannot be read")
	equal(t, c.archives(), []string{})
	c.insert(expiring, 1)

	c.catchUp()
	c.converge()
	equal(t, c.Databases(), months("2020_02", "2020_03"))
	c.lostNothing(expiring)
}

// whenCopiesAreNamed applies a layer to the reads that start on chosen copies.
func whenCopiesAreNamed(layer testenv.Layer) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		// The server's own sequences are compressed, and start otherwise.
		if strings.HasPrefix(r.URL.Query().Get("since"), "0-g2w") {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// fromOtherCopies has the next node answer for each one that is named. Left to the server, the right one can answer by luck.
func (c clustered) fromOtherCopies(w http.ResponseWriter, r *http.Request, next http.Handler) {
	nodes := c.cluster.Nodes
	query := r.URL.Query()
	named, err := cloudant.DecodeSequence(query.Get("since"))
	if err != nil {
		c.T.Error(err)
	}
	var others []cloudant.Copy
	for _, position := range named {
		number := slices.IndexFunc(nodes, func(node *testenv.Node) bool { return node.Name == position.Node })
		others = append(others, cloudant.Copy{Node: nodes[(number+1)%len(nodes)].Name, Range: position.Range})
	}
	query.Set("since", cloudant.StartOf(others))
	r.URL.RawQuery = query.Encode()
	next.ServeHTTP(w, r)
}

func TestClusterCopiesThatCannotBeChosenGetTheWeakerCheck(t *testing.T) {
	c := newClustered(t)
	refused := testenv.Reply(400, `{"error":"bad_request","reason":"Malformed sequence."}`)
	c.Proxy.Use(
		testenv.On(`^GET /ignores/`, whenCopiesAreNamed(c.fromOtherCopies)),
		testenv.On(`^GET /refuses/`, whenCopiesAreNamed(refused)),
		testenv.On(`^GET /hides/`, testenv.HideShards),
	)
	all := block("database", "all",
		`for_each = toset(["ignores", "refuses", "hides"])`,
		`name = each.key`,
		`shards = 16`,
	)
	c.config(all).ok("apply")
	c.fails("destroy").Has(allowWeakerCheck)
	equal(t, c.Databases(), []string{"ignores", "refuses"})

	c.config(providerBlockWith(allowWeakerCheck), all)
	c.ok("plan", "-destroy", "-out=destroy.plan")
	// As JSON, since the CLI folds warnings that have the same summary.
	c.ok("apply", "-json", "destroy.plan").Has(
		weakerCheck,
		"does not answer from the copy that it is asked for",
		"refuses a sequence that names a copy",
	)
	equal(t, c.Databases(), []string{})
}

func TestClusterIdleSeries(t *testing.T) {
	c := newClustered(t)
	c.at("2020-08-01").config(clock, events(`start = "2019-01-01"`, seriesViews)).ok("apply")
	equal(t, len(c.Databases()), 21)
	c.catchUp()
	c.ok("apply", "-refresh-only")
	c.Proxy.Requests()
	c.settled()
	c.madeAtMost(5) // up to three of them hear a majority of the copies

	// Another URL is known for the same account, whichever copy answers.
	c.setenv("CLOUDANT_URL=" + c.cluster.URL).settled().Lacks("Warning")

	c.Edit("/events_2019_07/_design/reports", object{"views": object{}})
	c.catchUp()
	c.ok("plan").Has("events_2019_07", "_design/reports differs")
}

func TestClusterMigrationWaitsForEveryCopy(t *testing.T) {
	c := newClustered(t)
	c.create("old", "new")
	c.catchUp()
	// Each write is on two nodes, and no node has them all.
	for node := range c.cluster.Nodes {
		c.lag(node, func() { c.insert("old", 20) })
	}
	c.moving("copy", "").ok("apply")
	equal(t, c.output("copied"), 60)

	c.cluster.Nodes[1].Kill()
	c.insert("old", 5)
	c.ok("apply")
	c.moving("cutover", "").fails("apply").Has("cannot be read", "once that node is back")
	equal(t, c.takesWrites("old"), true)

	c.catchUp()
	c.Proxy.Use(testenv.OpaqueSequences)
	c.fails("apply").Has(allowWeakerCheck)
	equal(t, c.takesWrites("old"), true)
	c.config(providerBlockWith(allowWeakerCheck), move("cutover", fromOld, intoNew, "")).converge().Has(weakerCheck)
	equal(t, lackedBy(c.storedLeaves("new", c.written.of("old")), c.written.of("old")), []revision{})
}
