package transfer

import (
	"bytes"
	"fmt"
	"io"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Revision is one leaf of a document, with its attachments apart, since they may not fit in memory.
type Revision struct {
	ID string `json:"_id"`
	// Rev is empty in an export that has no revisions.
	Rev string `json:"_rev"`
	// Deleted and History are set only in what was read from a server. The body has them in any case.
	Deleted bool             `json:"_deleted"`
	History cloudant.History `json:"_revisions"`

	// Body is a JSON object that has at least the _id, and no _attachments.
	Body        []byte       `json:"-"`
	Attachments []Attachment `json:"-"`
	// Spool has the data of attachments that came from a file, or is nil. Whoever takes the revision must close it.
	Spool *Spool `json:"-"`
}

// Size is that of the body and the attachments together.
func (r Revision) Size() int { return len(r.Body) + int(r.attachmentBytes()) }

// IsLarge reports whether the attachments are kept out of memory, so that the revision travels alone.
func (r Revision) IsLarge() bool { return r.attachmentBytes() > spoolMemory }

func (r Revision) attachmentBytes() int64 {
	var total int64
	for _, file := range r.Attachments {
		total += file.Size()
	}
	return total
}

// Under returns the revision with another id, and every other byte as it was.
func (r Revision) Under(id string) (renamed Revision, err error) {
	if id != r.ID {
		r.ID = id
		r.Body, err = jsonvalue.ReplaceString(r.Body, "_id", id)
	}
	return r, err
}

// Bytes returns the whole document. It is for one that is not large.
func (r Revision) Bytes(spell Spelling) ([]byte, error) {
	if len(r.Attachments) == 0 {
		return r.Body, nil
	}
	var document bytes.Buffer
	err := r.Write(&document, spell)
	return document.Bytes(), err
}

// Write writes the whole document. An attachment that is neither a stub nor follows gets its data.
func (r Revision) Write(out io.Writer, spell Spelling) error {
	if len(r.Attachments) == 0 {
		_, err := out.Write(r.Body)
		return err
	}
	before := string(r.Body[:len(r.Body)-1]) + `,"_attachments":{`
	for _, file := range r.Attachments {
		if _, err := fmt.Fprintf(out, "%s%s:", before, jsonvalue.NewString(file.Name)); err != nil {
			return err
		}
		if err := file.write(out, spell(file)); err != nil {
			return err
		}
		before = ","
	}
	_, err := io.WriteString(out, "}}")
	return err
}
