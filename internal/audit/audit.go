// Package audit reads an account and applies the policy's rules to what it finds.
// This file does the reading, judge.go the judging, and report.go the summing up.
package audit

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/series"
)

// sampleBytes bounds one database's sample, by its documents' average size.
const sampleBytes = 4 << 20

// Audit says what to look at.
type Audit struct {
	Client     *cloudant.Client
	Thresholds policy.Thresholds
	// SampleSize is the most documents read from one database.
	SampleSize   int
	SkipDatabase func(name string) bool
	SkipRules    []policy.RuleID
	// Series says where the account's series are going, which the server cannot tell.
	Series  []Series
	Waivers []Waiver
}

// Series is a series' settings, as they bear on the number of its databases.
type Series struct {
	Prefix   string
	Schedule series.Schedule
	Now      time.Time
}

// Finding is a violation and where it is.
type Finding struct {
	policy.Violation
	// Database is a database's name, a family's pattern, or empty for the account.
	Database string
	// Databases are the names that Database stands for.
	Databases []string
	// Reason is set if a waiver covers the finding.
	Reason string
}

// Result is what an audit found, sorted by rule, database and subject.
type Result struct {
	Findings         []Finding
	Databases        int64
	SampledDocuments int64
}

// Run reads the account. It writes nothing.
func (a Audit) Run(ctx context.Context) (Result, error) {
	all, err := a.Client.ListDatabases(ctx)
	if err != nil {
		return Result{}, err
	}
	all = slices.DeleteFunc(all, policy.IsSystemDatabase)
	audited := slices.DeleteFunc(slices.Clone(all), a.SkipDatabase)

	// A database that is left out still counts towards the limit.
	found := a.judgeCount(all)
	if a.needs(policy.Replications) {
		targets, err := a.Client.ReplicationTargets(ctx)
		if err != nil {
			return Result{}, err
		}
		found = append(found, a.judgeReplications(a.Client.URL(), targets)...)
	}

	parts, err := a.auditDatabases(ctx, audited)
	if err != nil {
		return Result{}, err
	}
	result := Result{Databases: int64(len(audited))}
	signatures := map[string][]string{}
	for _, part := range parts {
		found = append(found, part.found...)
		result.SampledDocuments += part.sampled
		signatures[part.name] = part.signatures
	}
	families := policy.GroupByFamily(audited, signatures)
	found = append(found, judgeNames(audited, families)...)
	result.Findings = a.report(found, families)
	return result, nil
}

// needs reports whether any rule that the audit applies judges an input.
func (a Audit) needs(input policy.Input) bool {
	return slices.ContainsFunc(policy.RulesOn(input), func(rule policy.RuleID) bool {
		return !slices.Contains(a.SkipRules, rule)
	})
}

// judged is what is kept of one database.
type judged struct {
	name       string
	found      findings
	sampled    int64
	signatures []string
}

// auditDatabases judges each database as soon as it is read, so that no sample is kept.
// One that is deleted meanwhile is no error.
func (a Audit) auditDatabases(ctx context.Context, names []string) ([]judged, error) {
	byName, err := a.Client.Databases(ctx, names)
	if err != nil {
		return nil, err
	}
	infos := slices.Collect(maps.Values(byName))
	mayShareDesigns := len(infos) >= policy.DesignFamilySize && !slices.Contains(a.SkipRules, policy.PerUserDatabase)
	withDesigns := mayShareDesigns || a.needs(policy.DesignDocuments)
	return parallel.Map(ctx, infos, func(info cloudant.Database) (judged, error) {
		read, err := a.readDatabase(ctx, info, withDesigns)
		part := judged{
			name:       info.Name,
			found:      a.judgeDatabase(read),
			sampled:    int64(len(read.sample)),
			signatures: read.signatures(),
		}
		return part, cloudant.IgnoreNotFound(err)
	})
}

// readDatabase reads what the audit's rules need. With an error, it returns what it has so far.
func (a Audit) readDatabase(ctx context.Context, info cloudant.Database, withDesigns bool) (database, error) {
	read := database{info: info}
	if info.Documents == 0 {
		return read, nil
	}
	if withDesigns {
		designs, err := a.Client.DesignDocuments(ctx, info.Name)
		if err != nil {
			return read, err
		}
		read.designs = designs
	}
	if a.needs(policy.Documents) {
		sample, err := a.readSample(ctx, info)
		if err != nil {
			return read, err
		}
		read.sample = sample
	}
	return read, nil
}

// readSample reads both ends of the id range: with ids that grow, the oldest documents and the newest.
func (a Audit) readSample(ctx context.Context, info cloudant.Database) ([]cloudant.Document, error) {
	fromStart, fromEnd := a.sampleSizes(info)
	sample, err := a.readEnd(ctx, info.Name, fromStart, false)
	if err != nil {
		return nil, err
	}
	last, err := a.readEnd(ctx, info.Name, fromEnd, true)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(append(sample, last...), func(document cloudant.Document) bool {
		return strings.HasPrefix(document.ID(), designdoc.Prefix)
	}), nil
}

func (a Audit) readEnd(ctx context.Context, name string, limit int, descending bool) ([]cloudant.Document, error) {
	if limit == 0 {
		return nil, nil
	}
	return a.Client.SampleDocuments(ctx, name, limit, descending)
}

// sampleSizes says how many documents to read from each end of a database that is not empty.
// One that fits in the sample is read in one request.
func (a Audit) sampleSizes(info cloudant.Database) (fromStart, fromEnd int) {
	averageBytes := 1 + info.Sizes.External/info.Documents
	affordable := max(2, int(sampleBytes/averageBytes))
	size := min(a.SampleSize, affordable)
	if info.Documents > int64(size) {
		fromEnd = size / 2
	}
	return size - fromEnd, fromEnd
}
