package archive

import (
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
)

const (
	// A larger reply is asked for again in parts, which bounds memory whatever the documents' size.
	maxReplyBytes = 4 << 20
	// aimedReplyBytes leaves room for documents that are larger than the average.
	aimedReplyBytes = maxReplyBytes / 2
	// regrowth is slow, since each time that a portion is too large may cost a minute.
	regrowth = 1.03
)

// portion is how many documents to ask the server for at once. It builds a whole reply in memory.
type portion struct {
	mu        sync.Mutex
	documents float64
}

// portionOfBodies starts from the average size of a database's documents, with their attachments.
func portionOfBodies(database cloudant.Database) *portion {
	average := float64(max(database.Sizes.External, 1)) / float64(max(database.Documents, 1))
	return &portion{documents: min(aimedReplyBytes/average, maxPageRows)}
}

// size returns 0 if even one document is likely to be too much.
func (p *portion) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return int(p.documents)
}

// shrink records that so many documents were too much.
func (p *portion) shrink(tried int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.documents = min(p.documents, max(float64(tried)/4, 1))
}

// grow records a request that went well.
func (p *portion) grow() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.documents = min(p.documents*regrowth, maxPageRows)
}
