package scratch

import (
	"fmt"
	"os"
)

// File is an encrypted temporary file.
type File struct {
	file   *os.File
	cipher Cipher
	// isUnlinked is set if the file has no name any more, so that not even a kill leaves it behind.
	isUnlinked bool
}

// Create returns an empty file, with a word in its name that says what it is for. The caller must close it.
func Create(purpose string) (*File, error) {
	file, err := os.CreateTemp("", "terraform-provider-cloudant-"+purpose+"-")
	if err != nil {
		return nil, Explain(err)
	}
	return &File{
		file:       file,
		cipher:     NewCipher(),
		isUnlinked: os.Remove(file.Name()) == nil, // Windows keeps an open file
	}, nil
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	written, err := f.cipher.WriteAt(f.file, p, offset)
	return written, Explain(err)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	return f.cipher.ReadAt(f.file, p, offset)
}

// Close frees the disk.
func (f *File) Close() {
	_ = f.file.Close() // nothing in it is needed any more
	if !f.isUnlinked {
		_ = os.Remove(f.file.Name()) // what stays is the system's to clear
	}
}

// Explain adds the cure to a failure of temporary disk, if there is one.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("moving data needs temporary disk; set TMPDIR to a folder that has some: %w", err)
}
