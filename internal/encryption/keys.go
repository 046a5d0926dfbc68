// Package encryption encrypts and decrypts archives with age keys.
package encryption

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"filippo.io/age"

	"terraform-provider-cloudant/internal/usertext"
)

// ErrNoKey says that none of the keys opens a file.
var ErrNoKey = errors.New("it is encrypted")

// The keys of this process. Every file is encrypted to one of them too, so that it can be read back with no private key.
// The age format does not let a file have both kinds.
var (
	ownClassic     = sync.OnceValues(age.GenerateX25519Identity)
	ownPostQuantum = sync.OnceValues(age.GenerateHybridIdentity)
)

// Keys encrypt and decrypt files. The zero value does neither.
type Keys struct {
	// AreUnknown is set in a plan that does not know all the keys yet.
	AreUnknown bool

	recipients []age.Recipient
	// publicKeys spells the recipients, sorted.
	publicKeys []string
	identities []age.Identity
}

// EncryptTo adds the public keys in a text, which may be a file of them.
func (k *Keys) EncryptTo(text string) error {
	text = usertext.Decode(text)
	if strings.Contains(strings.ToUpper(text), "AGE-SECRET-KEY-") {
		return errors.New("it is a private key, which must stay secret; give the public one, which age-keygen -y prints")
	}
	recipients, err := age.ParseRecipients(strings.NewReader(strings.TrimSpace(text)))
	if err != nil {
		return errors.New("it is not an age public key, or it has a typo; " +
			"give one that starts with age1, as age-keygen prints it")
	}
	if _, err := age.Encrypt(io.Discard, slices.Concat(k.recipients, recipients)...); err != nil {
		return fmt.Errorf("these keys cannot be used together; give only post-quantum keys, or none: %w", err)
	}

	k.recipients = append(k.recipients, recipients...)
	for _, recipient := range recipients {
		k.publicKeys = append(k.publicKeys, fmt.Sprint(recipient))
	}
	slices.Sort(k.publicKeys)
	k.publicKeys = slices.Compact(k.publicKeys)
	return nil
}

// DecryptWith adds the private keys in a text, which may be a file that age-keygen wrote. No error quotes it.
func (k *Keys) DecryptWith(text string) error {
	identities, err := age.ParseIdentities(strings.NewReader(strings.TrimSpace(usertext.Decode(text))))
	if err != nil {
		return errors.New("it is not an age private key, or it has a typo; " +
			"give one that starts with AGE-SECRET-KEY-, or the text of the file that age-keygen wrote")
	}
	k.identities = append(k.identities, identities...)
	return nil
}

// Encrypts reports whether there is a key to encrypt to.
func (k Keys) Encrypts() bool { return len(k.recipients) > 0 }

// PublicKeys returns the keys that files are encrypted to, sorted.
func (k Keys) PublicKeys() []string { return k.publicKeys }

// Encrypt returns a writer that encrypts into another. The file is whole once the writer is closed.
func (k Keys) Encrypt(out io.Writer) (io.WriteCloser, error) {
	own, _, err := k.own()
	if err != nil {
		return nil, err
	}
	return age.Encrypt(out, append(slices.Clone(k.recipients), own)...)
}

// WithOwn returns keys that also open what this process has encrypted.
func (k Keys) WithOwn() Keys {
	if _, identity, err := k.own(); err == nil { // Encrypt has reported it
		k.identities = append([]age.Identity{identity}, k.identities...)
	}
	return k
}

func (k Keys) own() (age.Recipient, age.Identity, error) {
	if slices.ContainsFunc(k.recipients, isPostQuantum) {
		identity, err := ownPostQuantum()
		if err != nil {
			return nil, nil, err
		}
		return identity.Recipient(), identity, nil
	}
	identity, err := ownClassic()
	if err != nil {
		return nil, nil, err
	}
	return identity.Recipient(), identity, nil
}

func isPostQuantum(recipient age.Recipient) bool {
	_, isHybrid := recipient.(*age.HybridRecipient)
	return isHybrid
}

// CheckCanDecrypt fails with ErrNoKey if there is no private key at all.
func (k Keys) CheckCanDecrypt() error {
	if len(k.identities) > 0 {
		return nil
	}
	return fmt.Errorf("%w, and the provider has no key to open it; "+
		"put the private key in the provider's object_storage.decryption_keys", ErrNoKey)
}

// Decrypt returns what a file holds. It reads only the start of it, and fails with ErrNoKey if no key fits.
func (k Keys) Decrypt(file io.Reader) (io.Reader, error) {
	if err := k.CheckCanDecrypt(); err != nil {
		return nil, err
	}
	plain, err := age.Decrypt(file, k.identities...)
	if _, isOthers := errors.AsType[*age.NoIdentityMatchError](err); isOthers {
		return nil, fmt.Errorf("%w, and none of the provider's object_storage.decryption_keys opens it; "+
			"add the private key of one of the public keys that its manifest lists under encrypted_to", ErrNoKey)
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or age did not write it: %w", err)
	}
	return plain, nil
}
