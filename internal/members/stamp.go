package members

import (
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/drift"
)

// stamper stamps the members of one series. While a member's stamp
// is what it was when the member was found in order, it needs no request of its own.
type stamper struct {
	fingerprint string
	spared      map[string]bool
	// marks holds how each member stands, by a majority of its copies. It lacks one that gives no sure mark.
	marks map[string]drift.Mark
}

func (s Series) stamper(ctx context.Context, members map[string]cloudant.Database) (stamper, error) {
	marks, err := drift.Marks(ctx, s.Client, slices.Sorted(maps.Keys(members)))
	return s.stamperOf(marks), err
}

func (s Series) stamperOf(marks map[string]drift.Mark) stamper {
	return stamper{
		fingerprint: s.Content.Fingerprint()[:16],
		spared:      s.Spared,
		marks:       marks,
	}
}

// stamp changes with every write to a member, and with the content that it should have. It may be empty.
func (s stamper) stamp(member string) string {
	mark, isSure := s.marks[member]
	switch {
	case !isSure:
		return ""
	case s.spared[member]:
		return mark.Digest()
	default:
		return mark.Digest() + s.fingerprint
	}
}

// isCurrent reports whether an earlier stamp still stands. A spared member's
// stamp is a prefix of the full one, so it stays verified when it comes to be spared.
func (s stamper) isCurrent(earlier, member string) bool {
	now := s.stamp(member)
	return now != "" && strings.HasPrefix(earlier, now)
}
