package removal

import (
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/testenv"
)

func TestAWriteInFlightGoesIntoTheArchive(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	s.fill("orders", 5)
	archiver, store := s.archiver()
	upload, err := s.Server.BeginUpload(t.Context(), "orders", "slow", "")
	check(t, err)
	store.Use(once(`^PUT .*\.manifest\.json$`, func() {
		if upload.Finish() == "" {
			t.Error("the write in flight was refused")
		}
	}))

	outcome, err := s.remover.ArchiveAndDelete(t.Context(), target, archiver, archive.Expiry)

	check(t, err)
	s.isGone("orders")
	if made := s.hasOneArchive(archiver, 6); outcome.Archive != made.At.String() {
		t.Errorf("the outcome names %s", outcome.Archive)
	}
}

func TestAWriteSinceTheCallersComparisonStopsTheDeletion(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	archiver, _ := s.archiver()
	var err error
	target.Compared, err = copies.Read(t.Context(), []copies.Feed{copies.AnyCopy(s.remover.Client, "orders")})
	check(t, err)
	s.fill("orders", 1)

	_, err = s.remover.ArchiveAndDelete(t.Context(), target, archiver, archive.Expiry)

	failed(t, err).Has("after it was compared")
	s.takesWrites("orders")
}

func TestAnArchiveThatTheBucketWillDeleteKeepsItsDatabase(t *testing.T) {
	s := onOneNode(t)
	target := s.create("orders")
	s.fill("orders", 5)
	archiver, store := s.archiver()

	for _, told := range []string{`^(PUT|POST) `, `^HEAD `} {
		store.Use(testenv.On(told, testenv.ExpiresIn(2)))
		_, err := s.remover.ArchiveAndDelete(t.Context(), target, archiver, archive.Expiry)
		failed(t, err).Has("allow_expiration = true")
		s.takesWrites("orders")
		if left := s.archives(archiver); len(left) > 0 {
			t.Fatalf("%s was left", left[0].At)
		}
	}

	archiver.AllowExpiration = true
	_, err := s.remover.ArchiveAndDelete(t.Context(), target, archiver, archive.Expiry)
	check(t, err)
	s.isGone("orders")
	s.hasOneArchive(archiver, 5)
}

func TestEveryCopyIsReadWhereShardsAreHiddenOrHalfSplit(t *testing.T) {
	s := onThreeNodes(t)
	s.create("split")
	check(t, s.Cluster.Nodes[0].SplitShard(t.Context(), "split"))
	// The plan comes after the split, which gives a copy a new file.
	targets := []Target{s.create("even"), s.target("split")}
	s.Lag(0, func() {
		s.fill("even", 60)
		s.fill("split", 60)
	})
	s.Proxy.Use(testenv.On(`^GET /even/`, testenv.HideShards))

	check(t, parallel.Each(t.Context(), targets, func(target Target) error {
		archiver, _ := s.archiver()
		_, err := s.remover.ArchiveAndDelete(t.Context(), target, archiver, archive.Expiry)
		failed(t, err).Has("a copy lags behind the others")
		return nil
	}))

	s.CatchUp()
	s.Proxy.Use(testenv.HideShards)
	for _, target := range targets {
		archiver, _ := s.archiver()
		outcome, err := s.remover.ArchiveAndDelete(t.Context(), target, archiver, archive.Expiry)
		check(t, err)
		s.isGone(target.Name)
		if made := s.hasOneArchive(archiver, 60); made.HadWeakerCheck() || outcome.WeakCheck != "" {
			t.Errorf("%s had the weaker check: %s", target.Name, outcome.WeakCheck)
		}
	}
}

func TestTheWeakerCheckMustBeAllowed(t *testing.T) {
	s := onThreeNodes(t)
	s.Proxy.Use(testenv.OpaqueSequences)
	empty := s.create("empty")
	full := s.create("orders")
	s.fill("orders", 5)
	s.CatchUp()
	archiver, _ := s.archiver()

	_, err := s.remover.DeleteIfEmpty(t.Context(), empty)
	failed(t, err).Has("allow_weaker_check = true")
	_, err = s.remover.ArchiveAndDelete(t.Context(), full, archiver, archive.Expiry)
	failed(t, err).Has("allow_weaker_check = true")
	s.takesWrites("empty")
	s.takesWrites("orders")

	s.remover.AllowWeakerCheck = true
	_, err = s.remover.DeleteIfEmpty(t.Context(), empty)
	check(t, err)
	outcome, err := s.remover.ArchiveAndDelete(t.Context(), full, archiver, archive.Expiry)
	check(t, err)
	s.isGone("empty")
	s.isGone("orders")
	if made := s.hasOneArchive(archiver, 5); !made.HadWeakerCheck() || outcome.WeakCheck == "" {
		t.Error("the weaker check is not on record")
	}
}
