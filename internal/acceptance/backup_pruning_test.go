package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
)

func (v vault) prune(newest archive.Archive) archive.Pruning {
	v.T.Helper()
	pruning, err := v.archiver.Prune(v.T.Context(), newest, archive.Keeping{Days: 35})
	check(v.T, err)
	return pruning
}

func TestPruningRemovesOnlyWholeOldChainsOfOwnBackups(t *testing.T) {
	v := newVault(t)
	old := v.chain()
	straddling := v.chain()
	needed := v.chain()
	v.age(36, slices.Concat(old, straddling[:2], needed)...)
	v.age(34, straddling[2])

	// Someone keeps a link under a name of their own.
	renamed := needed[2]
	renamed.At = renamed.At.Join("..", "before-the-upgrade.jsonl.gz")
	v.putObject(renamed.At, v.object(needed[2].At))
	v.putObject(manifestOf(renamed), v.object(manifestOf(needed[2])))

	for _, other := range []object{
		{"reason": archive.Expiry},
		{"reason": archive.Destroy},
		{"account": "https" + strings.TrimPrefix(v.Proxy.URL, "http")},
		{"server": "another behind the same URL"},
		{"database": object{"name": "customers"}},
	} {
		made := v.full()
		v.age(400, made)
		for field, value := range other {
			v.setInManifest(made, field, value)
		}
	}

	// These two have no date but that in their names.
	bare, torn := old[0], old[0]
	bare.At = bare.At.Join("..", "20200101T000000.000Z-aaaaaaaaaa.jsonl.gz")
	torn.At = torn.At.Join("..", "20200101T000000.000Z-bbbbbbbbbb.jsonl.gz")
	v.putObject(bare.At, "data")
	v.putObject(torn.At, "data")
	v.putObject(manifestOf(torn), "{")

	newest := v.full()
	v.age(400, newest)
	before, err := v.archiver.Store.List(t.Context(), v.archiver.Root)
	check(t, err)

	pruning := v.prune(newest)

	equal(t, pruning.Removed, []any{old[2].At, old[1].At, old[0].At})
	equal(t, len(pruning.Undecided), 1)
	after, err := v.archiver.Store.List(t.Context(), v.archiver.Root)
	check(t, err)
	equal(t, len(after), len(before)-2*len(old))
	for _, kept := range []archive.Archive{straddling[2], renamed} {
		_, err := archive.OpenSource(t.Context(), v.archiver.Store, kept.At)
		check(t, err)
	}
}

func TestAnInterruptedPruningLeavesWholeChainsAndIsFinished(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	for allowed := range int64(6) {
		v := vaultOf(a, fmt.Sprint(a.url(), "/", allowed))
		v.age(40, v.chain()...)
		newest := v.full()
		v.store.Use(refuseDeletesAfter(allowed))
		_, err := v.archiver.Prune(t.Context(), newest, archive.Keeping{Days: 35})
		printed{T: t, Text: fmt.Sprint(err)}.Has("cannot remove")

		listing, err := archive.List(t.Context(), v.archiver.Store, v.archiver.Root, archive.Selection{})
		check(t, err)
		for _, left := range listing.Archives() {
			_, err := archive.OpenSource(t.Context(), v.archiver.Store, left.At)
			check(t, err)
		}

		v.store.Use()
		v.prune(newest)
		left, err := v.archiver.Store.List(t.Context(), v.archiver.Root)
		check(t, err)
		equal(t, left, []any{newest.At, manifestOf(newest)})
	}
}

func refuseDeletesAfter(allowed int64) testenv.Layer {
	refuse := testenv.Reply(403, `<Error><Code>AccessDenied</Code><Message>Access Denied.</Message></Error>`)
	var seen atomic.Int64
	return testenv.On(`^DELETE `, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if seen.Add(1) > allowed {
			refuse(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}
