package removal

import (
	"fmt"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/archive"
)

func TestLaggingCopyIsNeverArchivedShort(t *testing.T) {
	s := onThreeNodes(t)
	targets := []Target{s.create("inserted"), s.create("updated")}
	old := s.Insert("updated", 150)
	s.CatchUp()
	s.Lag(0, func() {
		s.Insert("inserted", 200)
		s.Update("updated", old[:100])
	})

	// Each waits some seconds for the copy, so they go together.
	archiver := s.ArchiverAt(s.URL(), s.remover.Client)
	var inserted error
	var expiring sync.WaitGroup
	expiring.Go(func() { _, inserted = s.remover.ArchiveAndDelete(t.Context(), targets[0], archiver, archive.Expiry) })
	// Reading the updates by id may repair the copy, so this one is free to succeed.
	_, updated := s.remover.ArchiveAndDelete(t.Context(), targets[1], archiver, archive.Expiry)
	expiring.Wait()
	failed(t, inserted).
		Has("a copy lags behind the others", "The copies hold:", "n1@127.0.0.1:", "revisions, not the same as the first").
		Lacks("design documents")
	printed{T: t, Text: fmt.Sprint(updated)}.Lacks("design documents")
	equal(t, s.ArchivesOf("inserted"), []string{})
	s.OnlyWholeArchives("updated")
	s.Insert("inserted", 1)

	s.CatchUp()
	for _, target := range targets {
		equal(t, s.mustExpire(target).WeakCheck, "")
	}
	s.LostNothing("inserted", "updated")
	s.OnlyWholeArchives("inserted", "updated")
}
