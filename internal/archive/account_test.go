package archive_test

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// nights backs up an account again and again, as one resource does.
type nights struct {
	vault
	job archive.AccountBackup
}

func nightsOn(s site, keeping archive.Keeping, patterns ...string) *nights {
	s.T.Helper()
	options := archivetest.Nightly
	options.Retention = archive.Retention{Taker: "nightly", KeepDays: keeping.Days, KeepDepartedDays: keeping.DepartedDays}
	return &nights{vault: vaultOf(s, s.URL()), job: archive.AccountBackup{
		Patterns: archive.Patterns{Include: patterns},
		Options:  options,
		Previous: map[string]objectstore.Location{},
		Keeping:  keeping,
		Lock:     func(context.Context, string) (func(), error) { return func() {}, nil },
	}}
}

// night is one backup of the account.
type night struct {
	archive.AccountResult
	of map[string]archive.Outcome
	// written and failed are names of databases.
	written []string
	failed  []string
}

// try runs with a client of its own, as an apply does.
func (n *nights) try() night {
	n.T.Helper()
	n.job.Archiver = n.ArchiverAt(n.URL(), archivetest.NewClient(n.Account, cloudant.Settings{}))
	n.job.AllowWeakerCheck = n.Archiver.AllowWeakerCheck
	result, err := n.job.Run(n.T.Context())
	check(n.T, err)

	done := night{AccountResult: result, of: map[string]archive.Outcome{}}
	for _, outcome := range result.Outcomes {
		check(n.T, outcome.PruneErr)
		done.of[outcome.Name] = outcome
		switch {
		case outcome.Err != nil:
			done.failed = append(done.failed, outcome.Name)
		case outcome.IsGone:
			delete(n.job.Previous, outcome.Name)
		case !outcome.IsUnchanged:
			done.written = append(done.written, outcome.Name)
			n.job.Previous[outcome.Name] = outcome.Backup.At
		}
	}
	return done
}

// writes runs a night that must succeed, and take a backup of just these databases.
func (n *nights) writes(databases ...string) night {
	n.T.Helper()
	done := n.try()
	for _, name := range done.failed {
		check(n.T, done.of[name].Err)
	}
	equal(n.T, strings.Join(done.written, " "), strings.Join(databases, " "))
	return done
}

func (n *nights) objects() []objectstore.Location {
	n.T.Helper()
	objects, err := n.Archiver.Store.List(n.T.Context(), n.Archiver.Root)
	check(n.T, err)
	return objects
}

// pass makes all that is in the store older.
func (n *nights) pass(days int) {
	n.T.Helper()
	n.Age(days, n.listing(archive.Selection{}).Archives()...)
	const layout = "20060102T150405.000Z.departed"
	for _, at := range n.objects() {
		if foundAt, err := time.Parse(layout, path.Base(at.Path)); err == nil {
			n.PutObject(at.Join("..", foundAt.AddDate(0, 0, -days).Format(layout)), n.Object(at))
			n.RemoveObjects(at)
		}
	}
}

func (n *nights) listing(only archive.Selection) archive.Listing {
	n.T.Helper()
	listing, err := archive.List(n.T.Context(), n.Archiver.Store, n.Archiver.Root, only)
	check(n.T, err)
	return listing
}

func (n *nights) has(made archive.Archive) bool { return slices.Contains(n.Listed(), made.At.String()) }

func TestPatternsChoose(t *testing.T) {
	all := []string{"_replicator", "_users", "a/_replicator", "events_1", "events_2", "orders", "terraform-drill-0a"}
	for want, patterns := range map[string]archive.Patterns{
		"events_1 events_2 orders": {Include: []string{"*"}},
		"_users events_2":          {Include: []string{"events_*", "_users"}, Exclude: []string{"*_1"}},
		"a/_replicator":            {Include: []string{"_*", "a/*", "a/_replicator", "events"}},
	} {
		equal(t, strings.Join(patterns.Choose(all), " "), want)
	}
	patterns := archive.Patterns{Include: []string{"_*", "event_*", "orders", "events_*"}, Exclude: []string{"orders"}}
	equal(t, patterns.Unmatched(all), []string{"_*", "event_*", "orders"})
}

