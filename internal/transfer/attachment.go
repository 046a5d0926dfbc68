package transfer

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// Attachment is one of a revision's files.
type Attachment struct {
	Name string
	AttachmentFields
	// Data is nil for a stub.
	Data *io.SectionReader

	// origin has the data of a stub, whatever document it is given to.
	origin *origin
}

// AttachmentFields are an entry of _attachments, all but the data.
type AttachmentFields struct {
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

// Size returns the length of the data.
func (a Attachment) Size() int64 {
	switch {
	case a.Data != nil:
		return a.Data.Size()
	case a.Length != nil:
		return *a.Length
	default:
		return 0
	}
}

// Spelling gives the fields of an attachment as one reader wants them.
type Spelling func(Attachment) AttachmentFields

// ForServer spells an attachment for a write that has its data.
func ForServer(a Attachment) AttachmentFields {
	return AttachmentFields{
		ContentType: a.ContentType,
		RevPos:      a.RevPos,
		Digest:      a.Digest,
	}
}

func (a Attachment) write(out io.Writer, fields AttachmentFields) error {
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
	_, err = io.Copy(encoder, io.NewSectionReader(a.Data, 0, a.Data.Size()))
	if err := errors.Join(err, encoder.Close()); err != nil {
		return err
	}
	_, err = io.WriteString(out, `"}`)
	return err
}

// origin is where a server has an attachment.
type origin struct {
	client   *cloudant.Client
	database cloudant.Database
	stub     cloudant.Stub
}

// Load returns the attachment's data. It downloads that of a stub into a spool.
func (a Attachment) Load(ctx context.Context, into *Spool) (*io.SectionReader, error) {
	if a.Data != nil || a.origin == nil {
		return a.Data, nil
	}
	from := a.origin
	data, err := into.Add(func(out *io.OffsetWriter) (int64, error) {
		return from.client.ReadAttachment(ctx, from.database, from.stub, out)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read attachment %q of document %q: %w", from.stub.Name, from.stub.ID, err)
	}
	return data, nil
}

// WithData downloads the revision's stubs, and keeps them for as long as use runs.
func (r Revision) WithData(ctx context.Context, use func(Revision) error) (err error) {
	var downloads Spool
	defer downloads.Close()
	r.Attachments = slices.Clone(r.Attachments)
	for i, file := range r.Attachments {
		if r.Attachments[i].Data, err = file.Load(ctx, &downloads); err != nil {
			return err
		}
	}
	return use(r)
}
