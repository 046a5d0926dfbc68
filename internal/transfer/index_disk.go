package transfer

import (
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"terraform-provider-cloudant/internal/scratch"
)

// encryptedDisk holds an index's files, since its keys are documents' ids.
// An index is never opened again, so it reads no file under a name that it did not create it with.
type encryptedDisk struct {
	vfs.FS
	ciphers sync.Map
}

func (d *encryptedDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(name, category)
	return d.encrypted(name, file, err)
}

func (d *encryptedDisk) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := d.FS.Open(name, options...)
	return d.encrypted(name, file, err)
}

func (d *encryptedDisk) Remove(name string) error {
	d.ciphers.Delete(name)
	return d.FS.Remove(name)
}

func (d *encryptedDisk) encrypted(name string, file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	stored, _ := d.ciphers.LoadOrStore(name, scratch.NewCipher())
	cipher, _ := stored.(scratch.Cipher)
	return &encryptedFile{File: file, cipher: cipher}, nil
}

type encryptedFile struct {
	vfs.File
	cipher scratch.Cipher
	// offset is where Read and Write go on.
	offset int64
}

func (f *encryptedFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.cipher.ReadAt(f.File, p, offset)
}

func (f *encryptedFile) WriteAt(p []byte, offset int64) (int, error) {
	return f.cipher.WriteAt(f.File, p, offset)
}

func (f *encryptedFile) Read(p []byte) (int, error) {
	count, err := f.ReadAt(p, f.offset)
	f.offset += int64(count)
	return count, err
}

func (f *encryptedFile) Write(p []byte) (int, error) {
	count, err := f.WriteAt(p, f.offset)
	f.offset += int64(count)
	return count, err
}