func TestOnlyWhatChangedGetsAFile(t *testing.T) {
	for _, incremental := range []bool{true, false} {
		t.Run(fmt.Sprint("incremental ", incremental), func(t *testing.T) {
			n := nightsOn(onOneNode(t), archive.Keeping{Days: 35}, "*")
			n.job.Options.Incremental = incremental
			n.WithData("access", "again", "edited", "idle", "purged")
			n.writes("access", "again", "edited", "idle", "purged")

			before := n.objects()
			n.Proxy.Requests()
			n.writes()
			equal(t, n.objects(), before)
			expect.Between(t, len(n.Proxy.Requests()), 2, 3)

			n.Do("PUT /access/_security", `{"members":{"names":["ann"]}}`)
			n.Do("DELETE /again")
			n.WithData("again", "new")
			n.Edit("/edited/p:kept", object{"total": 6})
			n.Do("POST /purged/_purge", fmt.Sprintf(`{"p:kept":[%q]}`, n.Rev("/purged/p:kept")))
			done := n.writes("access", "again", "edited", "new", "purged")
			equal(t, done.of["access"].Backup.Database.Security.Members.Names, []string{"ann"})
			equal(t, done.of["edited"].Backup.IsIncremental(), incremental)

			n.pass(400)
			n.writes()
			n.mustRestore(n.job.Previous["idle"].String(), "copy")
			n.sameLeaves("copy", "idle")
		})
	}
}

func TestAServerWithOpaqueSequencesIsAskedForChanges(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{}, "*")
	n.Proxy.Use(testenv.OpaqueSequences)
	n.WithData("access", "edited", "idle")
	n.writes("access", "edited", "idle")
	n.writes()

	n.Do("PUT /access/_security", `{"members":{"names":["ann"]}}`)
	n.Edit("/edited/p:kept", object{"total": 6})
	n.writes("access", "edited")
}

func TestAnIdleDatabaseGetsANewBackupIfItsOldOneWillNotDo(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{Days: 35}, "*")
	n.WithData("damaged", "idle", "missing")
	first := n.writes("damaged", "idle", "missing")

	n.PutObject(first.of["damaged"].Backup.At, "junk")
	n.RemoveObjects(first.of["missing"].Backup.At, archivetest.ManifestOf(first.of["missing"].Backup.Archive))
	done := n.writes("damaged", "missing")
	failed(t, done.of["damaged"].Backup.Damage).Has("does not have the checksum")
	failed(t, done.of["missing"].Backup.Damage).Has(first.of["missing"].Backup.At.String() + " is missing")

	n.job.Options.Retention.KeepDays = 90
	n.writes("damaged", "idle", "missing")
	check(t, n.Keys.EncryptTo(archivetest.NewKeyPair(t).Public))
	n.writes("damaged", "idle", "missing")
	n.writes()
}

func TestAFullBackupWarnsOfTheLossOfTheOneBefore(t *testing.T) {
	v := newVault(t)
	first := v.Full()
	second := v.BackUpWith(archive.BackupOptions{Previous: first.At})
	check(t, second.Damage)

	v.RemoveObjects(second.At)
	failed(t, v.BackUpWith(archive.BackupOptions{Previous: second.At}).Damage).Has(second.At.String() + " is missing")
}

func TestTheBackupOfAnIdleYearLastsItsDaysFromTheFirstChange(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{Days: 35}, "*")
	n.WithData("orders")
	good := n.writes("orders").of["orders"].Backup.Archive
	n.pass(365)

	n.Remove("/orders/p:kept")
	n.writes("orders")
	n.pass(34)
	n.writes()
	equal(t, len(n.pruneAs("another", archive.Keeping{Days: 1})), 0)
	equal(t, n.has(good), true)

	n.pass(2)
	n.try()
	equal(t, n.has(good), false)
}

