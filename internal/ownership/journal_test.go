package ownership

import (
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

func sampleAttempt() Attempt {
	return Attempt{
		AskedAt:   time.Unix(1000, 0).UTC(),
		Allowance: time.Second,
		Made:      &cloudant.Creation{ID: "1001"},
	}
}

// nextRunFinds returns what another process would read of a create.
func nextRunFinds(subject ...string) *Attempt {
	return new(Journal).Entry(subject...).Unfinished()
}

// leaveNote writes the note of a create, and returns its path.
func leaveNote(t *testing.T, subject, text string) string {
	t.Helper()
	path := new(Journal).Entry(subject).path
	if err := writeNote(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheNextRunFindsTheLastAttempt(t *testing.T) {
	useCache(t, t.TempDir())
	want := sampleAttempt()
	entry := new(Journal).Entry("orders")
	entry.Record(t.Context(), Attempt{AskedAt: time.Unix(900, 0)})
	entry.Record(t.Context(), want)
	if got := nextRunFinds("orders"); !reflect.DeepEqual(got, &want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestANoteBelongsToOneSubjectAndOneDirectory(t *testing.T) {
	useCache(t, t.TempDir())
	new(Journal).Entry("a", "b").Record(t.Context(), sampleAttempt())
	if nextRunFinds("a", "b") == nil {
		t.Fatal("there is no note")
	}
	for _, other := range [][]string{{"a"}, {"ab"}, {"a b"}, {`a" "b`}, {"b", "a"}} {
		if nextRunFinds(other...) != nil {
			t.Errorf("%q finds the note", other)
		}
	}
	t.Chdir(t.TempDir())
	if nextRunFinds("a", "b") != nil {
		t.Error("another directory finds the note")
	}
}

func TestStoredNotesAreReadUnlessDamaged(t *testing.T) {
	useCache(t, t.TempDir())
	for text, want := range map[string]*Attempt{
		`{"asked_at":"1970-01-01T00:16:40Z"}`: {AskedAt: time.Unix(1000, 0).UTC()},
		`{"made":{"id":"1001"}}`:              {Made: &cloudant.Creation{ID: "1001"}},
		`{"asked_at":"1970-01`:                nil,
		`{"asked_at":"soon"}`:                 nil,
	} {
		leaveNote(t, "orders", text)
		if got := nextRunFinds("orders"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}

func TestCloseRemovesOnlyTheNotesOfFinishedCreates(t *testing.T) {
	useCache(t, t.TempDir())
	var journal Journal
	for _, subject := range []string{"finished", "failed", "begun again"} {
		journal.Entry(subject).Record(t.Context(), sampleAttempt())
	}
	journal.Entry("finished").Finish()
	journal.Entry("begun again").Finish()
	journal.Entry("begun again").Record(t.Context(), sampleAttempt())
	journal.Close()

	for subject, want := range map[string]bool{
		"finished":    false,
		"failed":      true,
		"begun again": true,
	} {
		if got := nextRunFinds(subject); (got != nil) != want {
			t.Errorf("%s: got %+v", subject, got)
		}
	}
}

// A kill may come between the end of a create and Terraform's saving of the state.
func TestAFinishedCreateIsAtFirstUnfinishedForTheNextRun(t *testing.T) {
	useCache(t, t.TempDir())
	// The bubble's clock stands still, so the grace cannot run out.
	synctest.Test(t, func(t *testing.T) {
		entry := new(Journal).Entry("orders")
		entry.Record(t.Context(), sampleAttempt())
		entry.Finish()
		if got := entry.Unfinished(); got != nil {
			t.Errorf("this run finds %+v", got)
		}
		if nextRunFinds("orders") == nil {
			t.Error("the note is gone already")
		}
	})
}
