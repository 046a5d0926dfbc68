package cloudant

import (
	"context"
	"regexp"
	"strings"
	"time"
)

// ownServerTimeout bounds a look at a server that may be out of this machine's reach.
const ownServerTimeout = 5 * time.Second

// spellings matches what may differ between two URLs of one server: a default port, and Cloudant's two domains.
var spellings = regexp.MustCompile(`((\.private)?\.(cloudantnosqldb\.appdomain\.cloud|cloudant\.com))?(:443|:80)?/*$`)

// IsOwnServer reports whether an endpoint is in the client's account. An account has several URLs,
// so it asks a server that has an id for it. In doubt it says no.
func (c *Client) IsOwnServer(ctx context.Context, e Endpoint) bool {
	server, _ := splitDatabase(e.URL)
	if plainServer(server) == plainServer(c.base) {
		return true
	}

	// Cloudant's accounts share their servers.
	own, err := c.Server(ctx)
	if err != nil || own.UUID == "" || own.IsCloudant() {
		return false
	}
	there, err := c.At(e)
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, ownServerTimeout)
	defer cancel()
	other, err := there.Server(ctx)
	return err == nil && other.UUID == own.UUID
}

func plainServer(address string) string {
	return spellings.ReplaceAllString(strings.ToLower(address), "")
}
