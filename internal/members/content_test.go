package members

import (
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
)

const (
	viewOfA = `{"views":{"all":{"map":"function (doc) { emit(doc.a) }"}}}`
	viewOfB = `{"views":{"all":{"map":"function (doc) { emit(doc.b) }"}}}`

	indexOfA = `{"language":"query","views":{"sorted":{
		"map":{"fields":{"a":"asc"}},"reduce":"_count","options":{"def":{"fields":["a"]}}}}}`
	indexOfB = `{"language":"query","views":{"sorted":{
		"map":{"fields":{"b":"asc"}},"reduce":"_count","options":{"def":{"fields":["b"]}}}}}`
)

func parse(t *testing.T, text string) jsonvalue.Value {
	t.Helper()
	value, err := jsonvalue.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func indexOn(field string) mango.Index {
	index := mango.NewIndex(mango.JSONIndex)
	index.Fields = []string{field}
	return index
}

// sampleContent has the design document "app" and the index "sorted".
func sampleContent(t *testing.T) Content {
	t.Helper()
	return Content{
		DesignDocuments: map[string]designdoc.Document{"app": designdoc.New(parse(t, viewOfA))},
		Indexes:         map[string]mango.Index{"sorted": indexOn("a")},
	}
}

// stored returns design documents, by name, as a server gives them.
func stored(t *testing.T, bodies map[string]string) map[string]cloudant.Document {
	t.Helper()
	documents := map[string]cloudant.Document{}
	for name, body := range bodies {
		value := parse(t, body).
			With("_id", jsonvalue.NewString(designdoc.Prefix+name)).
			With("_rev", jsonvalue.NewString("1-a"))
		documents[name] = cloudant.Document{Value: value}
	}
	return documents
}

func TestFingerprintChangesWithDesignDocumentsAndIndexes(t *testing.T) {
	before := sampleContent(t).Fingerprint()
	for name, change := range map[string]func(Content){
		"another view": func(c Content) {
			c.DesignDocuments["app"] = designdoc.New(parse(t, viewOfB))
		},
		"a renamed design document": func(c Content) {
			c.DesignDocuments["other"] = c.DesignDocuments["app"]
			delete(c.DesignDocuments, "app")
		},
		"a renamed index": func(c Content) {
			c.Indexes["other"] = c.Indexes["sorted"]
			delete(c.Indexes, "sorted")
		},
		"a selector": func(c Content) {
			index := indexOn("a")
			index.Selector = parse(t, `{"type":"order"}`)
			c.Indexes["sorted"] = index
		},
		"another field":      func(c Content) { c.Indexes["sorted"] = indexOn("b") },
		"no design document": func(c Content) { clear(c.DesignDocuments) },
		"no index":           func(c Content) { clear(c.Indexes) },
	} {
		content := sampleContent(t)
		change(content)
		if content.Fingerprint() == before {
			t.Errorf("%s leaves the fingerprint as it was", name)
		}
	}
}

func TestFingerprintIgnoresSecurity(t *testing.T) {
	secured := sampleContent(t)
	secured.Security = new(cloudant.PrivateSecurity())
	if secured.Fingerprint() != sampleContent(t).Fingerprint() {
		t.Error("security changes the fingerprint")
	}
}

func TestFingerprintIgnoresTheOrderOfMapsAndTheAddressesOfPointers(t *testing.T) {
	fingerprint := func() string {
		content := sampleContent(t)
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			index := indexOn(name)
			index.Partitioned = new(true)
			content.Indexes["by_"+name] = index
			content.DesignDocuments[name] = content.DesignDocuments["app"]
		}
		return content.Fingerprint()
	}
	want := fingerprint()
	for range 20 {
		if got := fingerprint(); got != want {
			t.Fatalf("got %s, and %s before", got, want)
		}
	}
}

func TestDrift(t *testing.T) {
	staged := designdoc.StagedName("app")
	for name, test := range map[string]struct {
		stored map[string]string
		spared bool
		want   []string
	}{
		"in order": {
			stored: map[string]string{"app": viewOfA, "sorted": indexOfA},
		},
		"someone else's design document": {
			stored: map[string]string{"app": viewOfA, "sorted": indexOfA, "theirs": viewOfB},
		},
		"empty": {
			want: []string{"_design/app is missing", "index sorted is missing"},
		},
		"edited": {
			stored: map[string]string{"app": viewOfB, "sorted": indexOfB},
			want:   []string{"_design/app differs in views", "index sorted differs"},
		},
		"a view where the index should be": {
			stored: map[string]string{"app": viewOfA, "sorted": viewOfA},
			want:   []string{"index sorted is missing"},
		},
		"a staged copy": {
			stored: map[string]string{"app": viewOfA, "sorted": indexOfA, staged: viewOfB},
			want:   []string{"_design/app has a staged copy left from a rollout"},
		},
		"spared and empty": {
			spared: true,
		},
		"spared and edited": {
			stored: map[string]string{"app": viewOfB, "sorted": indexOfB},
			spared: true,
		},
		"spared with a staged copy": {
			stored: map[string]string{staged: viewOfB},
			spared: true,
			want:   []string{"_design/app has a staged copy left from a rollout"},
		},
	} {
		content := sampleContent(t)
		if test.spared {
			content = content.Spared()
		}
		documents := stored(t, test.stored)
		live, err := content.foundIn(t.Context(), nil, "", documents)
		got := content.drift(live, documents, false)
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}

func TestASparedMemberKeepsOnlyTheSecurity(t *testing.T) {
	series := Series{
		Content: sampleContent(t),
		Spared:  map[string]bool{"past": true},
	}
	series.Content.Security = new(cloudant.PrivateSecurity())
	for member, want := range map[string]int{"past": 0, "current": 1} {
		got := series.contentOf(member)
		if got.Security != series.Content.Security {
			t.Errorf("%s has the security %+v", member, got.Security)
		}
		if len(got.DesignDocuments) != want || len(got.Indexes) != want {
			t.Errorf("%s has %+v", member, got)
		}
	}
}
