package archive_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func (v vault) prune(newest archive.Archive) archive.Pruning {
	v.T.Helper()
	pruning, err := v.Archiver.Prune(v.T.Context(), newest, archive.Keeping{Days: 35})
	check(v.T, err)
	return pruning
}

func TestPruningRemovesOnlyWholeOldChainsOfOwnBackups(t *testing.T) {
	v := newVault(t)
	old := v.Chain()
	straddling := v.Chain()
	needed := v.Chain()
	v.Age(36, slices.Concat(old, straddling[:2], needed)...)
	v.Age(34, straddling[2])

	// Someone keeps a link under a name of their own.
	renamed := needed[2]
	renamed.At = renamed.At.Join("..", "before-the-upgrade.jsonl.gz")
	v.PutObject(renamed.At, v.Object(needed[2].At))
	v.PutObject(archivetest.ManifestOf(renamed), v.Object(archivetest.ManifestOf(needed[2])))

	for _, other := range []object{
		{"reason": archive.Expiry},
		{"reason": archive.Destroy},
		{"account": "https" + strings.TrimPrefix(v.Proxy.URL, "http")},
		{"server": "another behind the same URL"},
		{"database": object{"name": "customers"}},
	} {
		made := v.Full()
		v.Age(400, made)
		for field, value := range other {
			v.SetInManifest(made, field, value)
		}
	}

	// These two have no date but that in their names.
	bare, torn := old[0], old[0]
	bare.At = bare.At.Join("..", "20200101T000000.000Z-aaaaaaaaaa.jsonl.gz")
	torn.At = torn.At.Join("..", "20200101T000000.000Z-bbbbbbbbbb.jsonl.gz")
	v.PutObject(bare.At, "data")
	v.PutObject(torn.At, "data")
	v.PutObject(archivetest.ManifestOf(torn), "{")

	newest := v.Full()
	v.Age(400, newest)
	before, err := v.Archiver.Store.List(t.Context(), v.Archiver.Root)
	check(t, err)

	pruning := v.prune(newest)

	equal(t, pruning.Removed, []any{old[2].At, old[1].At, old[0].At})
	equal(t, len(pruning.Undecided), 1)
	after, err := v.Archiver.Store.List(t.Context(), v.Archiver.Root)
	check(t, err)
	equal(t, len(after), len(before)-2*len(old))
	for _, kept := range []archive.Archive{straddling[2], renamed} {
		_, err := archive.OpenSource(t.Context(), v.Archiver.Store, kept.At)
		check(t, err)
	}
}

func TestAnInterruptedPruningLeavesWholeChainsAndIsFinished(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	for allowed := range int64(6) {
		v := vaultOf(s, fmt.Sprint(s.URL(), "/", allowed))
		v.Age(40, v.Chain()...)
		newest := v.Full()
		v.StoreProxy.Use(archivetest.RefuseDeletesAfter(allowed))
		_, err := v.Archiver.Prune(t.Context(), newest, archive.Keeping{Days: 35})
		failed(t, err).Has("cannot remove")

		listing, err := archive.List(t.Context(), v.Archiver.Store, v.Archiver.Root, archive.Selection{})
		check(t, err)
		for _, left := range listing.Archives() {
			_, err := archive.OpenSource(t.Context(), v.Archiver.Store, left.At)
			check(t, err)
		}

		v.StoreProxy.Use()
		v.prune(newest)
		left, err := v.Archiver.Store.List(t.Context(), v.Archiver.Root)
		check(t, err)
		equal(t, left, []any{newest.At, archivetest.ManifestOf(newest)})
	}
}
