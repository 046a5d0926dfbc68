package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/objectstore"
)

// linkLine is the second line of an incremental. A full archive has only arrays after its header,
// so a tool that knows nothing of incrementals stops here, before it has written anything.
type linkLine struct {
	Parent Parent `json:"parent"`
	// File is the incremental's own name, so that no two have the same checksum.
	File string `json:"file"`
}

// changedIDs holds the documents that changed, each with whether it is now deleted.
type changedIDs = scratch[bool]

// extendChain writes an incremental that goes on from the newest backup.
func (a Archiver) extendChain(ctx context.Context, info cloudant.Database, options BackupOptions) (Archive, error) {
	parent, err := a.findParent(ctx, info, options)
	if err != nil {
		return Archive{}, err
	}
	weakerCheck, err := a.inheritWeakerCheck(ctx, info, parent)
	if err != nil {
		return Archive{}, err
	}
	release, err := takeSlot(ctx)
	if err != nil {
		return Archive{}, err
	}
	defer release()
	changed, err := newScratch[bool]()
	if err != nil {
		return Archive{}, err
	}
	defer changed.close()

	a.Progress(fmt.Sprintf("Archiving what has changed in %s since %s", info.Name, parent.At))
	begun := time.Now().UTC()
	sequences, err := a.readChanges(ctx, info, parent, changed)
	if err != nil {
		return Archive{}, err
	}
	draft, err := a.uploadChanges(ctx, info, parent, begun, changed)
	if err != nil {
		a.Discard(ctx, draft.Archive)
		return Archive{}, err
	}
	draft.WeakerCheck = weakerCheck
	draft.Sequences = sequences
	draft.Database.LastSeq = sequences[0]
	if draft, err = a.readBack(ctx, draft); err != nil {
		return Archive{}, err
	}
	return a.finishBackup(ctx, draft, info, options)
}

// inheritWeakerCheck returns why a chain that began with the weaker check goes on with it.
// It fails with errNewChain once the full check is possible.
func (a Archiver) inheritWeakerCheck(ctx context.Context, info cloudant.Database, parent Archive) (string, error) {
	if !parent.AnyCopy {
		return "", nil
	}
	set, err := copies.Find(ctx, a.Client, info)
	if err == nil && set.Weak == "" {
		err = fmt.Errorf("%w: the last one had only the weaker check", errNewChain)
	}
	return set.Weak, err
}

// readChanges notes what any copy has taken since the parent, and returns where the feeds ended.
func (a Archiver) readChanges(
	ctx context.Context, info cloudant.Database, parent Archive, changed *changedIDs,
) ([]string, error) {
	tail := copies.Tail{
		Client:   a.Client,
		Database: info,
		Since:    parent.Sequences,
		AnyCopy:  parent.AnyCopy,
	}
	return tail.Read(ctx, func(rows []cloudant.FeedRow) error {
		for _, row := range rows {
			if err := changed.put(row.ID, row.Deleted); err != nil {
				return err
			}
		}
		return nil
	})
}

// uploadChanges writes every leaf of the changed documents. The draft has a location once there is an object at it.
func (a Archiver) uploadChanges(
	ctx context.Context, info cloudant.Database, parent Archive, begun time.Time, changed *changedIDs,
) (Draft, error) {
	parentName := parseFileName(parent.At) // only a file with such a name becomes a parent
	at := parent.At.Join("..", newIncrementalName(begun, parentName.chain))
	link := Parent{File: path.Base(parent.At.Path), SHA256: parent.SHA256}

	var counts Counts
	var scratchErr error
	ids := func(yield func(string) bool) {
		scratchErr = changed.each(func(id string, isDeleted bool) bool {
			if isDeleted {
				counts.DeletedDocuments++
			} else {
				counts.Documents++
			}
			return yield(id)
		})
	}
	draft, err := a.uploadIDs(ctx, info, at, openingOf(at, link), ids)
	if err != nil {
		return draft, err
	}
	if scratchErr != nil {
		return draft, scratchErr
	}

	draft.Format = incrementalFormat
	draft.Version = formatVersion
	draft.CreatedAt = begun
	draft.Account = a.Client.URL()
	draft.Parent = &link
	draft.AnyCopy = parent.AnyCopy
	draft.Server = parent.Server
	draft.Counts.Documents = counts.Documents
	draft.Counts.DeletedDocuments = counts.DeletedDocuments
	err = a.describe(ctx, &draft.Manifest, info)
	return draft, err
}

// openingOf returns the two lines that an incremental starts with.
func openingOf(at objectstore.Location, parent Parent) []byte {
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	_ = lines.Encode(header{ // plain data cannot fail
		Name:        "terraform-provider-cloudant",
		Version:     strconv.Itoa(formatVersion),
		Mode:        "incremental",
		Attachments: true,
	})
	_ = lines.Encode(linkLine{Parent: parent, File: path.Base(at.Path)})
	return text.Bytes()
}
