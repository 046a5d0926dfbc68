package transfer

import (
	"bytes"
	"io"

	"terraform-provider-cloudant/internal/scratch"
)

// spoolMemory is how much of one revision's attachments stays in memory. A revision with more is large.
const spoolMemory = 512 << 10

// Spool holds one revision's attachments: in memory if they are small, and otherwise on temporary disk.
type Spool struct {
	memory []byte
	file   *scratch.File
	size   int64
}

// Add stores what write puts at the start of the space that it is given.
func (s *Spool) Add(write func(*io.OffsetWriter) (int64, error)) (*io.SectionReader, error) {
	start := s.size
	size, err := write(io.NewOffsetWriter(s, start))
	s.size += size
	return io.NewSectionReader(s, start, size), err
}

// WriteAt implements io.WriterAt.
func (s *Spool) WriteAt(p []byte, offset int64) (int, error) {
	end := int(offset) + len(p)
	if s.file == nil && end <= spoolMemory {
		s.memory = append(s.memory, make([]byte, max(end-len(s.memory), 0))...)
		return copy(s.memory[offset:], p), nil
	}
	if err := s.moveToDisk(); err != nil {
		return 0, err
	}
	return s.file.WriteAt(p, offset)
}

func (s *Spool) moveToDisk() (err error) {
	if s.file != nil {
		return nil
	}
	s.file, err = scratch.Create("attachments")
	if err != nil {
		return err
	}
	_, err = s.file.WriteAt(s.memory, 0)
	s.memory = nil
	return err
}

// ReadAt implements io.ReaderAt.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

// Close frees the disk. It does nothing to a nil spool.
func (s *Spool) Close() {
	if s == nil || s.file == nil {
		return
	}
	s.file.Close()
	s.file = nil
}
