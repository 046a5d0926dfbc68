package archive

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"terraform-provider-cloudant/internal/transfer"
)

const (
	backupHeader = `{"name":"@cloudant/couchbackup","version":"2.11.12","mode":"full"}` + "\n"
	docA         = `{"_id":"a","_rev":"1-a","n":1.0}`
	docB         = `{"_id":"b","_rev":"1-b","text":"\\\" ] }\\"}`
	docC         = `{"_id":"c","_rev":"1-c"}`
)

// documentsIn returns a file's documents as a restore would send them.
func documentsIn(file io.Reader) (documents []string, err error) {
	r := reader{parser: parser{keepsData: true}}
	r.visit = func(found transfer.Revision) error {
		defer found.Spool.Close()
		document, err := found.Bytes(transfer.ForServer)
		documents = append(documents, string(document))
		return err
	}
	return documents, r.read(file)
}

// fill puts the documents in the place of A, B and C.
func fill(text string) string {
	return strings.NewReplacer("<A>", docA, "<B>", docB, "<C>", docC).Replace(text)
}

func indented(text string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(fill(text)), "", "  ")
	return out.String()
}

func zipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return out.String()
}

const allDocsReply = `{"total_rows":2,"offset":0,"rows":[
{"id":"a","key":"a","value":{"rev":"1-a"},"doc":<A>},
{"key":"x","error":"not_found"},
{"id":"y","key":"y","value":{"rev":"2-y","deleted":true},"doc":null},
{"id":"b","key":"b","value":{"rev":"1-b"},"doc":<B>}
]}
`

var exports = map[string]string{
	"couchbackup":            backupHeader + "[<A>]\n\n[<B>]\n",
	"couchbackup, no header": "[<A>]\n[<B>]",
	"all_docs":               allDocsReply,
	"all_docs, indented":     indented(allDocsReply),
	"pages of all_docs":      `{"rows":[{"doc":<A>}]}{"rows":[{"doc":<B>}]}{"total_rows":2,"rows":[]}`,
	"rows alone":             `[{"id":"a","key":"a","doc":<A>},{"doc":<B>,"id":"b"}]`,
	"array, indented":        indented("[<A>,<B>]"),
	"array, one to a line":   "[<A>,\n<B>\n]",
	"bulk_docs":              `{"new_edits":false,"docs":[<A>,<B>]}`,
	"find":                   `{"docs":[<A>,<B>],"bookmark":"g1","warning":"No index."}`,
	"bulk_get":               `{"results":[{"id":"a","docs":[{"ok":<A>}]},{"id":"b","docs":[{"ok":<B>}]}]}`,
	"changes":                `{"results":[{"seq":"1","id":"a","changes":[],"doc":<A>},{"doc":<B>}],"last_seq":"2"}`,
	"continuous changes":     `{"seq":1,"id":"a","doc":<A>}` + "\n" + `{"seq":2,"doc":<B>}` + "\n" + `{"last_seq":2}`,
	"pouchdb-dump": `{"version":"1.2.6","db_type":"http","start_time":"2020","db_info":{"doc_count":2}}
{"docs":[<A>]}
{"seq":1}
{"docs":[<B>]}
{"seq":2}
`,
	"one on each line": "<A>\n<B>\n",
	"jq's output":      indented("<A>") + "\n" + indented("<B>"),
}

func TestExportsGiveTheSameDocumentsHoweverTheyAreSaved(t *testing.T) {
	for name, export := range exports {
		text := fill(export)
		windows := "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for way, file := range map[string]io.Reader{
			"plain":         strings.NewReader(text),
			"byte for byte": iotest.OneByteReader(strings.NewReader(text)),
			"gzipped":       strings.NewReader(zipped(windows)),
			"on Windows":    strings.NewReader(windows),
			"by PowerShell": strings.NewReader(wide),
		} {
			got, err := documentsIn(file)
			if err != nil || !slices.Equal(got, []string{docA, docB}) {
				t.Errorf("%s, %s: got %q, %v", name, way, got, err)
			}
		}
	}
}

func TestADocumentIsNotTakenForAWrapper(t *testing.T) {
	for _, document := range []string{
		`{"rows":[{"_id":"inner"}],"_id":"outer"}`,
		`{"doc":{"_id":"inner"},"docs":[],"_id":"outer"}`,
		`{"name":"n","version":"1","mode":"incremental","error":"none","_id":"outer"}`,
		`{"\u005fid":"outer","nested":{"_attachments":{"f":{"stub":true}}}}`,
	} {
		for _, file := range []string{document, "[" + document + "]", `{"docs":[` + document + "]}"} {
			got, err := documentsIn(strings.NewReader(file))
			if err != nil || !slices.Equal(got, []string{document}) {
				t.Errorf("%s gives %q, %v", file, got, err)
			}
		}
	}
}

func TestAttachmentsAreReadInEverySpelling(t *testing.T) {
	const want = `{"_id":"a","n":1,"_attachments":{"z":{"content_type":"a/b","revpos":2,"data":"+/8="},"e":{"data":""}}}`
	for _, entry := range []string{
		`{"contentType":"a/b","revpos":2,"data":"+/8="}`,
		`{"data":"\u002B\/\n8\u003d","length":2,"content_type":"a/b","revpos":2}`,
	} {
		got, err := documentsIn(strings.NewReader(`{"_attachments":{"z":` + entry + `,"e":{"data":""}},"_id":"a","n":1}`))
		if err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("%s gives %q, %v", entry, got, err)
		}
	}
}

