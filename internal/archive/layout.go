package archive

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/objectstore"
)

const (
	maxFolderName = 200
	nameTime      = "20060102T150405.000Z"
)

// folderOf keeps accounts that share a bucket apart.
func folderOf(root objectstore.Location, account, database string) objectstore.Location {
	return accountFolder(root, account).Join(folderName(database))
}

func accountFolder(root objectstore.Location, account string) objectstore.Location {
	return root.Join(folderName(addressOf(account)))
}

// addressOf is an account's URL without its scheme.
func addressOf(account string) string {
	_, address, _ := strings.Cut(account, "://")
	return address
}

var unsafeInKey = regexp.MustCompile(`[^a-zA-Z0-9._-]`)

// folderName is safe in a key and a file name, and distinct for distinct text.
func folderName(text string) string {
	name := unsafeInKey.ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf("=%X", c) })
	if len(name) > maxFolderName {
		return fmt.Sprintf("%.150s=%.16x", name, sha256.Sum256([]byte(text)))
	}
	return name
}

// newFileName never repeats, so no archive is overwritten, and names sort by age.
func newFileName(at time.Time, suffix string) string {
	return newStem(at) + suffix
}

// newIncrementalName also names the full backup, so that a chain is known even without its manifests.
func newIncrementalName(at time.Time, chain, suffix string) string {
	return newStem(at) + ".incremental-" + chain + suffix
}

func newStem(at time.Time) string {
	return at.Format(nameTime) + "-" + strings.ToLower(rand.Text()[:10])
}

var namePattern = regexp.MustCompile(
	`^(\d{8}T\d{6}\.\d{3}Z)-([a-z0-9]{10})(?:\.incremental-([a-z0-9]{10}))?\.jsonl\.gz(?:\.age)?$`,
)

// fileName is what a data file's name says of it.
type fileName struct {
	madeAt time.Time
	// chain is the random part of the full archive's name.
	chain         string
	isIncremental bool
}

// parseFileName returns the zero value for a name that the provider did not give.
func parseFileName(data objectstore.Location) fileName {
	parts := namePattern.FindStringSubmatch(path.Base(data.Path))
	if parts == nil {
		return fileName{}
	}
	madeAt, err := time.Parse(nameTime, parts[1])
	if err != nil {
		return fileName{}
	}
	return fileName{
		madeAt:        madeAt,
		chain:         cmp.Or(parts[3], parts[2]),
		isIncremental: parts[3] != "",
	}
}

// isFileName reports whether a name is a data file's, and leads to no other folder.
func isFileName(name string) bool {
	return isDataFile(name) && !strings.ContainsAny(name, `/\`)
}

func isDataFile(name string) bool { return stemOf(name) != name }

// stemOf returns a data file's name without its suffix, and any other name as it is.
func stemOf(name string) string {
	if stem, isData := strings.CutSuffix(strings.TrimSuffix(name, encryptedSuffix), dataSuffix); isData {
		return stem
	}
	return name
}
