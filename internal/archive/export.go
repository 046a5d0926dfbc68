package archive

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/transfer"
)

// exporter writes all of one database's documents into a data file.
type exporter struct {
	database cloudant.Database
	source   *transfer.Source
	work     job
	progress func(rows int64)
	lines    lines

	// These describe the feeds once they have been read.
	reading   copies.Reading
	compared  copies.Readings
	rows      int64
	counts    Counts
	designIDs []string
	// mergedEnds are the sequences to which the merged feeds were read.
	mergedEnds []string
}

// run writes the whole file, and reads the compared copies meanwhile.
func (e *exporter) run(ctx context.Context, out io.Writer) error {
	e.lines = lines{out: out, takesAttachments: e.work.attachments}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return e.writeFile(ctx, out) })
	group.Go(func() (err error) {
		e.compared, err = copies.Read(ctx, e.work.compared)
		return err
	})
	return group.Wait()
}

func (e *exporter) writeFile(ctx context.Context, out io.Writer) error {
	first := header{
		Name:        "terraform-provider-cloudant",
		Version:     strconv.Itoa(formatVersion),
		Mode:        "full",
		Attachments: e.work.attachments,
	}
	if err := json.NewEncoder(out).Encode(first); err != nil {
		return err
	}
	// Design documents go last, so that their validators do not judge the data on a restore.
	for _, ask := range []func(context.Context, *transfer.Reader) error{e.askForData, e.askForDesigns} {
		if err := transfer.Read(ctx, ask); err != nil {
			return err
		}
		if err := e.lines.endLine(); err != nil {
			return err
		}
	}
	e.counts.Revisions = e.lines.revisions
	return nil
}

// askForData reads the source's feed, and then what the merged ones have beyond it.
func (e *exporter) askForData(ctx context.Context, reader *transfer.Reader) error {
	digest := &copies.Digest{}
	pager := e.work.source.PagerOf(e.database)
	pager.WantsBodies = transfer.MostAreNew(e.database)
	err := pager.Walk(ctx, func(page copies.Page) error {
		digest.AddRows(page.Rows)
		e.count(page)
		pager.WantsBodies = transfer.BodiesPayOff(page, page.Rows)
		return e.askForRows(reader, page.Rows)
	})
	if err != nil {
		return err
	}
	e.reading = copies.Reading{Feed: e.work.source, Digest: digest, LastSeq: pager.Since}

	for _, feed := range e.work.merged {
		end, err := feed.ReadBeyond(ctx, digest, func(rows []cloudant.FeedRow) error { return e.askForRows(reader, rows) })
		if err != nil {
			return err
		}
		e.mergedEnds = append(e.mergedEnds, end)
	}
	return nil
}

func (e *exporter) count(page copies.Page) {
	for _, row := range page.Rows {
		// A design document that changes meanwhile is listed again, and written once.
		if !isDesign(row.ID) || !slices.Contains(e.designIDs, row.ID) {
			e.counts.add(row.Deleted)
		}
	}
	e.rows += int64(page.Listed)
	e.progress(e.rows)
}

// askForRows keeps the ids of the design documents for later.
func (e *exporter) askForRows(reader *transfer.Reader, rows []cloudant.FeedRow) error {
	var data []cloudant.FeedRow
	for _, row := range rows {
		if isDesign(row.ID) {
			e.designIDs = append(e.designIDs, row.ID)
		} else {
			data = append(data, row)
		}
	}
	return reader.Rows(e.source, data, e.lines.add)
}

func (e *exporter) askForDesigns(_ context.Context, reader *transfer.Reader) error {
	slices.Sort(e.designIDs)
	return reader.Fetch(e.source, slices.Compact(e.designIDs), e.lines.add)
}
