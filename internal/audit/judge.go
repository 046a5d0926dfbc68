package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/policy"
)

// database is what was read of one database.
type database struct {
	info cloudant.Database
	// designs holds the design documents, by name.
	designs map[string]cloudant.Document
	sample  []cloudant.Document
}

// signatures returns those of the database's indexes.
func (d database) signatures() []string {
	var signatures []string
	for name, design := range d.designs {
		if !designdoc.IsReservedName(name) {
			signatures = append(signatures, designdoc.New(design.Value).Signatures()...)
		}
	}
	return signatures
}

type findings []Finding

// add notes a violation, if there is one.
func (f *findings) add(database string, v *policy.Violation) {
	if v == nil {
		return
	}
	finding := Finding{
		Violation: *v,
		Database:  database,
	}
	if database != "" {
		finding.Databases = []string{database}
	}
	*f = append(*f, finding)
}

// judgeCount takes the names of all the account's databases.
func (a Audit) judgeCount(names []string) findings {
	var outlooks []policy.Outlook
	for _, s := range a.Series {
		outlooks = append(outlooks, policy.Outlook{
			Prefix:   s.Prefix,
			Schedule: s.Schedule,
			Now:      s.Now,
			Members:  len(s.Schedule.Members(names)),
		})
	}
	var found findings
	found.add("", policy.CheckForecast(int64(len(names)), a.Thresholds.MaxDatabases, outlooks))
	return found
}

// judgeNames gives at most one finding for a name: for its family, or else for itself.
func judgeNames(names []string, families map[string]string) findings {
	var found findings
	for _, name := range names {
		if pattern, inFamily := families[name]; inFamily {
			found.add(name, policy.InFamily(name, pattern))
		} else {
			found.add(name, policy.CheckDatabaseName(name))
		}
	}
	return found
}

// judgeReplications takes each replication's target URL. A finding about a target on
// another server names no database.
func (a Audit) judgeReplications(serverURL string, targets map[string]string) findings {
	localPrefix := policy.ReplicationTarget(serverURL) + "/"
	var found findings
	for target, count := range policy.CountByTarget(targets) {
		v := a.Thresholds.CheckFanIn(target, count)
		name, isLocal := strings.CutPrefix(target, localPrefix)
		switch {
		case !isLocal:
			found.add("", v)
		case !a.SkipDatabase(name):
			found.add(name, v)
		}
	}
	return found
}

func (a Audit) judgeDatabase(d database) findings {
	name := d.info.Name
	documents := d.info.Documents + d.info.DeletedDocuments

	var found findings
	found.add(name, a.Thresholds.CheckGrowth(name, documents, d.info.Sizes.Active))
	for designName, design := range d.designs {
		if designdoc.IsReservedName(designName) {
			continue
		}
		for _, v := range violationsIn(design) {
			found.add(name, &v)
		}
	}
	for _, rule := range policy.RulesOn(policy.Documents) {
		for _, v := range a.worstOf(d, rule) {
			found.add(name, &v)
		}
	}
	return found
}

// violationsIn returns the rules that a design document breaks, leaving out its other faults.
func violationsIn(design cloudant.Document) []policy.Violation {
	var violations []policy.Violation
	for _, problem := range designdoc.New(design.Value).Check() {
		v := problem.Violation()
		if v.Rule == "" {
			continue
		}
		v.Subject = design.ID() + "/" + v.Subject
		v.Message, v.Advise = v.Text(), nil // a finding's message is added to
		violations = append(violations, v)
	}
	return violations
}

// worstOf gives one violation for a sample, however many of its documents break the rule,
// and one more for each reason that waives some, so that a waived document hides no other.
func (a Audit) worstOf(d database, rule policy.RuleID) []policy.Violation {
	byReason := map[string][]policy.Violation{}
	for _, document := range d.sample {
		if v := a.Thresholds.CheckDocument(rule, document.ID(), document.Value); v != nil {
			reason := a.reasonFor(d.info.Name, *v)
			byReason[reason] = append(byReason[reason], *v)
		}
	}
	var worstOfEach []policy.Violation
	for _, violations := range byReason {
		worst := slices.MaxFunc(violations, func(x, y policy.Violation) int { return cmp.Compare(x.Figure, y.Figure) })
		worst.Message += fmt.Sprintf(" It is the worst of %d such in a sample of %d.", len(violations), len(d.sample))
		worstOfEach = append(worstOfEach, worst)
	}
	return worstOfEach
}
