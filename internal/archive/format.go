package archive

import (
	"strings"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/transfer"
)

// maxLineBytes bounds one document of a backup, without the data of its attachments.
const maxLineBytes = transfer.MaxDocumentBytes

const (
	// A line becomes one request of couchrestore, and Cloudant takes about 10 MB.
	lineDocuments = 500
	lineBytes     = 1 << 20

	localPrefix = "_local/"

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

func isDesign(id string) bool { return strings.HasPrefix(id, designdoc.Prefix) }

func isLocal(id string) bool { return strings.HasPrefix(id, localPrefix) }

// forFile spells an attachment as couchbackup does.
func forFile(a transfer.Attachment) transfer.AttachmentFields {
	return transfer.AttachmentFields{
		FileType: a.ContentType,
		RevPos:   a.RevPos,
		Digest:   a.Digest,
	}
}
