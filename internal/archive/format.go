package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// MaxLineBytes bounds one line of a backup, and so one document with its attachments.
const MaxLineBytes = 64 << 20

const (
	// A line becomes one request of a restore, and Cloudant takes about 10 MB.
	batchDocuments = 500
	batchBytes     = 1 << 20

	resumeMarker = `{"marker":"@cloudant/couchbackup:resume"}`
	// couchbackup spells an attachment's type as its SDK does, not as the server does.
	serverTypeKey = "content_type"
	fileTypeKey   = "contentType"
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
	b.documents, b.bytes = append(b.documents, document), b.bytes+len(document)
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
	line := fmt.Appendf(nil, "[%s]\n", bytes.Join(documents, []byte(",")))
	if len(line) > MaxLineBytes {
		return fmt.Errorf("a document takes %d bytes with its attachments, and the limit is %d; move the attachments to object storage", len(line), MaxLineBytes)
	}
	_, err := w.Write(line)
	return err
}

// envelope is the server's own part of a document.
type envelope struct {
	ID          string                                `json:"_id"`
	Rev         string                                `json:"_rev"`
	Attachments map[string]map[string]json.RawMessage `json:"_attachments"`
}

func mayHaveAttachments(document []byte) bool {
	return bytes.Contains(document, []byte(`"_attachments"`))
}

// respellAttachments renames one key of each attachment. Every other byte of the document stays.
func respellAttachments(document []byte, from, to string) (respelt []byte, count int, err error) {
	if !mayHaveAttachments(document) {
		return document, 0, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	if _, err := decoder.Token(); err != nil {
		return nil, 0, err
	}
	for decoder.More() {
		key, err := decoder.Token()
		var raw json.RawMessage
		if err != nil || decoder.Decode(&raw) != nil {
			return nil, 0, errors.New("a document is not valid JSON")
		}
		if key != "_attachments" {
			continue
		}
		var attachments map[string]map[string]json.RawMessage
		if err := json.Unmarshal(raw, &attachments); err != nil {
			return nil, 0, err
		}
		for _, attachment := range attachments {
			if value, ok := attachment[from]; ok {
				attachment[to] = value
				delete(attachment, from)
			}
		}
		changed, err := json.Marshal(attachments)
		end := int(decoder.InputOffset())
		return bytes.Join([][]byte{document[:end-len(raw)], changed, document[end:]}, nil), len(attachments), err
	}
	return document, 0, nil
}

// readLines calls each with every line of documents in a backup, gzipped or plain.
func readLines(r io.Reader, each func(line []byte) error) error {
	buffered := bufio.NewReaderSize(r, 64<<10)
	r = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) { // a failed Peek fails the scan too
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return fmt.Errorf("it is cut short or damaged: %w", err)
		}
		r = unzipped
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxLineBytes)
	started := false
	// Scan also hands over the part of a line that came before a failed read.
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte(jsonvalue.ByteOrderMark)))
		var err error
		switch {
		case len(line) == 0, string(line) == resumeMarker:
			continue
		case line[0] == '[':
			err = each(line)
		case started:
			err = errors.New("it is not an array of documents")
		default:
			var h header
			if json.Unmarshal(line, &h) != nil || h.Name == "" || h.Version == "" || h.Mode == "" {
				return errors.New("it is not a couchbackup file: its first line is neither a header nor an array of documents")
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		started = true
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("it has a line of more than %d bytes, which is the limit; make the backup again with a smaller --buffer-size", MaxLineBytes)
	case err != nil:
		return fmt.Errorf("it is cut short or damaged: %w", err)
	case !started:
		return errors.New("it is empty, so it is not a couchbackup file")
	}
	return nil
}
