package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/transfer"
)

const (
	progressInterval = 10 * time.Second
	compression      = 3
)

// job says what goes into one data file.
type job struct {
	database string
	slots    int64
	source   copies.Feed
	// merged are further copies. What they have beyond the source goes into the file too.
	merged []copies.Feed
	// compared are further copies that are only read, to be held against the file.
	compared    []copies.Feed
	attachments bool
}

// upload writes a data file. The draft has a location only once there is an object at it.
func (a Archiver) upload(ctx context.Context, work job) (Draft, error) {
	info, err := a.Client.Database(ctx, work.database)
	if err != nil {
		return Draft{}, err
	}
	expected := info.Documents + info.DeletedDocuments
	a.Progress(fmt.Sprintf("Archiving %s, which has %d documents", info.Name, expected))
	export := &exporter{
		database: info,
		source:   transfer.NewSource(a.Client, info),
		work:     work,
		progress: a.reporter(info.Name, expected),
	}

	draft := Draft{}
	draft.Manifest = Manifest{
		Format:      formatName,
		Version:     formatVersion,
		CreatedAt:   time.Now().UTC(),
		Account:     a.Client.URL(),
		Attachments: work.attachments,
	}
	at := folderOf(a.Root, draft.Account, info.Name).Join(newFileName(draft.CreatedAt, a.Store.suffix()))
	if err := a.stream(ctx, export.run, &draft.Archive, at, info); err != nil {
		return Draft{}, err
	}
	draft.Counts = export.counts
	draft.Readings = append(copies.Readings{export.reading}, export.compared...)
	draft.Sequences = append([]string{export.reading.LastSeq}, export.mergedEnds...)

	// On a cluster the count may be another copy's, and the other copies are the check.
	if !info.IsClustered() && export.rows < expected {
		return draft, fmt.Errorf("the changes feed of %q listed %d of its %d documents",
			info.Name, export.rows, expected)
	}
	draft.Database.LastSeq = export.reading.LastSeq
	return draft, a.describe(ctx, &draft.Manifest, info)
}

// reporter returns a function that tells of an export's progress now and then.
func (a Archiver) reporter(database string, expected int64) func(rows int64) {
	reported := time.Now()
	return func(rows int64) {
		if time.Since(reported) > progressInterval {
			reported = time.Now()
			a.Progress(fmt.Sprintf("Archived %d of %d documents of %s", rows, expected, database))
		}
	}
}

// stream pipes a database's export into the store, and notes in file what it sent.
func (a Archiver) stream(
	ctx context.Context, export func(context.Context, io.Writer) error,
	file *Archive, at objectstore.Location, info cloudant.Database,
) error {
	exportCtx, stop := context.WithCancel(ctx)
	defer stop()
	sum := newFileSum()
	reader, writer := io.Pipe()
	exported := make(chan error, 1)
	var endedAt time.Time
	go func() {
		err := a.pack(io.MultiWriter(writer, sum), func(out io.Writer) error {
			err := export(exportCtx, out)
			endedAt = time.Now().UTC()
			return err
		})
		exported <- err
		writer.CloseWithError(err)
	}()

	expires, err := a.Store.Put(ctx, at, reader, 2*max(info.Sizes.External, info.Sizes.File))
	select {
	case exportErr := <-exported:
		if err := cmp.Or(exportErr, err); err != nil {
			return err
		}
	default: // the store gave up first
		stop()
		_ = reader.CloseWithError(context.Canceled) // it always returns nil
		<-exported
		return errors.Join(err, ctx.Err(), errors.New("the upload did not finish"))
	}

	file.At = at
	file.Bytes = sum.bytes
	file.SHA256 = sum.String()
	file.EndedAt = endedAt
	file.EncryptedTo = a.Store.Keys.PublicKeys()
	file.expires = expires
	return nil
}

// pack compresses, and then encrypts, what write gives it.
func (a Archiver) pack(out io.Writer, write func(io.Writer) error) error {
	encrypted, err := a.Store.encrypting(out)
	if err != nil {
		return err
	}
	zipped, _ := gzip.NewWriterLevel(encrypted, compression) // only a bad level fails
	if err := write(zipped); err != nil {
		return err
	}
	if err := zipped.Close(); err != nil {
		return err
	}
	return encrypted.Close()
}

// describe notes what the data file does not hold: the database's layout.
func (a Archiver) describe(ctx context.Context, m *Manifest, before cloudant.Database) error {
	info, err := a.Client.Database(ctx, before.Name)
	if err != nil {
		return err
	}
	if info.Creation().Differs(before.Creation()) {
		return fmt.Errorf("%q was deleted and created again while it was being read", info.Name)
	}
	m.Database.Name = info.Name
	m.Database.Partitioned = info.Props.Partitioned
	m.Database.Shards = info.Cluster.Shards
	m.Database.CreationID = info.CreationID
	return nil
}
