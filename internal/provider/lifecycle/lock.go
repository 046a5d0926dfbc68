package lifecycle

import (
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/removal"
)

// Lock is a resource's sole right to write its object.
type Lock struct {
	gate   *Gate
	object Object
	owner  ownership.Owner
	// seen is what the plan saw. It is nil in a create, and in a state that has recorded nothing yet.
	seen *ownership.Sighting

	unlock func()
	// record stores where the object now is. It is nil in a delete.
	record func()
	// isGone is set if the plan found that the server no longer has the object.
	isGone bool
}

// Release gives the lock up. It may be called early, before a long wait, and then again.
func (l *Lock) Release() {
	l.unlock()
	if l.record != nil {
		l.record()
	}
}

// SetMembers says which databases a series has after its write.
func (l *Lock) SetMembers(names []string) {
	l.object.Contents.Databases = names
}

// Target returns one of the object's databases, as the plan saw it.
func (l *Lock) Target(name string) removal.Target {
	if l.seen != nil {
		return removal.Target{Name: name, Seen: *l.seen}
	}
	return removal.Target{
		Name: name,
		Seen: ownership.Sighting{URL: l.gate.client.URL(), Databases: l.object.Creations},
	}
}
