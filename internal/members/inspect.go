package members

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// Series is the members of one series on one server.
type Series struct {
	Client  *cloudant.Client
	Content Content
	// Spared holds the past members that keep the design documents and indexes that they have.
	Spared map[string]bool
	// Verified holds, for each member found in order, a stamp of its state at that
	// time. While the stamp holds, the member needs no request of its own.
	Verified map[string]string
}

// Report is the state of the members.
type Report struct {
	// Present lists those that exist, in the order given.
	Present   []string
	Databases map[string]cloudant.Database
	// Drift says, for each member that needs repair, why.
	Drift    map[string]string
	Verified map[string]string
}

// stamper returns the function that stamps a member. Every write to a design document moves update_seq.
func (s Series) stamper() func(cloudant.Database) string {
	fingerprint := s.Content.Fingerprint()
	return func(info cloudant.Database) string {
		state := fmt.Sprintf("%.8x", sha256.Sum256([]byte(info.CreationID+" "+info.UpdateSeq)))
		// This is a prefix of the full stamp, so a member stays verified when it comes to be spared.
		if s.Spared[info.Name] {
			return state
		}
		return state + fingerprint[:16]
	}
}

func (s Series) contentOf(name string) Content {
	if s.Spared[name] {
		return s.Content.Spared()
	}
	return s.Content
}

// Inspect finds missing members and drift. Sequences are read before content,
// so a write between the two only causes another look next time.
func (s Series) Inspect(ctx context.Context, names []string) (Report, error) {
	infos, err := s.Client.Databases(ctx, names)
	if err != nil {
		return Report{}, err
	}
	report := Report{Databases: infos, Drift: map[string]string{}, Verified: map[string]string{}}
	report.Present = slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return infos[name].Name == "" })
	stamp := s.stamper()
	drifts, err := cloudant.Map(ctx, report.Present, func(name string) ([]string, error) {
		content := s.contentOf(name)
		var drift []string
		if !strings.HasPrefix(s.Verified[name], stamp(infos[name])) {
			documents, err := s.Client.DesignDocuments(ctx, name)
			if err != nil {
				return nil, err
			}
			drift = content.drift(documents, infos[name].Props.Partitioned)
		}
		if content.Security == nil {
			return drift, nil
		}
		// A change of security does not move update_seq.
		security, err := s.Client.Security(ctx, name)
		if !security.Equal(*content.Security) {
			drift = append(drift, "security differs")
		}
		return drift, err
	})
	for i, name := range report.Present {
		if len(drifts[i]) > 0 {
			report.Drift[name] = strings.Join(drifts[i], "; ")
		} else {
			report.Verified[name] = stamp(infos[name])
		}
	}
	return report, err
}
