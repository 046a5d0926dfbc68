package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/objectstore"
)

// encryptedSuffix follows dataSuffix in the name of an encrypted data file.
const encryptedSuffix = ".age"

// Store is an object store, and the keys to the archives in it.
type Store struct {
	objectstore.Store
	Keys encryption.Keys
}

func isEncrypted(data objectstore.Location) bool {
	return strings.HasSuffix(data.Path, encryptedSuffix)
}

// suffix ends the name of a new data file.
func (s Store) suffix() string {
	if s.Keys.Encrypts() {
		return dataSuffix + encryptedSuffix
	}
	return dataSuffix
}

// hasKeysOf reports whether a new archive would be encrypted just as an earlier one is.
func (s Store) hasKeysOf(m Manifest) bool {
	return slices.Equal(m.EncryptedTo, s.Keys.PublicKeys())
}

// encrypting returns the writer for a new data file. Closing it leaves out open.
func (s Store) encrypting(out io.Writer) (io.WriteCloser, error) {
	if s.Keys.Encrypts() {
		return s.Keys.Encrypt(out)
	}
	return unencrypted{out}, nil
}

type unencrypted struct{ io.Writer }

func (unencrypted) Close() error { return nil }

// decrypting returns what a data file holds.
func (s Store) decrypting(at objectstore.Location, file io.Reader) (io.Reader, error) {
	if isEncrypted(at) {
		return s.Keys.Decrypt(file)
	}
	return file, nil
}

// endsEncryption reports whether a backup is not encrypted, although the file before it is.
func (a Archiver) endsEncryption(ctx context.Context, made Archive) bool {
	if isEncrypted(made.At) || made.IsIncremental() {
		return false
	}
	found, _ := a.folderFor(ctx, made.Database.Name) // it is only for a warning
	at := slices.IndexFunc(found.files, func(file *stored) bool { return file.At == made.At })
	return at > 0 && isEncrypted(found.files[at-1].At)
}

// CheckKey fails if the keys are known not to open a data file. It reads only the start of it,
// and leaves any other fault, such as a store that a plan cannot reach, to the restore.
func CheckKey(ctx context.Context, keys encryption.Keys, settings objectstore.Settings, at objectstore.Location) error {
	if !isEncrypted(at) || keys.AreUnknown {
		return nil
	}
	err := keys.CheckCanDecrypt()
	if err == nil {
		err = tryKey(ctx, keys, settings, at)
	}
	if errors.Is(err, encryption.ErrNoKey) {
		return fmt.Errorf("%s: %w", at, err)
	}
	return nil
}

func tryKey(ctx context.Context, keys encryption.Keys, settings objectstore.Settings, at objectstore.Location) error {
	store, err := settings.Open(at)
	if err != nil {
		return err
	}
	file, err := store.Open(ctx, at)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = keys.Decrypt(file)
	return err
}

// CheckSecrets fails if an archive of a database would show passwords to whoever reads the bucket.
func CheckSecrets(keys encryption.Keys, database string) error {
	if path.Base(database) != "_replicator" || keys.Encrypts() || keys.AreUnknown {
		return nil
	}
	return fmt.Errorf("%q holds the passwords and API keys of replications, so it is archived only with encryption. "+
		"Give the provider an age public key:\n\n  object_storage = { encrypt_to = [\"age1…\"] }", database)
}

// checkName fails if a data file's name and its manifest disagree about encryption.
func (a Archive) checkName() error {
	switch {
	case isEncrypted(a.At) == (len(a.EncryptedTo) > 0):
		return nil
	case isEncrypted(a.At):
		return fmt.Errorf("it describes a file that is not encrypted; decrypt %s, or move the manifest away", path.Base(a.At.Path))
	default:
		return fmt.Errorf("it describes the encrypted file; name %s, or move the decrypted one to another folder",
			path.Base(a.At.Path)+encryptedSuffix)
	}
}
