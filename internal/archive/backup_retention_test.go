package archive_test

import (
	"slices"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// takenBy takes a full backup as a resource does, and ages it.
func (v vault) takenBy(taker string, keepDays int64, age int) archive.Archive {
	v.T.Helper()
	made := v.BackUpWith(archive.BackupOptions{Retention: archive.Retention{Taker: taker, KeepDays: keepDays}})
	v.Age(age, made.Archive)
	return made.Archive
}

func (v vault) pruneAs(taker string, keeping archive.Keeping) []objectstore.Location {
	v.T.Helper()
	pruning, err := v.Archiver.Prune(v.T.Context(), v.takenBy(taker, keeping.Days, 0), keeping)
	check(v.T, err)
	return pruning.Removed
}

func TestABackupIsKeptAsLongAsItsTakerAsked(t *testing.T) {
	v := newVault(t)
	overAYear := v.takenBy("yearly", 365, 366)
	v.takenBy("yearly", 365, 300)
	v.takenBy("raised", 7, 20)
	v.takenBy("raised", 30, 1)
	lowered := v.takenBy("weekly", 90, 8)
	v.takenBy("weekly", 7, 6)
	byTheAction := v.takenBy("", 0, 366)
	v.takenBy("", 0, 300)
	unmarked := v.takenBy("", 0, 366)
	v.SetInManifest(unmarked, "retention", nil)

	equal(t, v.pruneAs("weekly", archive.Keeping{Days: 7}), []any{overAYear.At, lowered.At, byTheAction.At})
	equal(t, v.pruneAs("weekly", archive.Keeping{Days: 7, Inherits: true}), []any{unmarked.At})

	v.takenBy("for good", 0, 4000)
	equal(t, v.pruneAs("weekly", archive.Keeping{Days: 7}), []any{})
}

func TestTheLastChainOfADeletedDatabaseIsNeverPruned(t *testing.T) {
	v := newVault(t)
	older := v.Chain()
	last := v.Chain()
	short := v.Full()
	v.SetInManifest(short, "weaker_check", "the copies could not be told apart")
	time.Sleep(time.Second) // a creation is dated to the second
	v.Do("DELETE /orders")
	v.WithData("orders")
	successors := v.Full()
	v.Age(400, slices.Concat(older, last, []archive.Archive{short, successors})...)

	newest := v.Full()
	v.prune(newest)

	equal(t, v.Listed(), archivetest.URLsOf(slices.Concat(last, []archive.Archive{short, newest})...))
}

func TestBeforeGoesByWhenABackupEnded(t *testing.T) {
	v := newVault(t)
	good := v.Full()
	var damagedAt time.Time
	v.Proxy.Use(testenv.On(`/_changes$`, testenv.Times(1, testenv.First(func() {
		time.Sleep(time.Second) // a store dates its objects to the second
		damagedAt = time.Now()
		v.Edit("/orders/p:kept", object{"total": "damaged"})
	}))))
	damaged := v.Full()
	listedBefore := func(moment time.Time) []string {
		listing, err := archive.List(t.Context(), v.Archiver.Store, v.Archiver.Root, archive.Selection{Before: moment})
		check(t, err)
		return archivetest.URLsOf(listing.Archives()...)
	}
	equal(t, damaged.CreatedAt.Before(damagedAt), true)
	equal(t, listedBefore(damagedAt), archivetest.URLsOf(good))

	// Earlier releases did not record the end.
	v.SetInManifest(damaged, "ended_at", nil)
	equal(t, listedBefore(damagedAt), archivetest.URLsOf(good))
	equal(t, listedBefore(time.Now().Add(2*time.Second)), archivetest.URLsOf(good, damaged))
	v.Age(2, damaged) // as if it had been copied here long after
	equal(t, listedBefore(damagedAt), archivetest.URLsOf(damaged, good))
}

func TestABackupThatTheBucketWillDeleteTooSoon(t *testing.T) {
	v := newVault(t)
	keeping := func(days int64) archive.BackupOptions {
		options := archivetest.Nightly
		options.Retention.KeepDays = days
		return options
	}
	v.StoreProxy.Use(testenv.ExpiresIn(10))

	_, err := v.Archiver.Backup(t.Context(), "orders", keeping(11))
	failed(t, err).Has("before its 11 days are over", "keep_days = 10")
	equal(t, v.BackUpWith(keeping(10)).IsIncremental(), true)

	// The full backup of a chain goes first, so a new chain starts while it still has the days.
	v.StoreProxy.Use(testenv.On(`^HEAD .*Z-[a-z0-9]{10}\.jsonl\.gz$`, testenv.Times(1, testenv.ExpiresIn(9))))
	made, err := v.Archiver.Backup(t.Context(), "orders", keeping(10))
	check(t, err)
	equal(t, made.IsIncremental(), false)
}
