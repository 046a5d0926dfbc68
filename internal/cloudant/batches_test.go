package cloudant

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// timeWrites stores documents, and returns how long that took and the most that one request carried.
func timeWrites(t *testing.T, count int, prepare func(*Client)) (took time.Duration, largest int) {
	t.Helper()
	c, server := mocked(t, respond(201, "[]"))
	prepare(c)
	start := time.Now()
	check(t, c.PutRevisions(t.Context(), "db", slices.Repeat([][]byte{[]byte("{}")}, count), true))
	for _, sent := range server.seen {
		largest = max(largest, strings.Count(string(sent.body), "{}"))
	}
	return time.Since(start).Round(time.Millisecond), largest
}

func TestAnUnpacedBulkWriteIsOneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took, largest := timeWrites(t, 500, func(*Client) {})
		equal(t, took, 0)
		equal(t, largest, 500)
	})
}

func TestTheUsersLimitOnDocuments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took, largest := timeWrites(t, 510, func(c *Client) { c.documentLimits = newDocumentLimits(100) })
		equal(t, took, 5*time.Second)
		equal(t, largest, 10)
	})
}

func TestALanePacesByTheDocument(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took, largest := timeWrites(t, 605, func(c *Client) {
			l := c.throttle.laneOf("")
			l.pacedSince = time.Now()
			l.lastDue = time.Now().Add(-time.Second / 30)
			l.pace = 150
			l.ceiling = 150
		})
		equal(t, took, 4*time.Second)
		equal(t, largest, 5)
	})
}