func TestADepartedDatabaseKeepsItsLastChainForItsDays(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{Days: 10, DepartedDays: 90}, "*")
	n.WithData("gone", "orders")
	older := n.writes("gone", "orders").of["gone"].Backup.Archive
	n.pass(8)
	n.Do("POST /gone", `{}`)
	last := n.writes("gone").of["gone"].Backup.Archive
	n.pass(5)
	beforeItWent := archive.Selection{Before: time.Now()}

	n.Do("DELETE /gone")
	departed := n.writes().of["gone"].Pruning.Departed
	equal(t, len(departed), 1)
	equal(t, departed[0].At, last.At)
	equal(t, n.listing(archive.Selection{}).DepartureOf(departed[0].Archive), departed[0].FoundAt)
	equal(t, n.listing(beforeItWent).DepartureOf(departed[0].Archive).IsZero(), true)
	equal(t, n.has(older), true)

	n.pass(89)
	equal(t, len(n.writes().of["gone"].Pruning.Departed), 1)
	equal(t, []bool{n.has(older), n.has(last)}, []bool{false, true})

	n.pass(2)
	equal(t, len(n.writes().of["gone"].Pruning.Departed), 0)
	equal(t, len(n.objects()), 2) // those of orders
}

func TestWithoutDepartedDaysTheLastChainStays(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{Days: 1}, "*")
	n.WithData("again", "gone")
	first := n.writes("again", "gone")
	time.Sleep(time.Second) // a creation's id is its second
	n.Do("DELETE /again")
	n.Do("DELETE /gone")
	n.WithData("again")
	n.writes("again")

	n.pass(1000)
	done := n.writes()
	for _, name := range []string{"again", "gone"} {
		equal(t, done.of[name].Pruning.Departed[0].At, first.of[name].Backup.At)
	}
	equal(t, len(n.Listed()), 3)

	// Another resource in the folder does not cut short what this one asked for.
	n.job.Keeping.DepartedDays = 1
	n.job.Options.Retention.Taker = "another"
	n.writes("again") // nor does it rely on this one's files
	equal(t, []bool{n.has(first.of["again"].Backup.Archive), n.has(first.of["gone"].Backup.Archive)}, []bool{true, true})

	n.job.Options.Retention.Taker = "nightly"
	n.writes("again")
	equal(t, []bool{n.has(first.of["again"].Backup.Archive), n.has(first.of["gone"].Backup.Archive)}, []bool{false, false})
}

func TestNothingDepartsThatIsNotChosenOrNotABackup(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{Days: 1, DepartedDays: 1}, "a*", "b*")
	n.WithData("a_excluded", "a_expired", "a_stays", "b_only")
	first := n.writes("a_excluded", "a_expired", "a_stays", "b_only")
	n.SetInManifest(first.of["a_expired"].Backup.Archive, "reason", archive.Expiry)
	n.job.Patterns.Exclude = []string{"*_excluded"}
	for _, name := range []string{"a_excluded", "a_expired", "b_only"} {
		n.Do("DELETE /" + name)
	}

	before := n.objects()
	for range 2 {
		done := n.writes()
		equal(t, done.Unmatched, []string{"b*"})
		equal(t, len(done.of["a_expired"].Pruning.Departed), 0)
		n.pass(10)
	}
	equal(t, n.objects(), before)
}

func TestADatabaseThatWasWronglyThoughtGoneIsBackedUpAgain(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{Days: 1, DepartedDays: 1}, "*")
	n.WithData("orders")
	first := n.writes("orders").of["orders"].Backup
	n.PutObject(first.At.Join("..", time.Now().UTC().Format("20060102T150405.000Z.departed")), "")

	n.writes("orders")
	equal(t, n.listing(archive.Selection{}).DepartureOf(n.Newest()).IsZero(), true)
	n.pass(10)
	n.writes()
	n.mustRestore(n.Newest().At.String(), "copy")
}

