package rollout

import (
	"context"
	"fmt"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// Room holds the partitioned indexes that the resources of one run add to each database to Cloudant's limit.
// It only counts upwards, since a deletion may come after the others in an apply. The zero value has counted none.
type Room struct {
	// Forgets is for a provider that outlasts a plan, which judges each resource by itself.
	Forgets bool

	mu        sync.Mutex
	databases map[string]*indexCount
}

// Wish is the partitioned indexes that one resource wants.
type Wish struct {
	Database string
	// IsNewDatabase is set if the server does not have the database yet.
	IsNewDatabase  bool
	DesignDocument string
	// Index names one Mango index. Without it, Count is that of the whole design document.
	Index string
	Count int
}

// indexCount is one database's partitioned indexes. It is read from the server before the run has added any.
type indexCount struct {
	mu       sync.Mutex
	isLoaded bool
	total    int
	limit    int
	byDesign map[string]int
	mango    map[Index]bool
}

// Admit counts a wish, and fails if that takes a database on Cloudant over its limit. CouchDB has none.
func (r *Room) Admit(ctx context.Context, client *cloudant.Client, wish Wish) error {
	count := r.countOf(wish.Database)
	count.mu.Lock()
	defer count.mu.Unlock()
	if !count.isLoaded && !wish.IsNewDatabase {
		if err := count.load(ctx, client, wish.Database); err != nil {
			return cloudant.IgnoreNotFound(err)
		}
	}
	count.isLoaded = true

	if count.add(wish) == 0 || count.total <= count.limit {
		return nil
	}
	if isCloudant, err := client.IsCloudant(ctx); err != nil || !isCloudant {
		return err
	}
	return fmt.Errorf("with what else this plan adds, %q would have %d partitioned indexes, and Cloudant allows %d. "+
		"Give some of them partitioned = false, or remove others in an earlier apply", wish.Database, count.total, count.limit)
}

func (r *Room) countOf(database string) *indexCount {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.databases == nil || r.Forgets {
		r.databases = map[string]*indexCount{}
	}
	if r.databases[database] == nil {
		r.databases[database] = &indexCount{
			limit:    designdoc.MaxPartitionedIndexes,
			byDesign: map[string]int{},
			mango:    map[Index]bool{},
		}
	}
	return r.databases[database]
}

func (c *indexCount) load(ctx context.Context, client *cloudant.Client, database string) error {
	info, err := client.KnownDatabase(ctx, database)
	if err != nil {
		return err
	}
	documents, err := client.DesignDocuments(ctx, database)
	if err != nil {
		return err
	}
	c.total, c.limit = partitionedIndexUse(info, documents)
	for name, stored := range documents {
		document := designdoc.New(stored.Value)
		c.byDesign[name] = countPartitionedIndexes(document)
		if designdoc.IsReservedName(name) {
			c.total -= c.byDesign[name] // a staged copy goes when its rollout ends
		}
		for index := range document.MangoIndexes() {
			c.mango[Index{DesignDocument: name, Name: index}] = document.Partitioned(true)
		}
	}
	return nil
}

// add returns how many indexes a wish has added.
func (c *indexCount) add(wish Wish) int {
	added := max(0, wish.Count-c.byDesign[wish.DesignDocument])
	if at := (Index{DesignDocument: wish.DesignDocument, Name: wish.Index}); wish.Index != "" && !c.mango[at] {
		c.mango[at] = true
		added = 1
	}
	c.byDesign[wish.DesignDocument] += added
	c.total += added
	return added
}
