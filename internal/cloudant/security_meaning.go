package cloudant

import "context"

// IsDefaultSecurity reports whether an access list is the one that this server gives a new database.
// That is an empty one on Cloudant, where it lets nobody in. On CouchDB an empty one lets everybody in.
func (c *Client) IsDefaultSecurity(ctx context.Context, security Security) (bool, error) {
	if security.Equal(PrivateSecurity()) {
		return true, nil
	}
	if !security.Equal(Security{}) {
		return false, nil
	}
	server, err := c.Server(ctx)
	return server.IsCloudant(), err
}

// SecurityInEffect returns an access list as this server means it. Unless told to use them, Cloudant
// takes no notice of members, so there an empty list does not stand for everyone.
func (c *Client) SecurityInEffect(ctx context.Context, stored Security) (Security, error) {
	if stored.CouchDBAuthOnly || !stored.Members.Equal(Principals{}) {
		return stored, nil
	}
	server, err := c.Server(ctx)
	// Only Cloudant refuses its root to some who have logged in.
	if server.IsCloudant() || IsForbidden(err) {
		stored.Members = ServerAdmins()
		return stored, nil
	}
	return stored, err
}

// SecurityMeans reports whether a stored access list is the wanted one, as written or as this server means it.
func (c *Client) SecurityMeans(ctx context.Context, stored, wanted Security) (bool, error) {
	if stored.Equal(wanted) {
		return true, nil
	}
	effective, err := c.SecurityInEffect(ctx, stored)
	return effective.Equal(wanted), err
}

// HasSecurity reports whether a database's access list means the wanted one.
func (c *Client) HasSecurity(ctx context.Context, database string, wanted Security) (bool, error) {
	stored, err := c.Security(ctx, database)
	if err != nil {
		return false, err
	}
	return c.SecurityMeans(ctx, stored, wanted)
}
