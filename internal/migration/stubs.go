package migration

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"terraform-provider-cloudant/internal/transfer"
)

var errNoStub = errors.New("has something in _attachments that is not a stub of the document's own; " +
	"pass stubs on as they are, since transform cannot create an attachment")

// attachmentsFor returns the attachments that an output's stubs stand for. A stub may have a new name.
func attachmentsFor(stubs []byte, revisions []leaf) ([]transfer.Attachment, error) {
	if len(stubs) == 0 {
		return nil, nil
	}
	wanted, err := transfer.ParseAttachments(stubs)
	if err != nil || stubs[0] != '{' {
		return nil, errNoStub
	}

	var offered []transfer.Attachment
	for _, revision := range revisions {
		offered = append(offered, revision.Attachments...)
	}
	for i, stub := range wanted {
		hasData := func(file transfer.Attachment) bool { return file.Digest == stub.Digest }
		isSame := func(file transfer.Attachment) bool { return hasData(file) && file.Name == stub.Name }
		found := slices.IndexFunc(offered, isSame)
		if found < 0 {
			found = slices.IndexFunc(offered, hasData)
		}
		if found < 0 || stub.Data != nil {
			return nil, errNoStub
		}
		wanted[i] = offered[found]
		wanted[i].Name = stub.Name
		wanted[i].ContentType = cmp.Or(stub.ContentType, offered[found].ContentType)
	}
	return wanted, nil
}

// followAttachments returns the files in the store that the outputs name, and
// counts the winner's attachments that none of them keeps or names.
func (d *draft) followAttachments(outputs []output) (named []string, dropped int) {
	if len(outputs) == 0 {
		return nil, 0 // they stay behind with their document
	}
	for _, file := range d.revisions[0].Attachments {
		isKept := func(kept transfer.Attachment) bool { return kept.Digest == file.Digest }
		if !slices.ContainsFunc(outputs, func(made output) bool { return slices.ContainsFunc(made.attachments, isKept) }) {
			dropped++
		}
	}
	for _, file := range d.moved {
		if slices.ContainsFunc(outputs, func(made output) bool { return bytes.Contains(made.fields, []byte(file.SHA256)) }) {
			named = append(named, file.SHA256)
		} else if file.isWinners {
			dropped++
		}
	}
	return named, dropped
}
