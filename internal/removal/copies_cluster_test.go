//go:build slow

package removal

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterNodeThatIsDownStopsAnExpiry(t *testing.T) {
	s := onThreeNodes(t)
	target := s.create("orders")
	empty := s.create("empty")
	// Only the third node takes this write, which is answered 202.
	s.Lag(0, func() {
		s.Lag(1, func() { s.Insert("orders", 1) })
	})

	s.StoreProxy.Use(testenv.Times(1, testenv.First(s.Cluster.Nodes[2].Kill)))
	s.failsToExpire(target).Has("the copy on dbcore-of-a-cluster-far-away-n3@127.0.0.1 cannot be read")
	equal(t, s.Archives(), []string{})
	s.Insert("orders", 1)

	_, err := s.deleteIfEmpty(empty)
	failed(t, err).Has("the copy on dbcore-of-a-cluster-far-away-n3@127.0.0.1 cannot be read")
	s.takesWrites("empty")

	s.CatchUp()
	s.mustExpire(target)
	s.LostNothing("orders")
}

func TestClusterNodeKilledDuringTheArchive(t *testing.T) {
	s := onThreeNodes(t)
	target := s.create("orders")
	s.Insert("orders", 20)
	s.StoreProxy.Use(once(`^GET .*\.gz$`, s.Cluster.Nodes[1].Kill))
	s.failsToExpire(target).Has("the copy on dbcore-of-a-cluster-far-away-n2@127.0.0.1 cannot be read")
	equal(t, s.Archives(), []string{})
	s.Insert("orders", 1)

	s.CatchUp()
	s.mustExpire(target)
	s.LostNothing("orders")
}

func TestClusterSequencesThatDoNotDecodeGetTheWeakerCheck(t *testing.T) {
	s := onThreeNodes(t)
	s.Proxy.Use(testenv.OpaqueSequences)
	// With sixteen shards, no read is likely to miss the lagging node, or to hear only that one.
	target := s.create("orders?q=16")
	s.Lag(2, func() { s.Insert("orders", 200) })
	s.failsToExpire(target).Has("do not show which copy answered", "allow_weaker_check = true")
	s.remover.AllowWeakerCheck = true
	s.failsToExpire(target).Has("a copy lags behind the others")
	equal(t, s.Archives(), []string{})

	s.CatchUp()
	printed{T: t, Text: s.mustExpire(target).WeakCheck}.Has("do not show which copy answered")
	s.LostNothing("orders")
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
func (s *site) fromOtherCopies(w http.ResponseWriter, r *http.Request, next http.Handler) {
	nodes := s.Cluster.Nodes
	query := r.URL.Query()
	named, err := cloudant.DecodeSequence(query.Get("since"))
	if err != nil {
		s.T.Error(err)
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
	s := onThreeNodes(t)
	refused := testenv.Reply(400, `{"error":"bad_request","reason":"Malformed sequence."}`)
	s.Proxy.Use(
		testenv.On(`^GET /ignores/`, whenCopiesAreNamed(s.fromOtherCopies)),
		testenv.On(`^GET /refuses/`, whenCopiesAreNamed(refused)),
		testenv.On(`^GET /hides/`, testenv.HideShards),
	)
	_, err := s.deleteIfEmpty(s.create("hides?q=16"))
	check(t, err)
	s.isGone("hides")

	for name, reason := range map[string]string{
		"ignores": "does not answer from the copy that it is asked for",
		"refuses": "refuses a sequence that names a copy",
	} {
		target := s.create(name + "?q=16")
		s.remover.AllowWeakerCheck = false
		_, err := s.deleteIfEmpty(target)
		failed(t, err).Has("allow_weaker_check = true")
		s.Do("GET /" + name)

		s.remover.AllowWeakerCheck = true
		outcome, err := s.deleteIfEmpty(target)
		check(t, err)
		printed{T: t, Text: outcome.WeakCheck}.Has(reason)
		s.isGone(name)
	}
}
