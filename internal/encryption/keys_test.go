package encryption_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"filippo.io/age"

	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func classicPair(t *testing.T) (public, private string) {
	t.Helper()
	identity, err := age.GenerateX25519Identity()
	expect.NoError(t, err)
	return identity.Recipient().String(), identity.String()
}

func postQuantumPair(t *testing.T) (public, private string) {
	t.Helper()
	identity, err := age.GenerateHybridIdentity()
	expect.NoError(t, err)
	return identity.Recipient().String(), identity.String()
}

func encrypt(t *testing.T, keys encryption.Keys, text string) []byte {
	t.Helper()
	var file bytes.Buffer
	writer, err := keys.Encrypt(&file)
	expect.NoError(t, err)
	_, err = io.WriteString(writer, text)
	expect.NoError(t, errors.Join(err, writer.Close()))
	return file.Bytes()
}

func decrypt(keys encryption.Keys, file []byte) (string, error) {
	plain, err := keys.Decrypt(bytes.NewReader(file))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(plain)
	return string(text), err
}

func TestOnlyThePrivateKeyOrTheWriterOpensAFile(t *testing.T) {
	for _, pair := range []func(*testing.T) (string, string){classicPair, postQuantumPair} {
		public, private := pair(t)
		_, another := pair(t)
		var writer, reader, stranger encryption.Keys
		expect.NoError(t, errors.Join(writer.EncryptTo(public), reader.DecryptWith(private), stranger.DecryptWith(another)))
		file := encrypt(t, writer, "orders")

		for _, keys := range []encryption.Keys{reader, writer.WithOwn()} {
			text, err := decrypt(keys, file)
			expect.NoError(t, err)
			expect.Equal(t, text, "orders")
		}
		for _, keys := range []encryption.Keys{writer, stranger} {
			_, err := decrypt(keys, file)
			expect.Equal(t, errors.Is(err, encryption.ErrNoKey), true)
		}
	}
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	public, private := classicPair(t)
	for _, saved := range []string{"%s", " %s\n", "\uFEFF# created: today\r\n%s\r\n\r\n"} {
		var keys encryption.Keys
		expect.NoError(t, keys.EncryptTo(strings.Replace(saved, "%s", public, 1)))
		expect.NoError(t, keys.DecryptWith(strings.Replace(saved, "%s", private, 1)))

		expect.Equal(t, keys.PublicKeys(), []string{public})
		text, err := decrypt(keys, encrypt(t, keys, "orders"))
		expect.NoError(t, err)
		expect.Equal(t, text, "orders")
	}
}

func TestWhatIsNoKeyIsRefusedAndNeverQuoted(t *testing.T) {
	public, private := classicPair(t)
	postQuantum, _ := postQuantumPair(t)
	var keys encryption.Keys

	for _, text := range []string{"", "hunter2", public[:len(public)-1], "ssh-ed25519 AAAAC3Nza"} {
		expect.Failure(t, keys.EncryptTo(text)).Has("not an age public key")
	}
	expect.Failure(t, keys.EncryptTo(private)).Has("it is a private key").Lacks(private)
	expect.Failure(t, keys.EncryptTo(public+"\n"+postQuantum)).Has("cannot be used together")
	for _, text := range []string{"hunter2", public, private[:len(private)-1]} {
		expect.Failure(t, keys.DecryptWith(text)).Has("not an age private key").Lacks(text)
	}
	expect.Equal(t, keys.Encrypts(), false)
}
