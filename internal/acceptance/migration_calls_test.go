package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/migration"
)

// mover runs a migration from old to new by Go calls, which cost far less than an apply.
type mover struct {
	*estate
	place  string
	skip   []string
	record migration.Record
}

func newMover(t *testing.T, place string) *mover {
	t.Helper()
	return moverOn(newEstate(t), place)
}

func moverOn(e *estate, place string) *mover {
	e.T.Helper()
	e.create("old", "new")
	if place != "" {
		place = "function (doc, source) { " + place + " }"
	}
	return &mover{estate: e, place: place}
}

// work is the migration as a new process has it.
func (m *mover) work() migration.Migration {
	return migration.Migration{
		Client:   m.freshClient(),
		Name:     "move",
		Sources:  fromOld,
		Targets:  []string{"new"},
		Place:    m.place,
		SkipLate: m.skip,
		Progress: func(string) {},
	}
}

func (m *mover) keep(result migration.Result, err error) migration.Result {
	m.T.Helper()
	check(m.T, err)
	m.record = result.Record
	return result
}

func (m *mover) copy() migration.Result {
	m.T.Helper()
	return m.keep(m.work().Copy(m.T.Context(), nil))
}

func (m *mover) cutOver() migration.Result {
	m.T.Helper()
	return m.keep(m.work().Cutover(m.T.Context(), nil))
}

func (m *mover) lapses() migration.Lapses {
	m.T.Helper()
	lapses, _, err := m.work().Watch(m.T.Context(), m.record)
	check(m.T, err)
	return lapses
}

func (m *mover) copyLate() (migration.Result, error) {
	return m.work().CopyLateWrites(m.T.Context(), m.record)
}

// takeFenceOff does what a script does that writes a source's access list.
func (e *estate) takeFenceOff(source string) {
	e.T.Helper()
	e.Do("PUT /"+source+"/_security", `{"members":{"roles":["_admin"]}}`)
	e.Eventually("the fence is off", func() bool { return e.takesWrites(source) })
}

// lapseTurn ages the turn of a killed run, which spares a test the wait for that.
func (e *estate) lapseTurn(target string) {
	e.T.Helper()
	// A node may be going down meanwhile. The next run then waits for the turn, as it would anyway.
	path := "/" + target + "/_local/terraform-turn-move"
	var note object
	if e.Server.Do(e.T.Context(), "GET "+path+"?r=3", nil, &note) == nil {
		note["renewed_at"] = "2020-01-01T00:00:00Z"
		_ = e.Server.Do(e.T.Context(), "PUT "+path, []byte(jsonvalue.From(note).String()), nil)
	}
}
