package ownership

import (
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

const (
	// clockError allows for the server's time, which is known to the second, and for its nodes' clocks.
	clockError = 2 * time.Second
	// createTime is how long after a request the server may date the database that it made.
	createTime = 5 * time.Second
)

// Attempt is what a run knew of a database that it set out to create.
type Attempt struct {
	// AskedAt is the server's time when the request went out.
	AskedAt time.Time `json:"asked_at,omitzero"`
	// Allowance is further time that the request may have spent behind others.
	Allowance time.Duration `json:"allowance,omitzero"`
	// Made is set once the run has seen the database.
	Made *cloudant.Creation `json:"made,omitempty"`
}

// Explains reports whether a database is the one that the attempt made. A run that was
// killed before it saw the database can claim only one from the moment of its request,
// and so none on a server that does not date its databases.
func (a *Attempt) Explains(creation cloudant.Creation) bool {
	switch {
	case a == nil:
		return false
	case a.Made != nil:
		return a.Made.IsSame(creation)
	default:
		return creation.IsBetween(a.AskedAt.Add(-clockError), a.AskedAt.Add(createTime+a.Allowance))
	}
}
