package lifecycle

import (
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/removal"
)

// Hold is a resource's turn to write its object.
type Hold struct {
	gate   *Gate
	object Object
	owner  ownership.Owner
	// seen is what the plan saw. It is nil in a create, and in a state that has recorded nothing yet.
	seen *ownership.Sighting

	unlock func()
	// record notes where the object now is. It is nil in a delete.
	record func()
	// isGone is set if the plan found that the server no longer has the object.
	isGone bool
}

// Release ends the turn. It may be called early, before a long wait, and then again.
func (h *Hold) Release() {
	h.unlock()
	if h.record != nil {
		h.record()
	}
}

// SetMembers says which databases a series has after its write.
func (h *Hold) SetMembers(names []string) {
	h.object.Contents.Databases = names
}

// Target returns one of the object's databases, as the plan saw it.
func (h *Hold) Target(name string) removal.Target {
	if h.seen != nil {
		return removal.Target{Name: name, Seen: *h.seen}
	}
	return removal.Target{
		Name: name,
		Seen: ownership.Sighting{URL: h.gate.client.URL(), Databases: h.object.Creations},
	}
}