func TestALineTornAtAnyByteIsMendedByItsRepeat(t *testing.T) {
	const withFile = `{"_id":"f","_attachments":{"f":{"data":"AAAAAAAA"}}}`
	line := fill("[<B>," + withFile + ",<C>]")
	want := []string{docA, docB, docC, withFile}
	for cut := 1; cut < len(line); cut++ {
		start := fill("[<A>]\n") + line[:cut]
		for form, torn := range map[string]string{
			"marked":         backupHeader + start + resumeMarker + "\n",
			"marked apart":   backupHeader + start + "\n" + resumeMarker + "\n",
			"old":            start + "\n",
			"old, on CRLF":   start + "\r\n",
			"old, two times": start + "\n\n" + line[:len(line)-1] + "\n",
		} {
			got, err := documentsIn(strings.NewReader(torn + line + "\n"))
			slices.Sort(got)
			if err != nil || !slices.Equal(slices.Compact(got), want) {
				t.Fatalf("%s, cut at %d: got %q, %v", form, cut, got, err)
			}
			_, err = documentsIn(strings.NewReader(torn))
			if err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%s, cut at %d and not repeated: got %v", form, cut, err)
			}
		}
	}
}

func TestAnExportCutInsideAValueIsRefused(t *testing.T) {
	for _, name := range []string{"all_docs", "array, indented", "bulk_get"} {
		text := strings.TrimSpace(fill(exports[name]))
		for cut := 1; cut < len(text); cut++ {
			_, err := documentsIn(strings.NewReader(text[:cut]))
			if err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%s, cut at %d: got %v", name, cut, err)
			}
		}
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                                    "it is empty",
		"id,total\n1,2\n":                     "does not start with JSON",
		"[1,2]":                               "not an array of documents",
		`[{"total":"secret"}]`:                "has no _id",
		`[{"_id":7}]`:                         "has no _id",
		"<A>\n" + `{"total":"secret"}`:        "line 2: an entry has no _id",
		`{"_id":"_users"}`:                    "starts with an underscore",
		`{"_id":"a","_rev":"abc"}`:            "is not a number, a dash and a hash",
		`{"_id":"a","n":[1 2]}`:               "damaged",
		`{"_id":"a","n":secret}`:              "damaged",
		`{"rows":[{"id":"a","key":"a"}]}`:     "include_docs=true",
		`{"error":"forbidden","reason":"no"}`: "a server's error",

		`{"rows":[{"doc":<A>}],"error":"timeout"}`:             "a server's error",
		`{"_id":"a","_attachments":{"f":{"stub":true}}}`:       "--attachments",
		`{"_id":"a","_attachments":{"f":{"data":"secret!!"}}}`: `attachment "f" is not base64`,
		"[<A>,{\"_i\n[<B>]":              "line 1: it is cut short or damaged, and no later line repeats",
		"[<A>,{\"_id\":\"c\",\n[<A>]":    "no later line repeats",
		backupHeader + "[{\"_i\n[<B>]":   "line 2: it is cut short",
		zipped("[<A>]")[:20]:             "cut short",
		strings.Repeat(`{"docs":[`, 100): "has no _id",
	} {
		_, err := documentsIn(strings.NewReader(fill(file)))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v, want %q", file, err, want)
		}
	}
}

// repeated reads a text many times over, and takes no memory for it.
func repeated(text string, times int) io.Reader {
	parts := make([]io.Reader, times)
	for i := range parts {
		parts[i] = strings.NewReader(text)
	}
	return io.MultiReader(parts...)
}

func TestALargeExportIsNeverHeldWhole(t *testing.T) {
	row := fmt.Sprintf(`{"id":"a","doc":{"_id":"a","text":%q}},`, strings.Repeat("x", 100_000))
	data := base64.StdEncoding.EncodeToString(make([]byte, 300_000))
	file := io.MultiReader(
		strings.NewReader(`{"rows":[`),
		repeated(row, 700),
		strings.NewReader(`{"id":"f","doc":{"_id":"f","_attachments":{"f":{"data":"`),
		repeated(data, 200),
		strings.NewReader(`"}}}}]}`),
	)
	r := reader{parser: parser{keepsData: true}}
	var size int64
	var memory runtime.MemStats
	r.visit = func(found transfer.Revision) error {
		defer found.Spool.Close()
		if found.ID == "f" {
			size = found.Attachments[0].Data.Size()
			runtime.GC()
			runtime.ReadMemStats(&memory)
		}
		return nil
	}
	if err := r.read(file); err != nil || r.documents != 701 || size != 60_000_000 {
		t.Fatalf("got %d documents, %d bytes, %v", r.documents, size, err)
	}
	if memory.HeapAlloc > 48<<20 {
		t.Fatalf("%d bytes are held", memory.HeapAlloc)
	}
}

func FuzzBackup(f *testing.F) {
	f.Add([]byte(backupHeader + `[{"_id":"a","n":1.0,"_attachments":{"f":{"contentType":"a/b","data":""}} }]`))
	f.Add([]byte("\x1f\x8b\x08\x00"))
	for _, export := range exports {
		f.Add([]byte(fill(export)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		// Whatever passes the check before a restore must get through the restore.
		check := reader{visit: func(transfer.Revision) error { return nil }}
		if check.read(bytes.NewReader(file)) != nil {
			return
		}
		documents, err := documentsIn(bytes.NewReader(file))
		if err != nil || int64(len(documents)) != check.documents {
			t.Fatalf("%d documents were checked, and %d read, with %v", check.documents, len(documents), err)
		}
		for _, document := range documents {
			if !json.Valid([]byte(document)) {
				t.Fatalf("%s is not JSON", document)
			}
		}
	})
}
