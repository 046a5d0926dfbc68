package rollout

import (
	"context"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

// Checks says what changed views must keep of the live ones, or a staged rollout refuses to switch.
type Checks struct {
	// MinRowRatio is the share of its rows that a view must keep. If it is nil,
	// only a map that throws and has lost every row is refused; 0 refuses nothing.
	MinRowRatio *float64
	// AllowChangedResults lets a reduce take the place of a JavaScript one that gives other results.
	AllowChangedResults bool
	// MayReplaceAll judges only the views that are new.
	MayReplaceAll bool
}

// NoChecks refuses nothing.
func NoChecks() Checks {
	return Checks{MinRowRatio: new(0.0), AllowChangedResults: true}
}

// IsOff reports whether the checks refuse nothing.
func (c Checks) IsOff() bool {
	return !c.countsRows() && c.AllowChangedResults
}

// Cover reports whether the checks may refuse a change.
func (c Checks) Cover(live, next designdoc.Document) bool {
	added, maps, reduces := c.covered(live, next)
	return len(added)+len(maps)+len(reduces) > 0
}

func (c Checks) countsRows() bool {
	return c.MinRowRatio == nil || *c.MinRowRatio > 0
}

// covered names the new views that are to be judged, those whose rows are to be compared, and those whose results are.
func (c Checks) covered(live, next designdoc.Document) (added, maps, reduces []string) {
	if c.countsRows() && next.IsJavaScript() {
		added = NewMaps(live, next)
	}
	if c.MayReplaceAll {
		return added, nil, nil
	}
	if c.countsRows() {
		maps = ReplacedMaps(live, next)
	}
	if !c.AllowChangedResults {
		reduces = ReplacedReduces(live, next)
	}
	return added, maps, reduces
}

// comparison holds a design document's staged views against its live ones.
type comparison struct {
	live   index
	staged index
}

// compare returns a BadViewError if a staged view has lost rows or results that it should have kept.
func (d Deployment) compare(ctx context.Context, client *cloudant.Client, live, staged designdoc.Document) error {
	added, maps, reduces := d.Checks.covered(live, staged)
	if len(added)+len(maps)+len(reduces) == 0 {
		return nil
	}
	info, err := client.KnownDatabase(ctx, d.Database)
	if err != nil {
		return err
	}
	c := comparison{
		live:   index{client: client, database: info, name: d.Name, document: live},
		staged: index{client: client, database: info, name: designdoc.StagedName(d.Name), document: staged},
	}
	for _, view := range maps {
		if ratio := d.Checks.MinRowRatio; ratio != nil {
			err = c.keepsShare(ctx, view, *ratio)
		} else {
			err = c.keepsAny(ctx, view)
		}
		if err != nil {
			return err
		}
	}
	for _, view := range added {
		if err := c.getsRows(ctx, view); err != nil {
			return err
		}
	}
	for _, view := range reduces {
		if err := c.keepsResults(ctx, view); err != nil {
			return err
		}
	}
	return nil
}
