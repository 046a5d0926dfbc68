package main

import (
	"fmt"
	"slices"

	"filippo.io/age"
	"github.com/minio/minio-go/v7"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	accountDatabases = 500
	// busyDatabases are those that change between two nights.
	busyDatabases = 5
)

func accountDatabase(number int) string { return fmt.Sprintf("store_%03d", number) }

// account backs up a whole account at Cloudant's distance: the first time, and on the nights after.
func (b *bench) account() {
	if !b.startStore() {
		return
	}
	defer b.wipe()
	proxy := b.fillAccount(b.server)
	defer proxy.Close()

	var plain, encrypted []cost
	var w *testenv.Workspace
	var folder string
	encrypting := b.encryptingProvider()
	for round := range repeats {
		sealed := b.configured(proxy.URL, encrypting+accountBackup(fmt.Sprint("encrypted", round), 0))
		encrypted = append(encrypted, b.through(proxy, sealed, "apply"))
		folder = fmt.Sprint("account", round)
		w = b.configured(proxy.URL, accountBackup(folder, 0))
		plain = append(plain, b.through(proxy, w, "apply"))
	}
	b.report(fmt.Sprintf("Back up %d databases at 120 ms, the first time", accountDatabases), median(plain))
	b.report("  encrypted", median(encrypted))
	b.reportRatio("ratio (target: at most 1.1)", median(encrypted).wall, median(plain).wall)
	b.printf("  highest memory (target: under 150 MB): %.0f\n", megabytes(highestPeak(slices.Concat(plain, encrypted))))
	b.nights(b.server, proxy, w, folder)

	var inTurn cost
	for number := range accountDatabases {
		one := b.couchbackup(proxy.URL, accountDatabase(number))
		inTurn.wall += one.wall
		inTurn.cpu += one.cpu
		inTurn.peakBytes = max(inTurn.peakBytes, one.peakBytes)
	}
	b.report("  couchbackup for each in turn", inTurn)
	b.reportRatio("ratio of the first backup to that (target: at most 0.5)", median(plain).wall, inTurn.wall)
}

// accountOnCluster is account on three nodes, where a majority of each database's copies must be heard.
func (b *bench) accountOnCluster() {
	if !b.startStore() {
		return
	}
	cluster, err := testenv.StartCluster(b.ctx)
	if err != nil {
		b.check(err)
		return
	}
	defer cluster.Stop()
	proxy := b.fillAccount(cluster.CouchDB)
	defer proxy.Close()
	b.check(cluster.CatchUp(b.ctx))

	const folder = "clustered"
	w := b.workspace(slices.Concat(cluster.Environment(proxy.URL), b.store.Environment(b.store.URL)))
	b.configure(w, accountBackup(folder, 0))
	b.report(fmt.Sprintf("Back up %d databases on three nodes at 120 ms", accountDatabases), b.through(proxy, w, "apply"))
	b.nights(cluster.CouchDB, proxy, w, folder)
}

// fillAccount spreads the documents over the databases, and returns a proxy at Cloudant's distance.
func (b *bench) fillAccount(server *testenv.CouchDB) *testenv.Proxy {
	for number := range accountDatabases {
		name := accountDatabase(number)
		b.check(server.Do(b.ctx, "PUT /"+name+"?q=1", nil, nil))
		b.check(server.FillUpdated(b.ctx, name, b.documents/accountDatabases))
	}
	proxy := testenv.NewProxy(server.URL)
	proxy.Use(asCloudant(testenv.StandardBlocks(endlessBlocks))...)
	return proxy
}

// nights reports the quiet night with the most requests, and fails unless each adds only the busy databases' files.
func (b *bench) nights(server *testenv.CouchDB, proxy *testenv.Proxy, w *testenv.Workspace, folder string) {
	var nights []cost
	for day := 1; day <= repeats; day++ {
		for number := range busyDatabases {
			b.check(server.Do(b.ctx, "POST /"+accountDatabase(day*100+number), []byte(`{}`), nil))
		}
		b.configure(w, accountBackup(folder, day))
		nights = append(nights, b.through(proxy, w, "apply"))

		const objectsEach = 2 // a data file and its manifest
		want := objectsEach * (accountDatabases + day*busyDatabases)
		if got := b.countObjects(folder); got != want {
			b.check(fmt.Errorf("night %d left %d objects, and should leave %d", day, got, want))
		}
	}
	most := slices.MaxFunc(nights, func(a, b cost) int { return len(a.requests) - len(b.requests) })
	b.report(fmt.Sprintf("  a night on which %d changed (target: at most 60 requests)", busyDatabases), most)

	for number := range accountDatabases {
		b.check(server.Do(b.ctx, "POST /"+accountDatabase(number), []byte(`{}`), nil))
	}
	b.configure(w, accountBackup(folder, repeats+1))
	b.report("  a night on which all changed", b.through(proxy, w, "apply"))
}

func (b *bench) countObjects(folder string) int {
	count := 0
	options := minio.ListObjectsOptions{Prefix: folder + "/", Recursive: true}
	for object := range b.store.Client.ListObjectsIter(b.ctx, testenv.Bucket, options) {
		b.check(object.Err)
		count++
	}
	return count
}

// encryption sets a large backup beside the same one encrypted, with no delay to hide the difference.
func (b *bench) encryption() {
	if !b.startStore() {
		return
	}
	defer b.wipe()
	b.do("PUT /" + backedUp)
	b.check(b.server.Fill(b.ctx, backedUp, b.documents))

	var plain, encrypted []cost
	encrypting := b.encryptingProvider()
	for range repeats {
		plain = append(plain, b.terraform(b.configured(b.server.URL, backupOf(backedUp)), "apply"))
		encrypted = append(encrypted, b.terraform(b.configured(b.server.URL, encrypting+backupOf(backedUp)), "apply"))
	}
	b.report(fmt.Sprintf("Back up %d documents with no delay", b.documents), median(plain))
	b.report("  encrypted", median(encrypted))
	b.reportRatio("ratio (target: at most 1.1)", median(encrypted).wall, median(plain).wall)
}

func (b *bench) encryptingProvider() string {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		b.check(err)
		return ""
	}
	return fmt.Sprintf("provider \"cloudant\" {\n  object_storage = { encrypt_to = [%q] }\n}\n", identity.Recipient())
}

func accountBackup(folder string, day int) string {
	return fmt.Sprintf(`
resource "cloudant_backup" "account" {
  databases   = ["*"]
  archive_url = "s3://%s/%s"
  triggers    = { day = %d }
  incremental = true
  keep_days   = 35
}
`, testenv.Bucket, folder, day)
}
