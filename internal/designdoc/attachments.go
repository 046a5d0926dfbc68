package designdoc

import (
	"cmp"
	"encoding/base64"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// MaxInlineAttachmentBytes is how much a design document's attachments may hold together, if they
// are given with their data. Larger ones on a server are read and kept as stubs.
const MaxInlineAttachmentBytes = 5_000_000

const (
	attachmentsField   = "_attachments"
	defaultContentType = "application/octet-stream"
)

// Portable returns the document without what only one database can say of an attachment
// whose data is there. That is the form for a configuration.
func (d Document) Portable() Document {
	return d.mapAttachments(func(_ string, attachment jsonvalue.Value) jsonvalue.Value {
		if isInline(attachment) {
			return attachment.Only("content_type", "data")
		}
		return attachment
	})
}

// withStubsFilledFrom replaces each stub with the attachment of other that it stands for.
// The digest of a text is that of the server's own compression of it, so no stub
// can be compared with data alone.
func (d Document) withStubsFilledFrom(other Document) Document {
	return d.mapAttachments(func(name string, attachment jsonvalue.Value) jsonvalue.Value {
		theirs := other.Body.Get(attachmentsField, name)
		digest := attachment.Get("digest")
		standsForTheirs := theirs.Exists() && (!digest.Exists() || digest.Text == theirs.Get("digest").Text)
		if !isInline(attachment) && standsForTheirs && (isInline(theirs) || !digest.Exists()) {
			return theirs
		}
		return attachment
	})
}

func (d Document) mapAttachments(rewrite func(name string, attachment jsonvalue.Value) jsonvalue.Value) Document {
	attachments := d.Body.Get(attachmentsField)
	if !attachments.Exists() {
		return d
	}
	return Document{Body: d.Body.With(attachmentsField, attachments.MapMembers(rewrite))}
}

func isInline(attachment jsonvalue.Value) bool {
	return attachment.Get("data").Kind == jsonvalue.String && !attachment.Get("stub").IsTrue()
}

// attachmentMeaning keeps an attachment's type, and its data or else its digest.
func attachmentMeaning(_ string, attachment jsonvalue.Value) jsonvalue.Value {
	contentType := cmp.Or(attachment.Get("content_type").Text, defaultContentType)
	meaning := jsonvalue.NewObject().With("content_type", jsonvalue.NewString(contentType))
	if isInline(attachment) {
		return meaning.With("data", jsonvalue.NewString(base64Of(attachment)))
	}
	return meaning.With("digest", attachment.Get("digest"))
}

// base64Of returns an attachment's data without the white space that the server skips.
func base64Of(attachment jsonvalue.Value) string {
	return strings.Join(strings.Fields(attachment.Get("data").Text), "")
}

// stubOf returns what keeps a stored attachment through a write, without sending it again.
func stubOf(_ string, stored jsonvalue.Value) jsonvalue.Value {
	return stored.Without("data").With("stub", jsonvalue.NewBool(true))
}

func (c *checker) checkAttachments() {
	size := 0
	for _, attachment := range c.document.Body.Get(attachmentsField).Members {
		if attachment.Value.Get("stub").IsTrue() {
			continue
		}
		data, err := base64.StdEncoding.DecodeString(base64Of(attachment.Value))
		if err != nil || !isInline(attachment.Value) {
			c.fault([]string{attachmentsField, attachment.Key},
				"The attachment %q has no data in base64. Give it as data = filebase64(...).", attachment.Key)
		}
		size += len(data)
	}
	if size > MaxInlineAttachmentBytes {
		c.fault([]string{attachmentsField}, "The attachments hold %d bytes, and the limit is %d. "+
			"Keep large files in object storage.", size, MaxInlineAttachmentBytes)
	}
}
