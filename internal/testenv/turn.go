package testenv

import "encoding/json"

// LapseTurn ages the turn of a killed run of a migration, which spares a test the wait for that.
func (a *Account) LapseTurn(target, migration string) {
	// A node may be going down meanwhile. The next run then waits for the turn, as it would anyway.
	path := "/" + target + "/_local/terraform-turn-" + migration
	var note Object
	if a.Server.Do(a.T.Context(), "GET "+path+"?r=3", nil, &note) != nil {
		return
	}
	note["renewed_at"] = "2020-01-01T00:00:00Z"
	body, _ := json.Marshal(note) // it was decoded just now
	_ = a.Server.Do(a.T.Context(), "PUT "+path, body, nil)
}
