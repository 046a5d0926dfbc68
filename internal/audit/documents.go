package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/policy"
)

const (
	// maxNamedIDs is how many documents a finding names.
	maxNamedIDs = 10
	// scanPageDocuments is the most in one request of a scan, and scansAtOnce bounds the pages in memory.
	scanPageDocuments = 2000
	scansAtOnce       = 4
)

// survey sums a database's documents up as they are read, in the order of their ids, and keeps none.
type survey struct {
	audit    Audit
	database string
	rules    []policy.RuleID

	read     int64
	breaches map[breachKey]*Finding
	// largest is the partition with the most bytes so far, and current is the one that is being read.
	largest, current partition
	bytes            int64
	// overlaps are the pairs of indexes that no document has told apart yet.
	overlaps []overlap
}

// breachKey keeps the documents that a reason waives apart, so that they hide no other.
type breachKey struct {
	rule   policy.RuleID
	reason string
}

type partition struct {
	key   string
	bytes int64
}

func (a Audit) newSurvey(d database) *survey {
	return &survey{
		audit:    a,
		database: d.info.Name,
		rules:    policy.RulesOn(policy.Documents),
		breaches: map[breachKey]*Finding{},
		overlaps: d.overlaps(),
	}
}

func (s *survey) add(document cloudant.Document) {
	s.read++
	for _, rule := range s.rules {
		if v := s.audit.Thresholds.CheckDocument(rule, document.ID(), document.Value); v != nil {
			s.addBreach(*v)
		}
	}
	s.overlaps = slices.DeleteFunc(s.overlaps, func(pair overlap) bool { return pair.isToldApartBy(document) })

	if key, _, _ := strings.Cut(document.ID(), ":"); key != s.current.key {
		s.current = partition{key: key}
	}
	size := policy.DocumentBytes(document.Value)
	s.bytes += size
	s.current.bytes += size
	if s.current.bytes > s.largest.bytes {
		s.largest = s.current
	}
}

func (s *survey) addBreach(v policy.Violation) {
	key := breachKey{rule: v.Rule, reason: s.audit.reasonFor(s.database, v)}
	found := s.breaches[key]
	if found == nil {
		found = new(newFinding(s.database, v))
		s.breaches[key] = found
	}
	if v.Figure > found.Figure {
		found.Violation = v
	}
	found.Documents++
	if len(found.IDs) < maxNamedIDs {
		found.IDs = append(found.IDs, v.Subject)
	}
}

// findings gives one for each rule that documents break, by the worst of them.
func (s *survey) findings() findings {
	among := "in a sample of"
	if s.audit.ScansAll {
		among = "among all"
	}
	var all findings
	for _, found := range s.breaches {
		summed := *found
		summed.DocumentsRead = s.read
		summed.Message += fmt.Sprintf(" It is the worst of %d such %s %d.", found.Documents, among, s.read)
		all = append(all, summed)
	}
	return all
}

// readDocuments shows a survey the sample, or every document.
func (a Audit) readDocuments(ctx context.Context, info cloudant.Database, s *survey) error {
	if !a.ScansAll {
		page, err := a.Client.Spread(ctx, info, a.SampleSize)
		if err != nil {
			return err
		}
		return page.Each(s.add)
	}

	if err := a.scans.Acquire(ctx, 1); err != nil {
		return err
	}
	defer a.scans.Release(1)
	portion := copies.PortionOfBodies(info, scanPageDocuments)
	for last := ""; ; {
		limit := max(portion.Size(), 1)
		page, err := a.Client.WinnersAfter(ctx, info.Name, last, limit, copies.MaxReplyBytes)
		if errors.Is(err, cloudant.ErrTooMuchAtOnce) && limit > 1 {
			portion.Shrink(limit)
			continue
		}
		if err != nil {
			return err
		}
		if err := page.Each(s.add); err != nil || len(page.Rows) < limit {
			return err
		}
		portion.Grow()
		last = page.Rows[limit-1].ID
	}
}

// measureLargest asks the server about a partition that stands out among the documents that were read.
func (a Audit) measureLargest(ctx context.Context, d *database) (err error) {
	standsOut := 3*d.survey.largest.bytes > d.survey.bytes
	if standsOut && a.mayHaveDominantPartition(d.info) {
		d.largest, err = a.Client.Partition(ctx, d.info.Name, d.survey.largest.key)
	}
	return err
}

func (a Audit) mayHaveDominantPartition(info cloudant.Database) bool {
	return info.Props.Partitioned && info.Documents >= a.Thresholds.PartitionedDocuments && a.applies(policy.DominantPartition)
}
