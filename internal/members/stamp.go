package members

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// stamper stamps the members of one series. While a member's stamp
// is what it was when the member was found in order, it needs no request of its own.
type stamper struct {
	fingerprint string
	spared      map[string]bool
}

func (s Series) stamper() stamper {
	return stamper{
		fingerprint: s.Content.Fingerprint()[:16],
		spared:      s.Spared,
	}
}

// stamp changes with every write to a member, and with the content that it should have.
//
// It leaves out the body of update_seq, which names the copies that answered and so never repeats
// on a cluster. The counts and the size are there because copies need not number their writes alike.
func (s stamper) stamp(info cloudant.Database) string {
	state := fmt.Sprintln(info.CreationID, info.WriteCount(), info.Documents, info.DeletedDocuments, info.Sizes.External)
	stamp := fmt.Sprintf("%.8x", sha256.Sum256([]byte(state)))
	if s.spared[info.Name] {
		return stamp
	}
	return stamp + s.fingerprint
}

// holds reports whether an earlier stamp still stands. A spared member's
// stamp is a prefix of the full one, so it stays verified when it comes to be spared.
func (s stamper) holds(earlier string, info cloudant.Database) bool {
	return strings.HasPrefix(earlier, s.stamp(info))
}
