package migration

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/transfer"
)

// An upload holds some megabytes in memory, so many small files go at once, but only two large ones.
const (
	roomForFiles     = 16
	roomForLargeFile = roomForFiles / 2
	bytesForRoom     = 512 << 10
)

// movedFile is what a document says of an attachment that is in the store.
type movedFile struct {
	URL         string `json:"url"`
	ContentType string `json:"content_type"`
	Length      int64  `json:"length"`
	SHA256      string `json:"sha256"`

	isWinners bool
}

// fileMover takes an attachment out of its document.
type fileMover interface {
	move(ctx context.Context, file transfer.Attachment) (movedFile, error)
}

// moveAttachments replaces the attachments of a draft's revisions with a field that lists them.
func (p placer) moveAttachments(ctx context.Context, d *draft) error {
	for i := range d.revisions {
		revision := &d.revisions[i]
		if len(revision.Attachments) == 0 {
			continue
		}
		if _, taken, _ := jsonvalue.CutMember(revision.Body, p.AttachmentsField); taken != nil { // it was parsed before
			return d.from.faultOf(fieldArgument, fmt.Errorf("it has a field %q already, where its attachments would be listed; "+
				"set attachments_field to another name", p.AttachmentsField))
		}

		listed := jsonvalue.NewObject()
		for _, file := range revision.Attachments {
			moved, err := p.files.move(ctx, file)
			if err != nil {
				return d.from.faultOf(storeArgument, err)
			}
			moved.isWinners = i == 0
			d.moved = append(d.moved, moved)
			listed = listed.With(file.Name, jsonvalue.From(moved))
		}
		field := jsonvalue.NewObject().With(p.AttachmentsField, listed)
		revision.Body = jsonvalue.JoinObjects(revision.Body, []byte(field.String()))
		revision.Attachments = nil
	}
	return nil
}

// fileStore keeps attachments in a folder, each under its SHA-256.
type fileStore struct {
	store           objectstore.Store
	folder          objectstore.Location
	allowExpiration bool
	room            *semaphore.Weighted
	// uploads lets documents that share a file wait for one upload.
	uploads singleflight.Group
}

func (m Migration) openFiles() (*fileStore, error) {
	folder, err := objectstore.ParseLocation(m.AttachmentsURL)
	if err != nil {
		return nil, err
	}
	store, err := m.Storage.Open(folder)
	return &fileStore{
		store:           store,
		folder:          folder,
		allowExpiration: m.Storage.AllowExpiration,
		room:            semaphore.NewWeighted(roomForFiles),
	}, err
}

// move returns once the store has shown that it holds the attachment.
func (f *fileStore) move(ctx context.Context, file transfer.Attachment) (movedFile, error) {
	room := min(1+file.Size()/bytesForRoom, roomForLargeFile)
	if err := f.room.Acquire(ctx, room); err != nil {
		return movedFile{}, err
	}
	defer f.room.Release(room)

	var download transfer.Spool
	defer download.Close()
	data, err := file.Load(ctx, &download)
	if err != nil {
		return movedFile{}, err
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, fromStart(data)); err != nil {
		return movedFile{}, err
	}
	sum := fmt.Sprintf("%x", hash.Sum(nil))

	_, err, _ = f.uploads.Do(sum, func() (any, error) { return nil, f.keep(ctx, sum, data) })
	if err != nil {
		return movedFile{}, fmt.Errorf("its attachment could not be kept in the store: %w", err)
	}
	return describeFile(f.folder, sum, file.ContentType, data.Size()), nil
}

func describeFile(folder objectstore.Location, sum, contentType string, length int64) movedFile {
	return movedFile{URL: folder.Join(sum).String(), ContentType: contentType, Length: length, SHA256: sum}
}

var errOtherContent = errors.New("it came back with other content; apply again")

// keep uploads a file, unless the store has it whole.
func (f *fileStore) keep(ctx context.Context, sum string, data *io.SectionReader) error {
	at := f.folder.Join(sum)
	info, err := f.store.Stat(ctx, at)
	if err == nil {
		err = f.readBack(ctx, at, sum)
	}
	if errors.Is(err, objectstore.ErrNotFound) || errors.Is(err, errOtherContent) {
		if info.Expires, err = f.store.Put(ctx, at, fromStart(data), data.Size()); err == nil {
			err = f.readBack(ctx, at, sum)
		}
	}
	if err == nil && !info.Expires.IsZero() && !f.allowExpiration {
		return fmt.Errorf("a rule of the bucket would delete %s on %s. Take the rule off, "+
			"or set the provider's object_storage.allow_expiration", at, info.Expires.Format(time.DateOnly))
	}
	return err
}

func (f *fileStore) readBack(ctx context.Context, at objectstore.Location, want string) error {
	sum, err := objectstore.SHA256(ctx, f.store, at)
	if err == nil && sum != want {
		return fmt.Errorf("%s: %w", at, errOtherContent)
	}
	return err
}

// hasAll reports whether some files are still there.
func (f *fileStore) hasAll(ctx context.Context, sums []string) (bool, error) {
	for _, sum := range sums {
		_, err := f.store.Stat(ctx, f.folder.Join(sum))
		if errors.Is(err, objectstore.ErrNotFound) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func fromStart(data *io.SectionReader) io.Reader { return io.NewSectionReader(data, 0, data.Size()) }

// pretendStore stands in for a fileStore in a plan. It reads and writes nothing, so its hashes are not the real ones.
type pretendStore struct{ folder objectstore.Location }

func (p pretendStore) move(_ context.Context, file transfer.Attachment) (movedFile, error) {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(file.Digest)))
	return describeFile(p.folder, sum, file.ContentType, file.Size()), nil
}
