package main

import (
	"path/filepath"

	"terraform-provider-cloudant/internal/testenv"
)

// couchbackup runs IBM's tool against the single node, which it reaches at a URL.
func (b *bench) couchbackup(url, database string) cost {
	return b.shell(url, "%q --quiet --db %s > backup.txt", b.tool("couchbackup"), database)
}

// couchrestore restores what couchbackup wrote last.
func (b *bench) couchrestore(url, database string) cost {
	return b.shell(url, "%q --quiet --db %s < backup.txt", b.couchrestorePath(), database)
}

// pipeline runs IBM's recipe for changing ids, from "old" to "new".
func (b *bench) pipeline(url string) cost {
	return b.pipelineWith(url, `if type == "array" then map(select(._deleted | not) | ._id = "old-" + ._id) else . end`)
}

func (b *bench) pipelineWith(url, filter string) cost {
	return b.shell(url, "%q --quiet --db old | %q -c '%s' | %q --quiet --db new",
		b.tool("couchbackup"), b.tool("jq"), filter, b.couchrestorePath())
}

func (b *bench) couchrestorePath() string {
	return filepath.Join(filepath.Dir(b.tool("couchbackup")), "couchrestore")
}

func (b *bench) tool(name string) string {
	path, err := testenv.Tool(b.ctx, name)
	b.check(err)
	return path
}
