package audit

import (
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
	survey  *survey
	// largest is the server's word on the survey's largest partition, if it was asked.
	largest cloudant.Partition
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
	if v != nil {
		*f = append(*f, newFinding(database, *v))
	}
}

func newFinding(database string, v policy.Violation) Finding {
	finding := Finding{
		Violation: v,
		Database:  database,
	}
	if database != "" {
		finding.Databases = []string{database}
	}
	return finding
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

	found := d.survey.findings()
	found.add(name, a.Thresholds.CheckGrowth(name, documents, d.info.Sizes.Active))
	found.add(name, a.Thresholds.CheckTombstones(name, d.info.Documents, d.info.DeletedDocuments))
	found.add(name, policy.CheckPartition(d.survey.largest.key, d.largest.Sizes.External, d.info.Sizes.External))
	for designName, design := range d.designs {
		if designdoc.IsReservedName(designName) {
			continue
		}
		for _, v := range violationsIn(design) {
			found.add(name, &v)
		}
	}
	for _, v := range redundant(d.survey.overlaps) {
		found.add(name, &v)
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
