package listing

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/series"
)

// Selection is the arguments that choose by name.
type Selection struct {
	Filter
	ExcludePattern types.String `tfsdk:"exclude_pattern"`
}

// Matcher returns the test of whether a name is chosen.
func (s Selection) Matcher() (func(name string) bool, error) {
	pattern, err := regexp.Compile(s.Pattern.ValueString())
	if err != nil {
		return nil, err
	}
	excluded, err := regexp.Compile(cmp.Or(s.ExcludePattern.ValueString(), "^$"))
	if err != nil {
		return nil, err
	}
	return func(name string) bool {
		return strings.HasPrefix(name, s.Prefix.ValueString()) &&
			pattern.MatchString(name) &&
			!excluded.MatchString(name)
	}, nil
}

// Scope says where to look for objects.
type Scope struct {
	Client *cloudant.Client
	Now    time.Time
	// Keeps chooses among the names of a Kind's Subject.
	Keeps func(name string) bool
	// Prefix starts every name that Keeps passes.
	Prefix string
	// SkipMembers leaves out the databases of every series.
	SkipMembers bool
}

// Series returns the series that have a chosen member. They are found among all of the
// account's names, so that lists with different arguments agree on them.
func (s Scope) Series(ctx context.Context) ([]series.Proposal, error) {
	names, err := s.Client.KnownDatabases(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(series.Detect(names, s.Now), func(p series.Proposal) bool {
		return !slices.ContainsFunc(p.Members, s.Keeps)
	}), nil
}

// databases returns the chosen names, those of system databases too.
func (s Scope) databases(ctx context.Context) ([]string, error) {
	names, err := s.Client.KnownDatabases(ctx)
	if err != nil {
		return nil, err
	}
	var members []string
	if s.SkipMembers {
		for _, proposal := range series.Detect(names, s.Now) {
			members = append(members, proposal.Members...)
		}
	}
	return slices.DeleteFunc(nameset.Without(names, members), func(name string) bool {
		return !s.Keeps(name)
	}), nil
}
