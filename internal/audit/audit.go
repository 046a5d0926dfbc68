// Package audit reads an account and applies the policy's rules to what it finds.
// This file and documents.go do the reading, judge.go the judging, and report.go the summing up.
package audit

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/series"
)

// Audit says what to look at.
type Audit struct {
	Client     *cloudant.Client
	Thresholds policy.Thresholds
	// SampleSize is the most documents read from one database, unless ScansAll is set.
	SampleSize   int
	ScansAll     bool
	SkipDatabase func(name string) bool
	SkipRules    []policy.RuleID
	// Series says where the account's series are going, which the server cannot tell.
	Series  []Series
	Waivers []Waiver

	scans *semaphore.Weighted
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

	// The rest is for a rule about documents: how many break it, of how many, and some of their ids.
	Documents     int64
	DocumentsRead int64
	IDs           []string
}

// Result is what an audit found, sorted by rule, database and subject.
type Result struct {
	Findings         []Finding
	Databases        int64
	SampledDocuments int64
}

// Run reads the account. It writes nothing.
func (a Audit) Run(ctx context.Context) (Result, error) {
	a.scans = semaphore.NewWeighted(scansAtOnce)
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
	return slices.ContainsFunc(policy.RulesOn(input), a.applies)
}

func (a Audit) applies(rule policy.RuleID) bool { return !slices.Contains(a.SkipRules, rule) }

// judged is what is kept of one database.
type judged struct {
	name       string
	found      findings
	sampled    int64
	signatures []string
}

// auditDatabases judges each database as soon as it is read, so that no document is kept.
// One that is deleted meanwhile is no error.
func (a Audit) auditDatabases(ctx context.Context, names []string) ([]judged, error) {
	byName, err := a.Client.Databases(ctx, names)
	if err != nil {
		return nil, err
	}
	infos := slices.Collect(maps.Values(byName))
	mayShareDesigns := len(infos) >= policy.DesignFamilySize && a.applies(policy.PerUserDatabase)
	withDesigns := mayShareDesigns || a.needs(policy.DesignDocuments)
	return parallel.Map(ctx, infos, func(info cloudant.Database) (judged, error) {
		read, err := a.readDatabase(ctx, info, withDesigns)
		part := judged{
			name:       info.Name,
			found:      a.judgeDatabase(read),
			sampled:    read.survey.read,
			signatures: read.signatures(),
		}
		return part, cloudant.IgnoreNotFound(err)
	})
}

// readDatabase reads what the audit's rules need. With an error, it returns what it has so far.
func (a Audit) readDatabase(ctx context.Context, info cloudant.Database, withDesigns bool) (read database, err error) {
	read.info = info
	if withDesigns && info.Documents > 0 {
		read.designs, err = a.Client.DesignDocuments(ctx, info.Name)
	}
	// A database that has just been deleted is still judged, and so needs a survey.
	read.survey = a.newSurvey(read)
	if err != nil {
		return read, err
	}

	mayOverlap := len(read.survey.overlaps) > 0 && a.applies(policy.RedundantIndex)
	needsDocuments := a.needs(policy.Documents) || mayOverlap || a.mayHaveDominantPartition(info)
	if info.Documents == 0 || !needsDocuments {
		return read, nil
	}
	if err := a.readDocuments(ctx, info, read.survey); err != nil {
		return read, err
	}
	err = a.measureLargest(ctx, &read)
	return read, err
}
