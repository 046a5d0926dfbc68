package testenv

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"terraform-provider-cloudant/internal/testenv/expect"
)

// Shapes holds documents without their ids and revisions, by "database id".
type Shapes map[string]Object

// ShapeModel is a migration's transform in Go. It gets a document's live revisions, the winner first.
type ShapeModel func(source, id string, revisions []Object) Shapes

// liveRevisions returns the bodies of those leaves that are not deleted, the winner first. Numbers keep their digits.
func (a *Account) liveRevisions(leaves []HeldLeaf) []Object {
	a.T.Helper()
	leaves = slices.DeleteFunc(leaves, func(held HeldLeaf) bool { return held.Deleted })
	slices.SortFunc(leaves, func(x, y HeldLeaf) int {
		return cmp.Or(cmp.Compare(y.History.Start, x.History.Start), cmp.Compare(y.Rev, x.Rev))
	})

	var revisions []Object
	for _, held := range leaves {
		var body Object
		decoder := json.NewDecoder(bytes.NewReader(held.text))
		decoder.UseNumber()
		expect.NoError(a.T, decoder.Decode(&body))
		maps.DeleteFunc(body, func(key string, _ any) bool { return key[0] == '_' && key != "_attachments" })
		for _, file := range attachmentsOf(body) {
			delete(file, "revpos")
		}
		revisions = append(revisions, body)
	}
	return revisions
}

func attachmentsOf(body Object) map[string]Object {
	files := map[string]Object{}
	listed, _ := body["_attachments"].(Object)
	for name, file := range listed {
		files[name], _ = file.(Object)
	}
	return files
}

// ExpectedShapes is the model of a migration that rewrites documents.
func (a *Account) ExpectedShapes(sources []string, model ShapeModel) Shapes {
	a.T.Helper()
	expected := Shapes{}
	for _, source := range sources {
		for id, leaves := range a.HeldLeaves(source) {
			if revisions := a.liveRevisions(leaves); len(revisions) > 0 {
				maps.Copy(expected, model(source, id, revisions))
			}
		}
	}
	if len(expected) == 0 {
		a.T.Fatal("the sources have nothing to move")
	}
	return expected
}

// HoldShapes compares the targets with the model. No document there may have a conflict.
func (a *Account) HoldShapes(targets []string, expected Shapes) {
	a.T.Helper()
	held := a.ExpectedShapes(targets, func(target, id string, revisions []Object) Shapes {
		if len(revisions) > 1 {
			a.T.Fatalf("%s %s has a conflict", target, id)
		}
		return Shapes{target + " " + id: revisions[0]}
	})
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(expected)), slices.Sorted(maps.Keys(held))) {
		got, _ := json.Marshal(held[key]) // both were JSON
		want, _ := json.Marshal(expected[key])
		if !bytes.Equal(got, want) {
			a.T.Fatalf("%s:\ngot  %s\nwant %s", key, got, want)
		}
	}
}

// WithFilesMoved returns a model that first moves attachments as attachments_url does. It notes in stored what each URL must hold.
func WithFilesMoved(folder string, stored map[string][]byte, model ShapeModel) ShapeModel {
	return func(source, id string, revisions []Object) Shapes {
		for _, body := range revisions {
			listed := Object{}
			for name, file := range attachmentsOf(body) {
				data, _ := base64.StdEncoding.DecodeString(fmt.Sprint(file["data"])) // the server encoded it
				sum := fmt.Sprintf("%x", sha256.Sum256(data))
				url := folder + "/" + sum
				stored[url] = data
				listed[name] = Object{"url": url, "content_type": file["content_type"], "length": len(data), "sha256": sum}
			}
			if len(listed) > 0 {
				delete(body, "_attachments")
				body["files"] = listed
			}
		}
		return model(source, id, revisions)
	}
}

// SplitItems is the body of a transform for the documents of an Application that has items.
// Each item becomes a document, with the highest count that any revision has for it.
const SplitItems = `if (doc.box === "none") return null;
  var counts = {};
  [doc].concat(conflicts).forEach(function (revision) {
    (revision.items || []).forEach(function (item) {
      counts[item.name] = Math.max(item.count, counts[item.name] || 0);
    });
  });
  var outputs = Object.keys(counts).map(function (name) {
    return { database: "box_a", id: source + "/" + doc._id + ":" + name, doc: { count: counts[name], big: doc.big } };
  });
  delete doc.items;
  return outputs.concat({ database: "box_" + doc.box, id: source + "/" + doc.user + ":" + doc._id, doc: doc });`

// ItemModel is the model of SplitItems.
func ItemModel(source, id string, revisions []Object) Shapes {
	winner := revisions[0]
	if winner["box"] == "none" {
		return nil
	}
	counts := map[string]int{}
	for _, revision := range revisions {
		items, _ := revision["items"].([]any)
		for _, listed := range items {
			item, _ := listed.(Object)
			name := fmt.Sprint(item["name"])
			count, _ := strconv.Atoi(fmt.Sprint(item["count"])) // the application wrote it
			counts[name] = max(counts[name], count)
		}
	}

	delete(winner, "items")
	shapes := Shapes{fmt.Sprintf("box_%s %s/%s:%s", winner["box"], source, winner["user"], id): winner}
	for name, count := range counts {
		shapes[fmt.Sprintf("box_a %s/%s:%s", source, id, name)] = Object{"count": count, "big": winner["big"]}
	}
	return shapes
}
