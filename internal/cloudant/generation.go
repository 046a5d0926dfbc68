package cloudant

import (
	"context"
	"net/url"
	"strings"
)

// Gen2DatabaseCap is how many databases a Gen 2 instance takes unless IBM support has
// raised that. No endpoint reports it.
const Gen2DatabaseCap = 200

// IsGen2 reports whether the server is a Gen 2 instance of Cloudant, on which only IAM logs in.
// IBM's host names tell. Under another name, Gen 2 is the Cloudant that lacks _api/v2.
// It serves warnings, so it is false if the server will not say.
func (c *Client) IsGen2(ctx context.Context) bool {
	if generation := generationOf(c.base); generation != 0 {
		return generation == 2
	}
	server, err := c.Server(ctx)
	if err != nil || !server.IsCloudant() {
		return false
	}
	reported, err := c.reportedCap(ctx)
	return err == nil && reported == noCapEndpoint
}

// generationOf returns 1 or 2 for a URL of IBM's own, and otherwise 0.
func generationOf(address string) int {
	u, err := url.Parse(address)
	if err != nil {
		return 0
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	switch {
	case strings.HasSuffix(host, ".dataservices.appdomain.cloud"):
		return 2
	case strings.HasSuffix(host, ".cloudantnosqldb.appdomain.cloud"), strings.HasSuffix(host, ".cloudant.com"):
		return 1
	default:
		return 0
	}
}
