package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strconv"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/transfer"
)

// linkLine is the second line of an incremental. A full archive has only arrays after its header,
// so a tool that knows nothing of incrementals stops here, before it has written anything.
type linkLine struct {
	Parent Parent `json:"parent"`
	// File is the incremental's own name, so that no two have the same checksum.
	File string `json:"file"`
}

// changedIDs holds the documents that changed, each with whether it is now deleted.
type changedIDs = transfer.Table[bool]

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
	release, err := takeSlots(ctx, slotsFor(info))
	if err != nil {
		return Archive{}, err
	}
	defer release()
	changed, err := transfer.NewTable[bool]()
	if err != nil {
		return Archive{}, err
	}
	defer changed.Close()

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
	ctx context.Context, info cloudant.Database, parent Archive, changed changedIDs,
) ([]string, error) {
	return a.tailOf(info, parent).Read(ctx, func(rows []cloudant.FeedRow) error {
		for _, row := range rows {
			if err := changed.Put(row.ID, row.Deleted); err != nil {
				return err
			}
		}
		return nil
	})
}

// uploadChanges writes every leaf of the changed documents. The draft has a location once there is an object at it.
func (a Archiver) uploadChanges(
	ctx context.Context, info cloudant.Database, parent Archive, begun time.Time, changed changedIDs,
) (Draft, error) {
	parentName := parseFileName(parent.At) // only a file with such a name becomes a parent
	at := parent.At.Join("..", newIncrementalName(begun, parentName.chain, a.Store.suffix()))
	link := Parent{File: path.Base(parent.At.Path), SHA256: parent.SHA256}

	var draft Draft
	source := transfer.NewSource(a.Client, info)
	export := func(ctx context.Context, out io.Writer) error {
		if _, err := out.Write(openingOf(at, link)); err != nil {
			return err
		}
		return writeChanges(ctx, out, source, changed, &draft.Manifest)
	}
	if err := a.stream(ctx, export, &draft.Archive, at, info); err != nil {
		return Draft{}, err
	}

	draft.Format = incrementalFormat
	draft.Version = formatVersion
	draft.CreatedAt = begun
	draft.Account = a.Client.URL()
	draft.Parent = &link
	draft.AnyCopy = parent.AnyCopy
	draft.Server = parent.Server
	err := a.describe(ctx, &draft.Manifest, info)
	return draft, err
}

// writeChanges asks the database for nothing but the leaves, and counts them in a manifest.
func writeChanges(ctx context.Context, out io.Writer, source *transfer.Source, changed changedIDs, m *Manifest) error {
	const idsAtOnce = 10 * lineDocuments
	file := lines{out: out, takesAttachments: true}
	err := transfer.Read(ctx, func(_ context.Context, reader *transfer.Reader) error {
		var ids []string
		fetch := func() error {
			defer func() { ids = nil }()
			return reader.Fetch(source, ids, file.add)
		}
		err := changed.Each("", func(id string, isDeleted bool) error {
			m.Counts.add(isDeleted)
			ids = append(ids, id)
			if len(ids) < idsAtOnce {
				return nil
			}
			return fetch()
		})
		if err != nil {
			return err
		}
		return fetch()
	})
	if err != nil {
		return err
	}
	m.Counts.Revisions = file.revisions
	m.Attachments = file.hasAttachments
	return file.endLine()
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
