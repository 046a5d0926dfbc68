package policy

import (
	"net/url"
	"strings"
)

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// CheckFanIn applies replication_fan_in to one target.
func (t Thresholds) CheckFanIn(target string, replications int64) *Violation {
	if replications < t.ReplicationsPerTarget {
		return nil
	}
	return violation(ReplicationFanIn, target, replications,
		"%d replications write to %s.", replications, target)
}

// ReplicationTarget spells a database's URL in one way, and without credentials.
func ReplicationTarget(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "an invalid URL"
	}
	host := strings.TrimSuffix(u.Host, defaultPorts[u.Scheme])
	return u.Scheme + "://" + strings.ToLower(host) + strings.TrimRight(u.Path, "/")
}

// CountByTarget takes each replication's target URL, and counts the replications into each database.
func CountByTarget(targets map[string]string) map[string]int64 {
	counts := map[string]int64{}
	for _, target := range targets {
		counts[ReplicationTarget(target)]++
	}
	return counts
}
