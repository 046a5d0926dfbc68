package archive_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"path"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// encryptTo has the vault encrypt from now on, with no private key.
func (v vault) encryptTo(pairs ...archivetest.KeyPair) {
	v.T.Helper()
	v.Archiver.Store.Keys = encryption.Keys{}
	for _, pair := range pairs {
		check(v.T, v.Archiver.Store.Keys.EncryptTo(pair.Public))
	}
}

func (s site) decryptWith(pair archivetest.KeyPair) {
	s.T.Helper()
	s.Keys = encryption.Keys{}
	check(s.T, s.Keys.DecryptWith(pair.Private))
}

func TestEncryptedChainComesBackWithEitherKeyAndNoOther(t *testing.T) {
	v := newVault(t)
	archivetest.Plant(v.Account, "orders")
	first, second := archivetest.NewKeyPair(t), archivetest.NewKeyPair(t)
	v.encryptTo(first, second)
	v.Full()
	v.Edit("/orders/p:text", object{"total": 1})
	last := v.Incremental()

	for _, at := range []string{v.Object(last.At), v.Object(last.ParentAt())} {
		equal(t, strings.HasPrefix(at, "age-encryption.org/v1\n"), true)
	}
	equal(t, v.Newest().At, last.At)
	_, err := v.restoreInto(last.At.String(), "copy")
	failed(t, err).Has("the provider has no key to open it", "decryption_keys")
	v.decryptWith(archivetest.NewKeyPair(t))
	_, err = v.restoreInto(last.At.String(), "copy")
	failed(t, err).Has("none of the provider's object_storage.decryption_keys opens it")
	equal(t, v.Status("GET /copy"), 404)

	for name, pair := range map[string]archivetest.KeyPair{"first": first, "second": second} {
		v.decryptWith(pair)
		v.mustRestore(last.At.String(), name)
		v.sameLeaves(name, "orders")
	}
}

func TestAgeAndCouchrestoreOpenAnEncryptedArchive(t *testing.T) {
	v := newVault(t)
	archivetest.Plant(v.Account, "orders")
	pair := archivetest.NewKeyPair(t)
	v.encryptTo(pair)
	made := v.Full()

	zipped := archivetest.Age(t, v.Object(made.At), "--decrypt", "--identity", pair.File)
	text, err := gzip.NewReader(strings.NewReader(zipped))
	check(t, err)
	v.Do("PUT /copy")
	archivetest.Couchbackup(v.Account, "couchrestore", "copy", text, "--attachments", "--parallelism", "1")
	v.sameLeaves("copy", "orders")

	// Beside the manifest of the encrypted file, the decrypted one is not taken for a damaged archive.
	decrypted := made.At.Join("..", strings.TrimSuffix(path.Base(made.At.Path), ".age"))
	v.PutObject(decrypted, zipped)
	_, err = v.restoreInto(decrypted.String(), "other")
	failed(t, err).Has("it describes the encrypted file")
	equal(t, v.Listed(), archivetest.URLsOf(made))
}

func TestAFileThatAgeEncryptedIsRestored(t *testing.T) {
	v := newVault(t)
	pair := archivetest.NewKeyPair(t)
	export := archivetest.Couchbackup(v.Account, "couchbackup", "orders", nil)
	v.decryptWith(pair)
	v.mustRestore(v.export("orders.txt.age", archivetest.Age(t, export, "--recipient", pair.Public)), "copy")
	v.sameLeaves("copy", "orders")
}

func TestAChangeOfKeysStartsANewChain(t *testing.T) {
	v := newVault(t)
	first, second := archivetest.NewKeyPair(t), archivetest.NewKeyPair(t)
	v.Full()
	for _, pairs := range [][]archivetest.KeyPair{{first}, {first, second}, {second}, {}} {
		v.encryptTo(pairs...)
		made := v.Next()
		equal(t, made.IsIncremental(), false)
		equal(t, len(made.EncryptedTo), len(pairs))
		equal(t, made.EndsEncryption, len(pairs) == 0)
		v.Incremental()
	}
}

func TestAChainThatMixesTheTwoIsRefused(t *testing.T) {
	v := newVault(t)
	plain := v.Full()
	pair := archivetest.NewKeyPair(t)
	v.encryptTo(pair)
	v.Full()
	last := v.Incremental()
	v.SetInManifest(last, "parent", archive.Parent{File: path.Base(plain.At.Path), SHA256: plain.SHA256})

	v.decryptWith(pair)
	_, err := v.restoreInto(last.At.String(), "copy")
	failed(t, err).Has("only one of", "is encrypted")
}

func TestADamagedEncryptedFileIsRefused(t *testing.T) {
	v := newVault(t)
	pair := archivetest.NewKeyPair(t)
	v.encryptTo(pair)
	v.decryptWith(pair)
	made := v.Full()
	whole := []byte(v.Object(made.At))
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-20] ^= 1

	for _, damaged := range [][]byte{flipped, whole[:len(whole)-1], whole[:30]} {
		v.PutObject(made.At, string(damaged))
		_, err := v.restoreInto(made.At.String(), "copy")
		failed(t, err).Has(made.At.String())
		equal(t, errors.Is(err, encryption.ErrNoKey), false)
	}
	equal(t, v.Status("GET /copy"), 404)
}

func TestReplicatorIsArchivedOnlyWithEncryption(t *testing.T) {
	v := newVault(t)
	v.Status("PUT /_replicator")
	_, err := v.Archiver.Backup(t.Context(), "_replicator", archive.BackupOptions{})
	failed(t, err).Has("passwords", "encrypt_to")
	equal(t, len(v.Listed()), 0)

	v.encryptTo(archivetest.NewKeyPair(t))
	_, err = v.Archiver.Backup(t.Context(), "_replicator", archive.BackupOptions{})
	check(t, err)
}
