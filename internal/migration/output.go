package migration

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/transfer"
)

// The hash in the revision of an output has two halves, each a tag. The first stands for its contents, so that
// a repeat finds nothing to write. The second signs that for one migration and one document of a source,
// so that the revision is known as theirs whatever became of the run that wrote it.
const tagLength = 16

func tagOf(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part) // a hash takes anything
	}
	return fmt.Sprintf("%x", hash.Sum(nil))[:tagLength]
}

// signer makes and knows the revisions of one document's outputs.
type signer struct {
	migration string
	from      address
}

func (s signer) sign(number int, contents string) string {
	return contents + tagOf(fmt.Appendf(nil, "%s %d %s", s.migration, number, contents), []byte(s.from.key()))
}

func (s signer) hasSigned(rev string) bool {
	number, hash := parseRev(rev)
	return len(hash) == 2*tagLength && hash == s.sign(number, hash[:tagLength])
}

// extend returns a history with one more revision.
func (s signer) extend(past cloudant.History, contents string) cloudant.History {
	return past.With(s.sign(past.Start+1, contents))
}

// output is a document that was made of a source's, for one place.
type output struct {
	at address
	// fields is a JSON object with none of the server's own.
	fields      []byte
	attachments []transfer.Attachment
	// contents is the tag of those two.
	contents string
	// rev is set once it is known what the place has.
	rev string
}

func newOutput(at address, fields []byte, attachments []transfer.Attachment) output {
	parts := [][]byte{fields}
	for _, file := range attachments {
		parts = append(parts, []byte(file.Name), []byte(file.ContentType), []byte(file.Digest))
	}
	return output{at: at, fields: fields, attachments: attachments, contents: tagOf(parts...)}
}

// isIn reports whether a signed revision has the output's contents.
func (o *output) isIn(rev string) bool {
	_, hash := parseRev(rev)
	return hash[:tagLength] == o.contents
}

func (o *output) bytes() int {
	return transfer.Revision{Body: o.fields, Attachments: o.attachments}.Size()
}

// follow gives the output its revision after some history, which is empty in a free place, and returns it to be written.
// The whole history goes with it, or a copy that lags would keep what it has as a conflict.
func (o *output) follow(past cloudant.History, by signer) leaf {
	attachments := slices.Clone(o.attachments)
	number := past.Start + 1
	for _, group := range transfer.FitToRequests(attachments) {
		// Attachments that are too much for one request come with an ancestor each.
		if number > past.Start+1 {
			past = by.extend(past, tagOf([]byte("before "+o.contents)))
		}
		for i := range group {
			group[i].RevPos = number
		}
		number++
	}

	made := leafOf(o.at.ID, by.extend(past, o.contents), o.fields)
	made.Attachments = attachments
	o.rev = made.Rev
	return made
}

// leafOf returns the newest revision of a history, with some fields.
func leafOf(id string, history cloudant.History, fields []byte) leaf {
	made := leaf{ID: id, Rev: history.Rev(), History: history}
	own := fmt.Appendf(nil, `{"_id":%s,"_rev":%q`, jsonvalue.NewString(id), made.Rev)
	if len(history.IDs) > 1 {
		own = fmt.Appendf(own, `,"_revisions":%s`, history.JSON())
	}
	made.Body = jsonvalue.JoinObjects(append(own, '}'), fields)
	return made
}

// bury returns a revision that deletes another. It is the same each time, so it may be sent twice.
func (s signer) bury(id string, live cloudant.Leaf) leaf {
	history := live.History.With(tombstoneHash(live.Rev))
	if s.hasSigned(live.Rev) {
		history = s.extend(live.History, tagOf([]byte("moved "+live.Rev)))
	}
	tombstone := leafOf(id, history, []byte(`{"_deleted":true}`))
	tombstone.Deleted = true
	return tombstone
}

// tombstoneHash is that of the revision which deletes one that was copied as it was.
func tombstoneHash(rev string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte("moved "+rev)))
}
