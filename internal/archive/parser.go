package archive

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/transfer"
)

// attachmentOverhead is about what an attachment takes in memory, beside its fields.
const attachmentOverhead = 256

// lenient takes what the server may store.
var lenient = []jsontext.Options{
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
}

// parser reads documents.
type parser struct {
	in *input
	// keepsData is set if the attachments are wanted, and not only checked.
	keepsData bool
	// body is used again for each document.
	body []byte
}

// revision consumes a document. Its body lasts until the next call. After an error, only its id may be set.
func (p *parser) revision() (transfer.Revision, error) {
	var found transfer.Revision
	p.body = append(p.body[:0], '{')
	err := p.in.members(func(key []byte, kind byte) error { return p.member(&found, key, kind) })
	p.body = append(p.body, '}')
	if err == nil && !jsontext.Value(p.body).IsValid(lenient...) {
		err = errSyntax
	}
	if err != nil {
		found.Spool.Close()
		return transfer.Revision{ID: found.ID}, err
	}
	found.Body = p.body
	return found, nil
}

// member consumes the value of one of a document's keys.
func (p *parser) member(into *transfer.Revision, key []byte, kind byte) (err error) {
	name := ""
	if bytes.HasPrefix(key, []byte(`"_`)) || bytes.HasPrefix(key, []byte(`"\`)) {
		name, _ = unquote(key) // a bad key makes the body invalid
	}
	if name == "_attachments" && kind == '{' {
		return p.attachments(into)
	}

	before := len(p.body)
	if before > 1 {
		p.body = append(p.body, ',')
	}
	p.body = append(append(p.body, key...), ':')
	start := len(p.body)
	p.body, err = p.in.appendValue(p.body)
	value := p.body[start:]
	switch {
	case err != nil:
	case name == "_id" && kind == '"':
		into.ID, err = unquote(value)
	case name == "_rev" && kind == '"':
		into.Rev, err = unquote(value)
	case (name == "_rev" || name == "_attachments") && string(value) == "null":
		p.body = p.body[:before] // some libraries write what they lack
	}
	return err
}

func (p *parser) attachments(into *transfer.Revision) error {
	size := 0
	return p.in.members(func(key []byte, _ byte) error {
		name, err := unquote(key)
		if err != nil {
			return err
		}
		file := transfer.Attachment{Name: name}
		fields := []byte{'{'}
		err = p.in.members(func(key []byte, kind byte) (err error) {
			if string(key) == `"data"` && kind == '"' {
				return p.data(into, &file)
			}
			fields, err = p.in.appendValue(append(append(fields, key...), ':'))
			fields = append(fields, ',')
			return err
		})
		if err != nil {
			return err
		}

		size += len(name) + len(fields) + attachmentOverhead
		if size > maxLineBytes {
			return errTooLarge
		}
		fields = append(bytes.TrimSuffix(fields, []byte(",")), '}')
		if err := jsonvalue.DecodeBulk(fields, &file.AttachmentFields); err != nil {
			return errSyntax
		}
		file.ContentType = cmp.Or(file.FileType, file.ContentType)
		into.Attachments = append(into.Attachments, file)
		return nil
	})
}

// data consumes an attachment's base64.
func (p *parser) data(into *transfer.Revision, file *transfer.Attachment) error {
	err := p.in.expect('"')
	if err != nil {
		return err
	}
	content := base64.NewDecoder(base64.StdEncoding, &stringContent{in: p.in})
	if p.keepsData {
		into.Spool = cmp.Or(into.Spool, &transfer.Spool{})
		file.Data, err = into.Spool.Add(func(out *io.OffsetWriter) (int64, error) { return io.Copy(out, content) })
	} else {
		file.Data = io.NewSectionReader(nil, 0, 0) // it is no stub
		_, err = io.Copy(io.Discard, content)
	}

	_, isCorrupt := errors.AsType[base64.CorruptInputError](err)
	if isCorrupt || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: attachment %q is not base64", errSyntax, file.Name)
	}
	return err
}
