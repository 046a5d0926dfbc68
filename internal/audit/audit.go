// Package audit reads an account and applies the policy's rules to what it finds.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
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
}

// Finding is a violation and the database that it is in, if any.
type Finding struct {
	policy.Violation
	Database string
}

// Result is what an audit found, sorted by rule, database and subject.
type Result struct {
	Findings         []Finding
	Databases        int64
	SampledDocuments int64
}

func (r *Result) add(database string, v *policy.Violation) {
	if v != nil {
		r.Findings = append(r.Findings, Finding{*v, database})
	}
}

func (a Audit) wants(rules ...policy.RuleID) bool {
	return slices.ContainsFunc(rules, func(rule policy.RuleID) bool { return !slices.Contains(a.SkipRules, rule) })
}

// Run reads the account. It writes nothing.
func (a Audit) Run(ctx context.Context) (Result, error) {
	all, err := a.Client.ListDatabases(ctx)
	if err != nil {
		return Result{}, err
	}
	all = slices.DeleteFunc(all, policy.IsSystemDatabase)
	names := slices.DeleteFunc(slices.Clone(all), a.SkipDatabase)
	result := Result{Databases: int64(len(names))}
	// A database that is left out still counts towards the limit.
	result.add("", policy.CheckDatabaseCount(int64(len(all)), a.Thresholds.MaxDatabases))
	checkNames(&result, names)
	if err := a.checkReplications(ctx, &result); err != nil {
		return Result{}, err
	}
	infos, err := a.Client.Databases(ctx, names)
	if err != nil {
		return Result{}, err
	}
	parts, err := cloudant.Map(ctx, slices.Collect(maps.Values(infos)), func(info cloudant.Database) (Result, error) {
		part, err := a.checkDatabase(ctx, info)
		return part, cloudant.IgnoreNotFound(err)
	})
	for _, part := range parts {
		result.Findings = append(result.Findings, part.Findings...)
		result.SampledDocuments += part.SampledDocuments
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f Finding) bool { return !a.wants(f.Rule) })
	slices.SortFunc(result.Findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Database, y.Database), cmp.Compare(x.Subject, y.Subject))
	})
	return result, err
}

func checkNames(result *Result, names []string) {
	var families policy.Families
	for _, name := range names {
		families.Add(name)
	}
	for _, name := range names {
		if v := policy.CheckDatabaseName(name); v != nil {
			result.add(name, v)
		} else if found := families.Check(name); len(found) > 0 {
			result.add(name, &found[0])
		}
	}
}

func (a Audit) checkReplications(ctx context.Context, result *Result) error {
	if !a.wants(policy.ReplicationFanIn) {
		return nil
	}
	targets, err := a.Client.ReplicationTargets(ctx)
	for target, count := range policy.CountByTarget(targets) {
		database, local := strings.CutPrefix(target, policy.ReplicationTarget(a.Client.URL())+"/")
		if !local {
			database = ""
		}
		if !local || !a.SkipDatabase(database) {
			result.add(database, a.Thresholds.CheckFanIn(target, count))
		}
	}
	return err
}

func (a Audit) checkDatabase(ctx context.Context, info cloudant.Database) (Result, error) {
	var result Result
	result.add(info.Name, a.Thresholds.CheckGrowth(info.Name, info.Documents+info.DeletedDocuments, info.Sizes.Active))
	if info.Documents == 0 {
		return result, nil
	}
	if a.wants(policy.CustomReduce, policy.DeprecatedFeature, policy.NondeterministicMap) {
		documents, err := a.Client.DesignDocuments(ctx, info.Name)
		if err != nil {
			return result, err
		}
		for name, document := range documents {
			for _, problem := range designdoc.New(document.Value).Check() {
				if v := problem.Violation(); v.Rule != "" && !designdoc.IsReservedName(name) {
					v.Subject = document.ID() + "/" + v.Subject
					result.add(info.Name, &v)
				}
			}
		}
	}
	if !a.wants(policy.LargeDocument, policy.Attachments, policy.EmbeddedCollection, policy.Conflicts) {
		return result, nil
	}
	sample, err := a.sample(ctx, info)
	result.SampledDocuments = int64(len(sample))
	for _, check := range []documentRule{a.Thresholds.CheckDocumentSize, policy.CheckAttachments, a.Thresholds.CheckEmbeddedCollection, policy.CheckConflicts} {
		result.add(info.Name, worstOf(sample, check))
	}
	return result, err
}

// sample takes both ends of the id range: with ids that grow, the oldest documents and the newest.
func (a Audit) sample(ctx context.Context, info cloudant.Database) ([]cloudant.Document, error) {
	size := min(a.SampleSize, max(2, int(sampleBytes/(1+info.Sizes.External/info.Documents))))
	fromEnd := 0
	if info.Documents > int64(size) {
		fromEnd = size / 2
	}
	var sample []cloudant.Document
	for end, limit := range []int{size - fromEnd, fromEnd} {
		if limit == 0 {
			continue
		}
		documents, err := a.Client.SampleDocuments(ctx, info.Name, limit, end == 1)
		if err != nil {
			return nil, err
		}
		sample = append(sample, documents...)
	}
	return slices.DeleteFunc(sample, func(d cloudant.Document) bool { return strings.HasPrefix(d.ID(), designdoc.Prefix) }), nil
}

type documentRule func(id string, document jsonvalue.Value) *policy.Violation

// worstOf gives one finding for a database, however many of its documents break the rule.
func worstOf(sample []cloudant.Document, check documentRule) *policy.Violation {
	var worst *policy.Violation
	count := 0
	for _, document := range sample {
		if v := check(document.ID(), document.Value); v != nil {
			if count++; worst == nil || v.Figure > worst.Figure {
				worst = v
			}
		}
	}
	if worst != nil {
		worst.Message += fmt.Sprintf(" It is the worst of %d such in a sample of %d.", count, len(sample))
	}
	return worst
}
