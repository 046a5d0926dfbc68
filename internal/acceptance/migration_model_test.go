package acceptance

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/testenv"
)

// An edit of box moves a document to another database, and one of user to another id.
const intoBoxes = `if (doc.box === "none") return null;
  return { database: "box_" + doc.box, id: source + "/" + doc.user + ":" + doc._id };`

var (
	boxSources = []string{"left", "right"}
	boxes      = []string{"box_a", "box_b", "box_c"}
)

func boxModel(source string, winner heldLeaf) (string, string) {
	if winner.Box == "none" {
		return "", ""
	}
	return "box_" + winner.Box, source + "/" + winner.User + ":" + winner.ID
}

// Without the CLI, a seed has time for many copies, each cut off at a request of its own.
func TestMigrationAgainstAModel(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(t *testing.T, seed int) {
		e := estateOn(t, testenv.Server(t))
		e.create(append(boxSources, boxes...)...)
		app := newApplication(e, seed, boxSources)
		start := func(place string) migration.Migration {
			client, err := cloudant.New(cloudant.Settings{
				URL:      e.Proxy.URL,
				Username: e.Server.Username,
				Password: e.Server.Password,
			})
			check(t, err)
			return migration.Migration{
				Client:   client,
				Name:     "move",
				Sources:  boxSources,
				Targets:  boxes,
				Place:    "function (doc, source) { " + place + " }",
				Progress: func(string) {},
			}
		}

		for range 12 {
			app.burst(12)
			place := pick(app.random, intoBoxes, intoBoxes, intoBoxes,
				`return { database: "box_a", id: source + "/ann:" + doc._id };`)
			ctx, cancel := context.WithCancel(t.Context())
			e.Proxy.Use(atRequest(1+app.random.IntN(45), testenv.AfterServing(
				func(http.ResponseWriter, *http.Request, http.Handler) { cancel() })))
			_, err := start(place).Copy(ctx, nil)
			if ctx.Err() == nil {
				check(t, err)
			}
			cancel()
		}

		e.Proxy.Use()
		app.burst(12)
		result, err := start(intoBoxes).Cutover(t.Context(), nil)
		check(t, err)
		expected, copied, skipped := e.expectedOf(boxSources, boxModel)
		e.holdExactly(boxes, expected)
		equal(t, result.Copied, copied)
		equal(t, result.Skipped["left"]+result.Skipped["right"], skipped)
	})
}

// atRequest applies a layer to the request with that number.
func atRequest(number int, layer testenv.Layer) testenv.Layer {
	var requests atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if requests.Add(1) == int64(number) {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}
