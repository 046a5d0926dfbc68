package acceptance

import (
	"bytes"
	"compress/gzip"
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

// memoryCap is in KB. It counts address space that Go reserves and never touches.
const memoryCap = "PROVIDER_MAX_KB=400000"

func TestOversizedInputIsRefusedUnderAMemoryCap(t *testing.T) {
	e := offline(t).setenv(memoryCap)
	asMap := reports(`views = { v = { map = file("input") } }`)
	asJSON := reports(`json = file("input")`)
	for _, test := range []struct{ config, input, message string }{
		{asJSON, `{"a":"` + strings.Repeat("x", 9<<20) + `"}`, "the limit is 8000000"},
		{asJSON, `{"a":"` + strings.Repeat("x", 1<<20) + `"}`, "Cloudant's limit is 1000000"},
		{asJSON, `{"a":[` + strings.Repeat("0,", 3<<20) + `0]}`, "the limit is 500000"},
		{asJSON, strings.Repeat(`{"a":`, 1<<20), "depth"},
		{asJSON, strings.Repeat(`{"a":`, 201) + "1" + strings.Repeat("}", 201), "nested more than 200"},
		{asMap, "function (doc) {" + strings.Repeat("a;", 200_000) + "}", "the limit is 262144"},
		{asMap, "function (doc) { a = " + strings.Repeat("(", 100_000), "nested more than 1000"},
		{asMap, "function (doc) { a = " + strings.Repeat("!", 250_000), "not a valid JavaScript function"},
	} {
		e.file("input", test.input)
		e.config(orders(), test.config).fails("validate").Has(test.message)
	}
}

func TestOversizedBackupsAreRefusedUnderAMemoryCap(t *testing.T) {
	e := newEstate(t).setenv(memoryCap)
	var member bytes.Buffer
	zipped := gzip.NewWriter(&member)
	_, err := zipped.Write(bytes.Repeat([]byte("["), 1<<20))
	check(t, errors.Join(err, zipped.Close()))
	e.file("bomb.jsonl.gz", strings.Repeat(member.String(), 4096))
	e.config(restored("copy", "file://"+filepath.Join(e.Dir, "bomb.jsonl.gz"))).
		fails("apply").
		Has("a line of more than 67108864 bytes")
	e.file("bomb.manifest.json", strings.Repeat(" ", 2<<20))
	e.fails("apply").Has("over the limit of 1048576 bytes")
	equal(t, e.Databases(), []string{})
}
