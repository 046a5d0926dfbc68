// Package scratch keeps data on temporary disk, under keys that are only ever in memory.
// What a killed run leaves behind cannot be read.
package scratch

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"io"
)

// Cipher encrypts one file, which can be read and written at any offset.
type Cipher struct {
	block cipher.Block
}

// NewCipher returns a cipher with a key of its own.
func NewCipher() Cipher {
	key := make([]byte, 32)
	_, _ = rand.Read(key)          // it never fails
	block, _ := aes.NewCipher(key) // only a bad length fails
	return Cipher{block: block}
}

// WriteAt encrypts p into a file.
func (c Cipher) WriteAt(file io.WriterAt, p []byte, offset int64) (int, error) {
	encrypted := make([]byte, len(p))
	c.streamAt(offset).XORKeyStream(encrypted, p)
	return file.WriteAt(encrypted, offset)
}

// ReadAt decrypts a part of a file into p.
func (c Cipher) ReadAt(file io.ReaderAt, p []byte, offset int64) (int, error) {
	count, err := file.ReadAt(p, offset)
	c.streamAt(offset).XORKeyStream(p[:count], p[:count])
	return count, err
}

func (c Cipher) streamAt(offset int64) cipher.Stream {
	counter := make([]byte, aes.BlockSize)
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize)) //nolint:gosec // no offset is negative
	stream := cipher.NewCTR(c.block, counter)

	skipped := make([]byte, offset%aes.BlockSize)
	stream.XORKeyStream(skipped, skipped)
	return stream
}
