package fence

import (
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// write is what a server shows a validator.
type write struct {
	id       string
	database string
	security map[string]any
}

// refuses runs a validator. It stops the test at anything thrown but the fence's refusal.
func refuses(t *testing.T, validator designdoc.Document, w write) bool {
	t.Helper()
	script := fmt.Sprintf(`
		try {
			(%s)({ _id: %s }, null, { db: %s, roles: ["_admin"] }, %s);
			"passed";
		} catch (thrown) {
			thrown.forbidden || String(thrown);
		}`,
		validator.Body.Get("validate_doc_update").Text,
		jsonvalue.From(w.id),
		jsonvalue.From(w.database),
		jsonvalue.From(w.security),
	)
	result, err := goja.New().RunString(script)
	if err != nil {
		t.Fatal(err)
	}
	if result.String() != "passed" && result.String() != Archive.refusal {
		t.Fatalf("it threw %s", result)
	}
	return result.String() == Archive.refusal
}

func TestIsOwn(t *testing.T) {
	for id, want := range map[string]bool{
		"_design/terraform-archive-fence":      true,
		witnessID:                              true,
		"probe7:terraform-archive-fence-probe": true,

		"order":                                  false,
		"_design/app":                            false,
		"terraform-archive-fence":                false,
		"_design/terraform-archive-fence2":       false,
		"terraform-archive-fence-probe":          false,
		"probe7:terraform-archive-fence-probe:1": false,
	} {
		if got := IsOwn(id); got != want {
			t.Errorf("%s: got %t", id, got)
		}
	}
}

func TestTheFlaggedFenceActsOnlyWhereTheFlagIs(t *testing.T) {
	for _, test := range []struct {
		security map[string]any
		want     bool
	}{
		{security: map[string]any{archiveFlag: true}, want: true},
		{security: map[string]any{"members": map[string]any{}}},
		{security: map[string]any{}},
		{security: nil},
	} {
		got := refuses(t, Archive.whereFlagged(), write{id: "order", security: test.security})
		if got != test.want {
			t.Errorf("%v: got %t", test.security, got)
		}
	}
}

func TestTheNamedFenceActsOnlyUnderItsNameWhateverThatHolds(t *testing.T) {
	for _, name := range []string{
		"orders",
		"a/b$(c)+d",
		`it's "quoted"`,
		`" || true || "`,
		`backslash\`,
		"two\nlines",
		"100%s",
	} {
		validator := Archive.whereNamed(name)
		for database, want := range map[string]bool{name: true, name + "2": false, "other": false} {
			if got := refuses(t, validator, write{id: "order", database: database}); got != want {
				t.Errorf("the fence of %q in %q: got %t", name, database, got)
			}
		}
	}
}

func TestTheWitnessRefusesOnlyProbes(t *testing.T) {
	probe := probeIDs(cloudant.Database{}, cloudant.Database{}.Ranges())[0]
	for id, want := range map[string]bool{
		probe:       true,
		probe + "2": false,
		"a":         false,
		ID:          false,
	} {
		if got := refuses(t, Archive.witness(), write{id: id}); got != want {
			t.Errorf("%s: got %t", id, got)
		}
	}
}

// expectProbes fails unless there is one probe in each range, by the server's way of hashing ids.
func expectProbes(t *testing.T, database cloudant.Database, ranges []cloudant.Range) {
	t.Helper()
	for _, partitioned := range []bool{false, true} {
		database.Props.Partitioned = partitioned
		ids := probeIDs(database, database.Ranges())
		if len(ids) != len(ranges) {
			t.Fatalf("got %d probes for %d shards", len(ids), len(ranges))
		}
		for i, id := range ids {
			hashed := id
			if partitioned {
				hashed, _, _ = strings.Cut(id, ":")
			}
			hash := crc32.ChecksumIEEE([]byte(hashed))
			if hash < ranges[i].From || hash > ranges[i].To {
				t.Errorf("%s misses %s, with partitioned = %t", id, ranges[i], partitioned)
			}
			if !IsOwn(id) {
				t.Errorf("%s would count as content", id)
			}
		}
	}
}

func TestProbesReachEveryEvenShard(t *testing.T) {
	for _, shards := range []int64{1, 2, 3, 16, 120} {
		width := (1 << 32) / shards
		var ranges []cloudant.Range
		for i := range shards {
			ranges = append(ranges, cloudant.Range{
				From: uint32(i * width),
				To:   uint32((i+1)*width - 1),
			})
		}
		var database cloudant.Database
		database.Cluster.Shards = shards
		expectProbes(t, database, ranges)
	}
}

func TestProbesReachShardsThatWereSplit(t *testing.T) {
	ranges := []cloudant.Range{
		{From: 0, To: 0x3fffffff},
		{From: 0x40000000, To: 0x7fffffff},
		{From: 0x80000000, To: math.MaxUint32},
	}
	var copies []cloudant.Copy
	for _, span := range ranges {
		copies = append(copies, cloudant.Copy{Node: "n1", Range: span})
	}
	database := cloudant.Database{UpdateSeq: cloudant.StartOf(copies)}
	database.Cluster.Shards = 2
	expectProbes(t, database, ranges)
}
