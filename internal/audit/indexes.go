package audit

import (
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/policy"
)

// index is a Mango index or a view.
type index struct {
	design designdoc.Document
	// designName and name make its address.
	designName, name string
	// mango is nil for a view.
	mango *mango.Index
}

func (i index) String() string { return designdoc.Prefix + i.designName + "/" + i.name }

// overlap is an index, and another that seems to hold all of its rows.
type overlap struct {
	spare, kept index
	// extra has the fields that only the second has. It leaves out a document that lacks one.
	extra []string
}

func (d database) indexes() []index {
	var all []index
	for _, designName := range slices.Sorted(maps.Keys(d.designs)) {
		if designdoc.IsReservedName(designName) {
			continue
		}
		design := designdoc.New(d.designs[designName].Value)
		defined := design.MangoIndexes()
		for _, name := range slices.Sorted(maps.Keys(defined)) {
			all = append(all, index{design: design, designName: designName, name: name, mango: new(defined[name])})
		}
		for _, view := range design.Views() {
			if !design.IsMango() {
				all = append(all, index{design: design, designName: designName, name: view.Key})
			}
		}
	}
	return all
}

// overlaps returns the pairs in which one index may make the other redundant. Of two that are alike, the first is kept.
func (d database) overlaps() []overlap {
	var pairs []overlap
	indexes := d.indexes()
	partitioned := d.info.Props.Partitioned
	for i, spare := range indexes {
		for j, kept := range indexes {
			extra, isCovered := kept.covers(spare, partitioned)
			if !isCovered {
				continue
			}
			if _, isMutual := spare.covers(kept, partitioned); !isMutual || j < i {
				pairs = append(pairs, overlap{spare: spare, kept: kept, extra: extra})
			}
		}
	}
	return pairs
}

func (i index) covers(other index, databasePartitioned bool) (extra []string, ok bool) {
	if i.mango != nil && other.mango != nil {
		return i.mango.Extends(*other.mango, databasePartitioned)
	}
	return nil, i.mango == nil && other.mango == nil && i.coversView(other, databasePartitioned)
}

// coversView leaves out views that cost nothing twice: the server builds the same map once
// in a design document, and design documents with the same views share their index.
func (i index) coversView(other index, databasePartitioned bool) bool {
	same := func(path ...string) bool {
		return jsonvalue.Equal(i.design.Body.Get(path...), other.design.Body.Get(path...))
	}
	view := i.design.Body.Get("views", i.name)
	otherView := other.design.Body.Get("views", other.name)
	hasReduce := !otherView.Get("reduce").Exists() || jsonvalue.Equal(view.Get("reduce"), otherView.Get("reduce"))
	return hasReduce &&
		jsonvalue.Equal(view.Without("reduce"), otherView.Without("reduce")) &&
		i.design.Partitioned(databasePartitioned) == other.design.Partitioned(databasePartitioned) &&
		same("views", "lib") && same("options", "include_design") && same("options", "local_seq") &&
		!same("views")
}

// isToldApartBy reports whether a document is in only the index that seemed spare.
func (o overlap) isToldApartBy(document cloudant.Document) bool {
	return len(o.extra) > 0 && mango.HasFields(document.Value, o.spare.mango.Fields) && !mango.HasFields(document.Value, o.extra)
}

// redundant gives one violation for each index that another covers.
func redundant(pairs []overlap) []policy.Violation {
	pairs = slices.CompactFunc(slices.Clone(pairs), func(a, b overlap) bool { return a.spare.String() == b.spare.String() })
	violations := make([]policy.Violation, len(pairs))
	for i, pair := range pairs {
		message := fmt.Sprintf("%s has the same rows as %s.", pair.spare, pair.kept)
		if len(pair.extra) > 0 {
			message = fmt.Sprintf("%s has the first fields of %s, which holds every document that was read and that it holds. "+
				`A query can use the longer index only if it asks for %q too, if need be with {"$exists": true}.`,
				pair.spare, pair.kept, pair.extra)
		}
		violations[i] = policy.Violation{Rule: policy.RedundantIndex, Subject: pair.spare.String(), Message: message, Figure: 1}
	}
	return violations
}