func TestOneDatabaseFailingOrGoingDoesNotStopTheOthers(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{}, "*", "_replicator")
	n.Ensure("_replicator")
	n.WithData("expiring", "half", "orders", "refused")
	n.Do("PUT /half/_local/terraform-restore", `{"source":"s3://b/half.jsonl.gz","finished":false}`)
	n.Proxy.Use(
		testenv.On(`^GET /refused/_changes`, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)),
		testenv.On(`^GET /expiring/_changes`, testenv.First(func() { n.Status("DELETE /expiring") })),
	)

	done := n.try()
	equal(t, done.written, []string{"orders"})
	equal(t, done.failed, []string{"_replicator", "half", "refused"})
	failed(t, done.of["_replicator"].Err).Has("encrypt_to")
	failed(t, done.of["half"].Err).Has("its restore from s3://b/half.jsonl.gz has not finished")
	equal(t, len(n.Listed()), 1)
}

func TestEachDatabaseHasALatestOrAReason(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{}, "*")
	n.WithData("a%2Fb", "newest_unread", "only_unread")
	first := n.writes("a/b", "newest_unread", "only_unread")
	n.Do("POST /newest_unread", `{}`)
	second := n.writes("newest_unread")
	n.PutObject(archivetest.ManifestOf(first.of["only_unread"].Backup.Archive), "junk")
	n.PutObject(archivetest.ManifestOf(second.of["newest_unread"].Backup.Archive), "junk")

	parts := n.listing(archive.Selection{}).ByDatabase()
	equal(t, len(parts), 3)
	latest, err := parts["a/b"].Latest()
	check(t, err)
	equal(t, latest.At, first.of["a/b"].Backup.At)
	_, err = parts["newest_unread"].Latest()
	failed(t, err).Has("is newer than those listed")
	equal(t, len(parts["only_unread"].Faults()), 1)
}

func TestANamedDatabaseDepartsUnlessNothingIsLeft(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{}, "first", "second")
	n.WithData("first", "second")
	backups := n.writes("first", "second").of
	n.Do("DELETE /first")
	equal(t, n.writes().Unmatched, []string{"first"})
	n.Do("DELETE /second")
	equal(t, n.writes().Unmatched, []string{"first", "second"})

	listing := n.listing(archive.Selection{})
	equal(t, listing.DepartureOf(backups["first"].Backup.Archive).IsZero(), false)
	equal(t, listing.DepartureOf(backups["second"].Backup.Archive).IsZero(), true)
}

func TestAnIdleDatabaseGainsItsAccessListOnceThatCanBeRead(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{}, "*")
	n.WithData("a", "b", "c")
	n.Proxy.Use(testenv.On(`/_security$`, testenv.Reply(403, `{"error":"forbidden","reason":"no"}`)))
	n.writes("a", "b", "c")
	n.Proxy.Requests()
	n.writes()
	equal(t, n.Sent("/_security"), 1)

	n.Proxy.Use()
	equal(t, n.writes("a", "b", "c").of["c"].Backup.Database.SecurityUnread, false)
	n.writes()
}

func TestAFolderThatCannotBeReadCostsOnlyItsPruning(t *testing.T) {
	n := nightsOn(onOneNode(t), archive.Keeping{}, "*")
	n.WithData("gone", "orders")
	n.writes("gone", "orders")
	n.Do("DELETE /gone")
	n.StoreProxy.Use(testenv.On(`^GET .*/gone/.*json$`, testenv.Reply(403, `<Error><Code>AccessDenied</Code></Error>`)))

	result, err := n.job.Run(t.Context())
	check(t, err)
	equal(t, len(result.Outcomes), 2)
	check(t, result.Outcomes[0].Err)
	failed(t, result.Outcomes[1].PruneErr).Has("/gone/")
}
