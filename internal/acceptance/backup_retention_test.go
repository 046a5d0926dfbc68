package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
)

// takenBy takes a full backup as a resource does, and ages it.
func (v vault) takenBy(taker string, keepDays int64, age int) archive.Archive {
	v.T.Helper()
	made := v.backUpWith(archive.BackupOptions{Retention: archive.Retention{Taker: taker, KeepDays: keepDays}})
	v.age(age, made.Archive)
	return made.Archive
}

func (v vault) pruneAs(taker string, keeping archive.Keeping) []objectstore.Location {
	v.T.Helper()
	pruning, err := v.archiver.Prune(v.T.Context(), v.takenBy(taker, keeping.Days, 0), keeping)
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
	v.setInManifest(unmarked, "retention", nil)

	equal(t, v.pruneAs("weekly", archive.Keeping{Days: 7}), []any{overAYear.At, lowered.At, byTheAction.At})
	equal(t, v.pruneAs("weekly", archive.Keeping{Days: 7, Inherits: true}), []any{unmarked.At})

	v.takenBy("for good", 0, 4000)
	equal(t, v.pruneAs("weekly", archive.Keeping{Days: 7}), []any{})
}

func TestTwoConfigurationsShareAFolder(t *testing.T) {
	yearly := newVault(t)
	weekly := withStore(estateOn(t, yearly.Server))
	weekly.setenv("CLOUDANT_URL=" + yearly.Proxy.URL)
	yearly.config(yearly.backup(1, `keep_days = 365`)).ok("apply")
	kept := yearly.newest()
	weekly.config(yearly.backup(1, `keep_days = 7`)).ok("apply")
	yearly.age(8, kept, yearly.newest())

	weekly.config(yearly.backup(2, `keep_days = 7`)).ok("apply")

	equal(t, yearly.listed(), urlsOf(kept, yearly.newest()))
}

func TestTheLastChainOfADeletedDatabaseIsNeverPruned(t *testing.T) {
	v := newVault(t)
	older := v.chain()
	last := v.chain()
	short := v.full()
	v.setInManifest(short, "weaker_check", "the copies could not be told apart")
	time.Sleep(time.Second) // a creation is dated to the second
	v.remake("orders")
	successors := v.full()
	v.age(400, slices.Concat(older, last, []archive.Archive{short, successors})...)

	newest := v.full()
	v.prune(newest)

	equal(t, v.listed(), urlsOf(slices.Concat(last, []archive.Archive{short, newest})...))
}

func TestBeforeGoesByWhenABackupEnded(t *testing.T) {
	v := newVault(t)
	good := v.full()
	var damagedAt time.Time
	v.Proxy.Use(testenv.On(`/_changes$`, testenv.Times(1, first(func() {
		time.Sleep(time.Second) // a store dates its objects to the second
		damagedAt = time.Now()
		v.Edit("/orders/p:kept", object{"total": "damaged"})
	}))))
	damaged := v.full()
	listedBefore := func(moment time.Time) []string {
		listing, err := archive.List(t.Context(), v.archiver.Store, v.archiver.Root, archive.Selection{Before: moment})
		check(t, err)
		return urlsOf(listing.Archives()...)
	}
	equal(t, damaged.CreatedAt.Before(damagedAt), true)
	equal(t, listedBefore(damagedAt), urlsOf(good))

	// Earlier releases did not record the end.
	v.setInManifest(damaged, "ended_at", nil)
	equal(t, listedBefore(damagedAt), urlsOf(good))
	equal(t, listedBefore(time.Now().Add(2*time.Second)), urlsOf(good, damaged))
	v.age(2, damaged) // as if it had been copied here long after
	equal(t, listedBefore(damagedAt), urlsOf(damaged, good))
}

func TestABackupThatTheBucketWillDeleteTooSoon(t *testing.T) {
	v := newVault(t)
	keeping := func(days int64) archive.BackupOptions {
		options := nightly
		options.Retention.KeepDays = days
		return options
	}
	v.store.Use(testenv.ExpiresIn(10))

	_, err := v.archiver.Backup(t.Context(), "orders", keeping(11))
	failed(t, err).Has("before its 11 days are over", "keep_days = 10")
	equal(t, v.backUpWith(keeping(10)).IsIncremental(), true)

	// The full backup of a chain goes first, so a new chain starts while it still has the days.
	v.store.Use(testenv.On(`^HEAD .*Z-[a-z0-9]{10}\.jsonl\.gz$`, testenv.Times(1, testenv.ExpiresIn(9))))
	made, err := v.archiver.Backup(t.Context(), "orders", keeping(10))
	check(t, err)
	equal(t, made.IsIncremental(), false)
}

func TestAFileWithAnIDTwiceIsRefused(t *testing.T) {
	folder := t.TempDir()
	for content, repeated := range map[string]string{
		`[{"_id":"lamp","price":10},{"_id":"desk"}] [{"_id":"lamp","price":12},{"_id":"desk","_deleted":true}]`: "lamp",
		`[{"_id":"lamp","price":10}] [{"_id":"lamp","_rev":"2-b","price":12}]`:                                  "lamp",
		`[{"_id":"desk","_rev":"1-a"}] [{"_id":"desk","_rev":"2-b","_deleted":true}]`:                           "desk",
		`[{"_id":"lamp","price":10}] [{"_id":"lamp","price":10}]`:                                               "",
		`[{"_id":"lamp","_rev":"1-a"},{"_id":"lamp","_rev":"1-b"}]`:                                             "",
		`[{"_id":"desk","_rev":"1-a"},
		  {"_id":"desk","_rev":"2-b","_deleted":true,"_revisions":{"start":2,"ids":["b","a"]}}]`: "",
	} {
		file := filepath.Join(folder, "export.json")
		check(t, os.WriteFile(file, []byte(content), 0o600))
		at, err := objectstore.ParseLocation("file://" + file)
		check(t, err)
		store, err := objectstore.Settings{}.Open(at)
		check(t, err)

		_, err = archive.OpenSource(t.Context(), store, at)
		if repeated == "" {
			check(t, err)
		} else {
			failed(t, err).Has(fmt.Sprintf("the id %q more than once", repeated))
		}
	}
}
