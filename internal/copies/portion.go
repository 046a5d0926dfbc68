package copies

import (
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
)

const (
	// MaxReplyBytes bounds memory whatever the documents' size. A larger reply is asked for again in parts.
	MaxReplyBytes = 4 << 20
	// aimedReplyBytes leaves room for documents that are larger than the average.
	aimedReplyBytes = MaxReplyBytes / 3
	// regrowth is slow, since each time that a portion is too large may cost a minute.
	regrowth = 1.03
)

// Portion is how many documents one request should have. The server builds a whole reply in memory.
type Portion struct {
	mu        sync.Mutex
	documents float64
	most      float64
}

// NewPortion starts at the most that is ever wanted.
func NewPortion(most int) *Portion {
	return &Portion{documents: float64(most), most: float64(most)}
}

// PortionOfBodies starts from the average size of a database's documents, with their attachments.
func PortionOfBodies(database cloudant.Database, most int) *Portion {
	average := float64(max(database.Sizes.External, 1)) / float64(max(database.Documents, 1))
	portion := NewPortion(most)
	portion.documents = min(portion.documents, aimedReplyBytes/average)
	return portion
}

// Size returns 0 if even one document is likely to be too much.
func (p *Portion) Size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return int(p.documents)
}

// Shrink records that so many documents were too much.
func (p *Portion) Shrink(tried int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.documents = min(p.documents, max(float64(tried)/4, 1))
}

// Grow records a request that went well.
func (p *Portion) Grow() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.documents = min(p.documents*regrowth, p.most)
}
