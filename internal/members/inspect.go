package members

import (
	"context"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/parallel"
)

// Series is the members of one series on one server.
type Series struct {
	Client  *cloudant.Client
	Content Content
	// Spared holds the past members that keep the design documents and indexes that they have.
	Spared map[string]bool
	// Verified holds the stamp of each member that was found in order.
	Verified map[string]string
}

// Report is the state of the members.
type Report struct {
	// Present lists those that exist, in the order given.
	Present   []string
	Databases map[string]cloudant.Database
	// Drift says, for each member that needs repair, why.
	Drift map[string]string
	// Unbuilt labels, for each such member, the indexes that its repair builds.
	Unbuilt  map[string][]string
	Verified map[string]string
}

// finding is the state of one member.
type finding struct {
	exists  bool
	drift   []string
	unbuilt []string
}

func (s Series) contentOf(name string) Content {
	if s.Spared[name] {
		return s.Content.Spared()
	}
	return s.Content
}

// Inspect finds missing members and drift. Stamps are taken before content
// is read, so a write between the two only causes another look next time.
func (s Series) Inspect(ctx context.Context, names []string) (Report, error) {
	infos, err := s.Client.KnownInfos(ctx, names)
	if err != nil {
		return Report{}, err
	}
	stamps, err := s.stamper(ctx, infos)
	if err != nil {
		return Report{}, err
	}
	findings, err := parallel.Map(ctx, names, func(name string) (finding, error) {
		info, exists := infos[name]
		if !exists {
			return finding{}, nil
		}
		found, err := s.inspectMember(ctx, info, stamps.isCurrent(s.Verified[name], name))
		// A member that is deleted just now is missing. Its "not found" is not the series'.
		return found, cloudant.IgnoreNotFound(err)
	})
	if err != nil {
		return Report{}, err
	}

	report := Report{
		Present:   []string{},
		Databases: infos,
		Drift:     map[string]string{},
		Unbuilt:   map[string][]string{},
		Verified:  map[string]string{},
	}
	for i, name := range names {
		if !findings[i].exists {
			continue
		}
		report.Present = append(report.Present, name)
		if unbuilt := findings[i].unbuilt; len(unbuilt) > 0 {
			report.Unbuilt[name] = unbuilt
		}
		if drift := findings[i].drift; len(drift) > 0 {
			report.Drift[name] = strings.Join(drift, "; ")
		} else {
			report.Verified[name] = stamps.stamp(name)
		}
	}
	return report, nil
}

func (s Series) inspectMember(ctx context.Context, info cloudant.Database, verified bool) (finding, error) {
	content := s.contentOf(info.Name)
	found := finding{exists: true}
	if !verified {
		documents, err := readDocuments(ctx, s.Client, info.Name, content)
		if err != nil {
			return finding{}, err
		}
		live, err := content.foundIn(ctx, s.Client, info.Name, documents)
		if err != nil {
			return finding{}, err
		}
		found.drift = content.drift(live, documents, info.Props.Partitioned)
		if len(found.drift) > 0 {
			found.unbuilt = content.BuiltAfter(live, info.Props.Partitioned)
		}
		fenced, err := fence.Archive.IsUp(ctx, s.Client, info.Name, documents[designdoc.FenceName])
		if err != nil {
			return finding{}, err
		}
		if fenced {
			found.drift = append(found.drift, "an unfinished archive still blocks writes")
		}
	}
	if content.Security == nil {
		return found, nil
	}
	// CouchDB moves the stamp for a change of security, but Cloudant is not known to.
	has, err := s.Client.HasSecurity(ctx, info.Name, *content.Security)
	if err != nil {
		return finding{}, err
	}
	if !has {
		found.drift = append(found.drift, "security differs")
	}
	return found, nil
}
