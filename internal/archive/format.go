package archive

import (
	"bytes"
	"io"
	"slices"
)

// MaxLineBytes bounds one document of a backup, without the data of its attachments.
const MaxLineBytes = 64 << 20

const (
	// A line becomes one request of couchrestore, and Cloudant takes about 10 MB.
	batchDocuments = 500
	batchBytes     = 1 << 20

	// resumeMarker is what couchbackup writes where it goes on after an interruption.
	resumeMarker = `{"marker":"@cloudant/couchbackup:resume"}`
)

// header is the first line of a backup.
type header struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Mode        string `json:"mode"`
	Attachments bool   `json:"attachments"`
}

// batch gathers documents for one line or one request.
type batch struct {
	documents [][]byte
	bytes     int
}

// add returns the documents gathered so far if the next would not fit beside them.
func (b *batch) add(document []byte) (full [][]byte) {
	if len(b.documents) >= batchDocuments || b.bytes+len(document) > batchBytes {
		full = b.take()
	}
	b.documents = append(b.documents, document)
	b.bytes += len(document)
	return full
}

func (b *batch) take() [][]byte {
	documents := b.documents
	*b = batch{}
	return documents
}

func writeLine(w io.Writer, documents [][]byte) error {
	if len(documents) == 0 {
		return nil
	}
	_, err := w.Write(slices.Concat([]byte("["), bytes.Join(documents, []byte(",")), []byte("]\n")))
	return err
}
