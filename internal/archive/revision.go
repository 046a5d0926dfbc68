package archive

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const localPrefix = "_local/"

// revision is one leaf of a document, with its attachments apart, since they may not fit in memory.
type revision struct {
	id string
	// rev is empty in an export that has no revisions.
	rev string
	// body is a JSON object that has at least the _id, and no _attachments.
	body        []byte
	attachments []attachment
	// spool has the attachments' data, or is nil. Whoever takes the revision must close it.
	spool *spool
}

func (r revision) isDesign() bool { return strings.HasPrefix(r.id, designdoc.Prefix) }

func (r revision) isLocal() bool { return strings.HasPrefix(r.id, localPrefix) }

// attachment is one of a revision's files.
type attachment struct {
	name string
	attachmentFields
	hasData bool
	// data is nil if the reader was not asked to keep it.
	data *io.SectionReader
}

// attachmentFields are an entry of _attachments, all but the data.
type attachmentFields struct {
	ContentType string `json:"content_type,omitempty"`
	// FileType is ContentType in a file. couchbackup spells it as its SDK does, not as the server does.
	FileType string `json:"contentType,omitempty"`
	// RevPos is the number of the revision that added the attachment.
	RevPos  int    `json:"revpos,omitempty"`
	Digest  string `json:"digest,omitempty"`
	Length  *int64 `json:"length,omitempty"`
	Stub    bool   `json:"stub,omitempty"`
	Follows bool   `json:"follows,omitempty"`
}

// spelling gives the fields of an attachment as one reader wants them.
type spelling func(attachment) attachmentFields

func forFile(a attachment) attachmentFields {
	return attachmentFields{
		FileType: a.ContentType,
		RevPos:   a.RevPos,
		Digest:   a.Digest,
	}
}

func forServer(a attachment) attachmentFields {
	return attachmentFields{
		ContentType: a.ContentType,
		RevPos:      a.RevPos,
		Digest:      a.Digest,
	}
}

// bytes returns a copy of the whole document. It is for one whose attachments are in memory.
func (r revision) bytes(spell spelling) ([]byte, error) {
	var document bytes.Buffer
	err := r.writeTo(&document, spell)
	return document.Bytes(), err
}

// writeTo writes the whole document. An attachment that is neither a stub nor follows gets its data.
func (r revision) writeTo(out io.Writer, spell spelling) error {
	if len(r.attachments) == 0 {
		_, err := out.Write(r.body)
		return err
	}
	before := string(r.body[:len(r.body)-1]) + `,"_attachments":{`
	for _, file := range r.attachments {
		if _, err := fmt.Fprintf(out, "%s%s:", before, jsonvalue.NewString(file.name)); err != nil {
			return err
		}
		if err := file.writeTo(out, spell(file)); err != nil {
			return err
		}
		before = ","
	}
	_, err := io.WriteString(out, "}}")
	return err
}

func (a attachment) writeTo(out io.Writer, fields attachmentFields) error {
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	if fields.Stub || fields.Follows {
		_, err := out.Write(text)
		return err
	}

	opening := strings.TrimSuffix(string(text), "}")
	if opening != "{" {
		opening += ","
	}
	if _, err := io.WriteString(out, opening+`"data":"`); err != nil {
		return err
	}
	encoder := base64.NewEncoder(base64.StdEncoding, out)
	_, err = io.Copy(encoder, io.NewSectionReader(a.data, 0, a.data.Size()))
	if err := errors.Join(err, encoder.Close()); err != nil {
		return err
	}
	_, err = io.WriteString(out, `"}`)
	return err
}
