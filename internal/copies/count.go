package copies

import (
	"context"
	"errors"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/parallel"
)

// countTries lets a count go on with the other copies when one stops answering.
const countTries = 3

// Count is how many documents, other than design documents, a database holds.
type Count struct {
	// Documents is exact at zero: a majority of each shard's copies is then empty,
	// and so is every other copy that answered. Above zero it is one copy's figure.
	Documents int64
	// Weak is as in Set.
	Weak string
}

// CountData counts a database's data afresh.
func CountData(ctx context.Context, client *cloudant.Client, database cloudant.Database) (Count, error) {
	documents, err := client.CountData(ctx, database.Name)
	if err != nil || documents > 0 || !database.IsClustered() {
		return Count{Documents: documents}, err
	}
	for tries := 1; ; tries++ {
		count, err := countInEveryCopy(ctx, client, database)
		if !errors.Is(err, ErrCopyLost) || tries == countTries {
			return count, err
		}
	}
}

// CountAll returns the number of data documents in each of the databases that has any.
func CountAll(ctx context.Context, client *cloudant.Client, names []string) (map[string]int64, error) {
	infos, err := knownInfos(ctx, client, names)
	if err != nil {
		return nil, err
	}
	counts, err := parallel.Map(ctx, infos, func(info cloudant.Database) (Count, error) {
		count, err := CountData(ctx, client, info)
		return count, cloudant.IgnoreNotFound(err)
	})
	holding := map[string]int64{}
	for i, count := range counts {
		if count.Documents > 0 {
			holding[infos[i].Name] = count.Documents
		}
	}
	return holding, err
}

// knownInfos describes those of the databases that exist.
func knownInfos(ctx context.Context, client *cloudant.Client, names []string) ([]cloudant.Database, error) {
	byName, err := client.KnownInfos(ctx, names)
	var infos []cloudant.Database
	for _, name := range names {
		if info, exists := byName[name]; exists {
			infos = append(infos, info)
		}
	}
	return infos, err
}

func countInEveryCopy(ctx context.Context, client *cloudant.Client, database cloudant.Database) (Count, error) {
	set, err := Find(ctx, client, database)
	if err != nil {
		return Count{}, err
	}
	documents, _, err := ReadCount(ctx, set.Feeds)
	if err == nil && documents == 0 {
		_, err = set.Majority()
	}
	return Count{Documents: documents, Weak: set.Weak}, err
}

// ReadCount returns the most data documents that any of the feeds has. At zero, each was read to its end.
func ReadCount(ctx context.Context, feeds []Feed) (int64, Readings, error) {
	type counted struct {
		documents int64
		reading   Reading
	}
	all, err := parallel.Map(ctx, feeds, func(feed Feed) (counted, error) {
		documents, end, err := feed.countData(ctx)
		return counted{documents: documents, reading: Reading{Feed: feed, LastSeq: end}}, err
	})

	var most int64
	var readings Readings
	for _, one := range all {
		most = max(most, one.documents)
		readings = append(readings, one.reading)
	}
	return most, readings, err
}

// countData stops at the first page that has data, and takes all that follows it for data too.
func (f Feed) countData(ctx context.Context) (count int64, end string, err error) {
	end, err = f.walkAll(ctx, func(page Page) error {
		for _, row := range page.Rows {
			if !row.Deleted && !strings.HasPrefix(row.ID, designdoc.Prefix) {
				count++
			}
		}
		if count == 0 {
			return nil
		}
		count += page.Pending
		return ErrStop
	})
	return count, end, err
}
