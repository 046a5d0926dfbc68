package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// clustered is an estate on three nodes, with a store for archives.
type clustered struct {
	archiving
	cluster *testenv.Cluster
	// written is what the application was told had been stored.
	written *receipts
}

func newClustered(t *testing.T) clustered {
	t.Helper()
	t.Parallel()
	return clusteredEstate(t)
}

func clusteredEstate(t *testing.T) clustered {
	t.Helper()
	cluster := testenv.ThreeNodes(t)
	return clustered{
		archiving: withStore(estateOn(t, cluster.CouchDB)),
		cluster:   cluster,
		written:   &receipts{byDatabase: map[string][]revision{}},
	}
}

// lag keeps the writes from one node's copies until catchUp.
func (c clustered) lag(node int, write func()) {
	c.T.Helper()
	check(c.T, c.cluster.Lag(c.T.Context(), c.cluster.Nodes[node], write))
}

func (c clustered) catchUp() {
	c.T.Helper()
	check(c.T, c.cluster.CatchUp(c.T.Context()))
}

type revision struct {
	ID  string `json:"id"`
	Rev string `json:"rev"`
}

// receipts holds every revision that was answered 201 or 202.
type receipts struct {
	mu         sync.Mutex
	byDatabase map[string][]revision
}

func (r *receipts) add(database string, stored ...revision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byDatabase[database] = append(r.byDatabase[database], stored...)
}

func (r *receipts) of(database string) []revision {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.byDatabase[database])
}

// tryWrite sends documents as an application would, and keeps the receipts of those that were stored.
func (c clustered) tryWrite(database string, documents []object) ([]revision, error) {
	body, err := json.Marshal(object{"docs": documents})
	if err != nil {
		return nil, err
	}
	var stored []revision
	if err := c.Server.Do(c.T.Context(), "POST /"+database+"/_bulk_docs", body, &stored); err != nil {
		return nil, err
	}
	// A refusal has no revision, unless it is that of a conflict.
	stored = slices.DeleteFunc(stored, func(r revision) bool { return r.Rev == "" })
	c.written.add(database, stored...)
	return stored, nil
}

func (c clustered) write(database string, documents []object) []revision {
	c.T.Helper()
	stored, err := c.tryWrite(database, documents)
	check(c.T, err)
	equal(c.T, len(stored), len(documents))
	return stored
}

// insert adds documents with ids of the server's choosing.
func (c clustered) insert(database string, count int) []revision {
	c.T.Helper()
	return c.write(database, slices.Repeat([]object{{"type": "order", "total": 5}}, count))
}

// update gives each of the revisions a successor, which changes no count.
func (c clustered) update(database string, revisions []revision) {
	c.T.Helper()
	var documents []object
	for _, old := range revisions {
		documents = append(documents, object{"_id": old.ID, "_rev": old.Rev, "type": "order", "total": 6})
	}
	c.write(database, documents)
}

// leaf is a revision with its ancestors.
type leaf struct {
	ID      string `json:"_id"`
	History struct {
		Start int      `json:"start"`
		IDs   []string `json:"ids"`
	} `json:"_revisions"`
}

// lackedBy returns those of the revisions that are none of the leaves, and none of their ancestors.
func lackedBy(leaves []leaf, revisions []revision) []revision {
	held := map[revision]bool{}
	for _, found := range leaves {
		for i, hash := range found.History.IDs {
			held[revision{ID: found.ID, Rev: fmt.Sprintf("%d-%s", found.History.Start-i, hash)}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(revisions), func(r revision) bool { return held[r] })
}

func (a archiving) archivesOf(database string) []string {
	a.T.Helper()
	return slices.DeleteFunc(a.archives(), func(key string) bool { return !strings.Contains(key, "/"+database+"/") })
}

func (a archiving) archivedLeaves(key string) (leaves []leaf) {
	a.T.Helper()
	for line := range strings.Lines(a.unzipped(key)) {
		if strings.HasPrefix(line, "[") {
			var batch []leaf
			check(a.T, json.Unmarshal([]byte(line), &batch))
			leaves = append(leaves, batch...)
		}
	}
	return leaves
}

// storedLeaves reads documents by id, from all three copies.
func (c clustered) storedLeaves(database string, revisions []revision) (leaves []leaf) {
	c.T.Helper()
	var wanted []object
	for _, r := range revisions {
		wanted = append(wanted, object{"id": r.ID})
	}
	body, err := json.Marshal(object{"docs": wanted})
	check(c.T, err)
	var answer struct {
		Results []struct{ Docs []struct{ OK leaf } }
	}
	check(c.T, c.Server.Do(c.T.Context(), "POST /"+database+"/_bulk_get?revs=true&r=3", body, &answer))
	for _, result := range answer.Results {
		for _, found := range result.Docs {
			leaves = append(leaves, found.OK)
		}
	}
	return leaves
}

// lost returns the acknowledged revisions that are neither in a database nor in its newest archive.
func (c clustered) lost(database string) []revision {
	c.T.Helper()
	written := c.written.of(database)
	if len(written) == 0 {
		return nil
	}
	if c.Status("GET /"+database) == http.StatusOK {
		return lackedBy(c.storedLeaves(database, written), written)
	}
	keys := c.archivesOf(database)
	if len(keys) == 0 {
		return written
	}
	return lackedBy(c.archivedLeaves(keys[len(keys)-1]), written)
}

func (c clustered) lostNothing(databases ...string) {
	c.T.Helper()
	for _, database := range databases {
		if lost := c.lost(database); len(lost) > 0 {
			c.T.Fatalf("%s lost %d acknowledged revisions, such as %v", database, len(lost), lost[0])
		}
	}
}

// onlyWholeArchives checks every file that has a manifest, and not just the newest.
func (c clustered) onlyWholeArchives(databases ...string) {
	c.T.Helper()
	for _, database := range databases {
		for _, key := range c.archivesOf(database) {
			if lacking := lackedBy(c.archivedLeaves(key), c.written.of(database)); len(lacking) > 0 {
				c.T.Fatalf("%s has a manifest, and lacks %d revisions", key, len(lacking))
			}
		}
	}
}

// first runs an action when a request arrives, and then lets the request through.
func first(action func()) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		action()
		next.ServeHTTP(w, r)
	}
}
