package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
)

const (
	progressInterval = 10 * time.Second
	cleanupTimeout   = time.Minute
	compression      = 3
)

// slots bounds the copies that run at once across resources, and so the memory that they take.
var slots = make(chan struct{}, 2)

func takeSlot(ctx context.Context) (release func(), err error) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Archiver writes one account's archives below one folder.
type Archiver struct {
	Client   *cloudant.Client
	Store    objectstore.Store
	Root     objectstore.Location
	Progress func(message string)
	// settled is set once a fence is up.
	settled time.Time
}

// Backup archives a database that stays in use, so the result is not a snapshot.
func (a Archiver) Backup(ctx context.Context, database string) (Archive, error) {
	release, err := takeSlot(ctx)
	if err != nil {
		return Archive{}, err
	}
	defer release()
	return a.write(ctx, database, Backup)
}

// write uploads, reads back, and only then adds the manifest.
func (a Archiver) write(ctx context.Context, database string, reason Reason) (Archive, error) {
	archive, err := a.upload(ctx, database, false)
	if errors.Is(err, errAttachments) {
		archive, err = a.upload(ctx, database, true)
	}
	if err == nil {
		archive.Reason = reason
		a.Progress(fmt.Sprintf("Reading back %s", archive.At))
		err = archive.Verify(ctx, a.Store)
	}
	if err == nil {
		err = writeManifest(ctx, a.Store, archive)
	}
	if err != nil && archive.At.Path != "" {
		// An unverified file must not pass for an archive. If it stays, it has no manifest.
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		_ = a.Store.Remove(cleanup, manifestBeside(archive.At))
		_ = a.Store.Remove(cleanup, archive.At)
	}
	return archive, err
}

// upload sets the archive's location only once there is an object at it.
func (a Archiver) upload(ctx context.Context, database string, attachments bool) (Archive, error) {
	before, err := a.Client.Database(ctx, database)
	if err != nil {
		return Archive{}, err
	}
	expected := before.Documents + before.DeletedDocuments
	a.Progress(fmt.Sprintf("Archiving %s, which has %d documents", database, expected))
	reported := time.Now()
	export := &exporter{client: a.Client, database: database, attachments: attachments, settled: a.settled, progress: func(rows int64) {
		if time.Since(reported) > progressInterval {
			reported = time.Now()
			a.Progress(fmt.Sprintf("Archived %d of %d documents of %s", rows, expected, database))
		}
	}}
	archive := Archive{Manifest: Manifest{Format: formatName, Version: formatVersion, CreatedAt: time.Now().UTC(), Account: a.Client.URL(), Attachments: attachments}}
	at := folderOf(a.Root, archive.Account, database).Join(newFileName(archive.CreatedAt))
	sum, err := a.stream(ctx, export, at, 2*max(before.Sizes.External, before.Sizes.File))
	if err != nil {
		return Archive{}, err
	}
	archive.At, archive.Bytes, archive.SHA256 = at, sum.bytes, sum.String()
	if export.rows < expected {
		return archive, fmt.Errorf("the changes feed of %q listed %d of its %d documents", database, export.rows, expected)
	}
	return archive, a.describe(ctx, &archive.Manifest, export, before.CreationID)
}

func (a Archiver) stream(ctx context.Context, export *exporter, at objectstore.Location, sizeHint int64) (*digest, error) {
	exportCtx, stop := context.WithCancel(ctx)
	defer stop()
	sum := newDigest()
	reader, writer := io.Pipe()
	exported := make(chan error, 1)
	go func() {
		zipped, _ := gzip.NewWriterLevel(io.MultiWriter(writer, sum), compression) // only a bad level fails
		err := export.run(exportCtx, zipped)
		if err == nil {
			err = zipped.Close()
		}
		exported <- err
		writer.CloseWithError(err)
	}()
	err := a.Store.Put(ctx, at, reader, sizeHint)
	select {
	case exportErr := <-exported:
		if exportErr != nil {
			return nil, exportErr
		}
		return sum, err
	default: // the store gave up first
		stop()
		_ = reader.CloseWithError(context.Canceled) // it always returns nil
		<-exported
		return nil, errors.Join(err, ctx.Err(), errors.New("the upload did not finish"))
	}
}

func (a Archiver) describe(ctx context.Context, m *Manifest, export *exporter, creationID string) error {
	info, err := a.Client.Database(ctx, export.database)
	if err != nil {
		return err
	}
	if info.CreationID != creationID {
		return fmt.Errorf("%q was deleted and created again while it was being read", info.Name)
	}
	m.Counts = Counts{Documents: info.Documents, DeletedDocuments: info.DeletedDocuments, Revisions: export.revisions}
	if fence := export.fence; fence != nil && fence.Deleted {
		m.Counts.DeletedDocuments--
	} else if fence != nil {
		m.Counts.Documents--
	}
	d := &m.Database
	d.Name, d.Partitioned, d.Shards, d.CreationID, d.LastSeq = info.Name, info.Props.Partitioned, info.Cluster.Shards, info.CreationID, export.lastSeq
	d.Security, err = a.Client.Security(ctx, info.Name)
	if cloudant.IsUnsupported(err) { // Gen 2 keeps permissions in IAM
		return nil
	}
	return err
}
