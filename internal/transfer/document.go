package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// Document is a document with all its leaves. Their attachments may be stubs, so they hold no disk.
type Document struct {
	ID     string
	Leaves []Revision
}

// documentsOf groups the leaves that a read by id returned.
func documentsOf(client *cloudant.Client, database cloudant.Database, bodies []json.RawMessage) ([]Document, error) {
	var documents []Document
	position := map[string]int{}
	for _, body := range bodies {
		leaf, err := ParseLeaf(body)
		if err != nil {
			return nil, err
		}
		for i, file := range leaf.Attachments {
			stub := cloudant.Stub{ID: leaf.ID, Rev: leaf.Rev, Name: file.Name, Length: file.Size()}
			leaf.Attachments[i].origin = &origin{client: client, database: database, stub: stub}
		}
		if _, seen := position[leaf.ID]; !seen {
			position[leaf.ID] = len(documents)
			documents = append(documents, Document{ID: leaf.ID})
		}
		owner := &documents[position[leaf.ID]]
		owner.Leaves = append(owner.Leaves, leaf)
	}
	return documents, nil
}

// ParseLeaf reads a revision as the server sent it.
func ParseLeaf(body []byte) (Revision, error) {
	leaf := Revision{Body: body}
	if err := jsonvalue.DecodeBulk(body, &leaf); err != nil {
		return leaf, err
	}
	if leaf.ID == "" || leaf.Rev == "" {
		return leaf, errors.New("the server sent a document without an id or a revision")
	}
	if !mayHaveAttachments(body) {
		return leaf, nil
	}

	rest, attachments, err := jsonvalue.CutMember(body, "_attachments")
	if err != nil || attachments == nil {
		return leaf, err
	}
	leaf.Body = rest
	leaf.Attachments, err = ParseAttachments(attachments)
	return leaf, err
}

// ParseAttachments reads the text of an _attachments.
func ParseAttachments(object []byte) (files []Attachment, err error) {
	syntaxErr := jsonvalue.EachMember(object, func(name string, value []byte, _ int) bool {
		var entry struct {
			AttachmentFields
			Data *[]byte `json:"data"`
		}
		err = jsonvalue.DecodeBulk(value, &entry)
		file := Attachment{Name: name, AttachmentFields: entry.AttachmentFields}
		if entry.Data != nil {
			file.Data = io.NewSectionReader(bytes.NewReader(*entry.Data), 0, int64(len(*entry.Data)))
		}
		files = append(files, file)
		return err == nil
	})
	return files, cmp.Or(syntaxErr, err)
}

func mayHaveAttachments(body []byte) bool {
	return bytes.Contains(body, []byte(`"_attachments"`))
}

func isFirstRevision(row cloudant.FeedRow) bool {
	return len(row.Leaves) == 1 && strings.HasPrefix(row.Leaves[0].Rev, "1-")
}

// BodiesPayOff reports whether most of a page's rows were wanted and need no second request.
func BodiesPayOff(page copies.Page, wanted []cloudant.FeedRow) bool {
	simple := 0
	for _, row := range wanted {
		if isFirstRevision(row) {
			simple++
		}
	}
	return 2*simple > len(page.Rows)
}

// MostAreNew reports whether a database has had so few writes that most of its documents were never updated.
func MostAreNew(database cloudant.Database) bool {
	writes, err := strconv.ParseInt(database.WriteCount(), 10, 64)
	return err != nil || writes < 2*database.Documents
}

// wholeDocument completes a row that has its body and was never updated, whose
// history is its own revision. For any other the server must be asked.
func wholeDocument(row cloudant.FeedRow) (Document, bool) {
	if !isFirstRevision(row) || !bytes.HasSuffix(row.Doc, []byte("}")) || mayHaveAttachments(row.Doc) {
		return Document{}, false
	}
	// Finding the revision unescaped also shows that it needs no escaping below.
	rev := row.Leaves[0].Rev
	if strings.ContainsAny(rev, `"\`) || !bytes.Contains(row.Doc, []byte(`"_rev":"`+rev+`"`)) {
		return Document{}, false
	}
	hash := strings.TrimPrefix(rev, "1-")
	history := `,"_revisions":{"start":1,"ids":["` + hash + `"]}}`
	only := Revision{
		ID:      row.ID,
		Rev:     rev,
		Deleted: row.Deleted,
		History: cloudant.History{Start: 1, IDs: []string{hash}},
		Body:    append(row.Doc[:len(row.Doc)-1], history...),
	}
	return Document{ID: row.ID, Leaves: []Revision{only}}, true
}
