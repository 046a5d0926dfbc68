package acceptance

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/rollout"
	"terraform-provider-cloudant/internal/testenv"
)

// indexClient is the provider's own client, for tests to which the CLI would add nothing.
func indexClient(e *estate) *cloudant.Client {
	e.T.Helper()
	client, err := cloudant.New(cloudant.Settings{
		URL:      e.Proxy.URL,
		Username: e.Server.Username,
		Password: e.Server.Password,
	})
	check(e.T, err)
	return client
}

// queryMaker draws indexes and queries over a few fields, so that they often meet.
type queryMaker struct {
	*rand.Rand
	// isOdd is set once a query has something of which the offline verdict may keep quiet.
	isOdd bool
}

func (m *queryMaker) someFields(most int) []string {
	fields := []string{"a", "b", "c.d", "e", "_id"}
	m.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return fields[:1+m.IntN(most)]
}

func (m *queryMaker) index(databasePartitioned bool) mango.Index {
	index := mango.NewIndex(mango.JSONIndex)
	index.Fields = m.someFields(3)
	index.Descending = m.IntN(4) == 0
	if m.IntN(3) == 0 {
		index.Selector = jsonvalue.From(object{"kind": "order", "e": object{"$gt": 0}})
	}
	if databasePartitioned {
		index.Partitioned = pick(m.Rand, nil, new(true), new(false))
	}
	return index
}

func (m *queryMaker) test(depth int) any {
	switch draw := m.IntN(40); {
	case draw == 0:
		m.isOdd = true
		return pick(m.Rand, object{"$or": []any{}}, object{"$and": []any{}}, object{"$unheardOf": 1})
	case draw < 6 && depth > 0:
		return m.combined(func() any { return object{"$eq": m.IntN(3)} }, func() any { return m.test(depth - 1) })
	case draw < 20:
		return pick[any](m.Rand, 1, "x", true, nil, []int{1}, object{})
	default:
		return pick(m.Rand,
			object{"$eq": 1}, object{"$ne": 1}, object{"$gt": 1}, object{"$gte": 1, "$lt": 9},
			object{"$exists": true}, object{"$exists": false}, object{"$in": []int{1, 2}}, object{"$nin": []int{1}},
			object{"$regex": "^x"}, object{"$type": "string"}, object{"$size": 2}, object{"$mod": []int{2, 0}},
			object{"$all": []int{1}}, object{"$elemMatch": object{"a": 1, "$not": object{"b": 2}}},
			object{"$allMatch": object{"$gt": 1}}, object{"inner": 1})
	}
}

// combined puts what the makers give under one of the combining operators.
func (m *queryMaker) combined(makers ...func() any) object {
	operator := pick(m.Rand, "$and", "$or", "$or", "$nor", "$not")
	var parts []any
	for range 1 + m.IntN(3) {
		parts = append(parts, pick(m.Rand, makers...)())
	}
	if _, isObject := parts[0].(object); operator == "$not" && isObject {
		return object{operator: parts[0]}
	}
	if operator == "$not" {
		operator = "$nor"
	}
	return object{operator: parts}
}

func (m *queryMaker) selector(likely []string, depth int) object {
	selector := object{}
	for _, field := range append(m.someFields(1), likely...) {
		switch draw := m.IntN(8); {
		case draw == 0 && len(selector) > 0:
		case draw == 1 && depth > 0:
			for operator, parts := range m.combined(func() any { return m.selector([]string{field}, depth-1) }) {
				selector[operator] = parts
			}
		case draw == 2 && field == "c.d":
			selector["c"] = object{"d": m.test(depth)}
		default:
			selector[field] = m.test(depth)
		}
	}
	return selector
}

func (m *queryMaker) sort(fields []string) []any {
	first := m.IntN(len(fields))
	names := fields[first : first+1+m.IntN(len(fields)-first)]
	if m.IntN(4) == 0 {
		names = m.someFields(2)
	}
	direction := pick(m.Rand, "asc", "desc")
	var sort []any
	for _, name := range names {
		sort = append(sort, object{name: direction})
	}
	return sort
}

func (m *queryMaker) query(at mango.Address, index mango.Index, databasePartitioned bool) string {
	m.isOdd = false
	query := object{"selector": m.selector(index.Fields, 2), "partition": ""}
	switch m.IntN(30) {
	case 0:
		query["selector"] = object{}
	case 1:
		query["selector"].(object)["$text"] = "word"
	}
	if m.IntN(2) == 0 {
		query["sort"] = m.sort(index.Fields)
	}
	if index.IsPartitioned(databasePartitioned) == (m.IntN(8) > 0) {
		query["partition"] = "p"
	}
	// Other indexes share the database, so one that is not partial is always asked for.
	design := at.DesignDocument
	query["use_index"] = pick[any](m.Rand, design, "_design/"+design, design+"/"+at.Name, []string{design, at.Name})
	if index.Selector.Exists() && m.IntN(4) == 0 {
		query["use_index"] = pick[any](m.Rand, nil, "other", []string{design, "other"}, "_design/"+design+"/"+at.Name)
	}
	return jsonvalue.From(query).String()
}

func TestOfflineVerdictAgreesWithExplain(t *testing.T) {
	const (
		indexesPerDatabase = 20
		queriesPerIndex    = 40
	)
	e := newEstate(t)
	e.Proxy.Use(testenv.SplitsUseIndex)
	client := indexClient(e)
	maker := queryMaker{Rand: rand.New(rand.NewPCG(12, 10))}
	tally := map[string]int{}

	for _, partitioned := range []bool{false, true} {
		database := fmt.Sprintf("partitioned_%t", partitioned)
		e.Do(fmt.Sprintf("PUT /%s?q=1&partitioned=%t", database, partitioned))
		for n := range indexesPerDatabase {
			at := mango.Address{DesignDocument: fmt.Sprint("d", n), Name: fmt.Sprint("i", n)}
			index := maker.index(partitioned)
			change := rollout.IndexChange{
				Index:   rollout.Index{Database: database, DesignDocument: at.DesignDocument, Name: at.Name},
				Desired: index,
			}
			check(t, change.Apply(t.Context(), client))
			e.Eventually("the planner knows the index", func() bool {
				return e.Do("GET /" + database + "/_index")["total_rows"] == float64(n+2)
			})

			for range queriesPerIndex {
				text := maker.query(at, index, partitioned)
				query, err := mango.ParseQuery(text)
				check(t, err)
				obstacle := index.ForPlanner(at, &partitioned).Obstacle(query)
				plan, err := client.Explain(t.Context(), database, query)
				if !cloudant.IsBadRequest(err) {
					check(t, err)
				}

				switch isUsed := plan.Index == at; {
				case isUsed && obstacle == "":
					tally["served"]++
				case !isUsed && obstacle != "":
					tally["refused"]++
				case !isUsed && maker.isOdd:
					tally["left to apply"]++
				default:
					t.Errorf("%s in %s\n%s\noffline: %q\nserver: %+v %v",
						index.Definition(), database, text, obstacle, plan.Index, err)
				}
				rewritten := plan.Reply.Get("selector")
				if rewritten.Exists() && !maker.isOdd && !mango.SameSelector(query.Body.Get("selector"), rewritten) {
					t.Errorf("%s\nis not seen to be the server's\n%s", text, rewritten)
				}
			}
		}
	}
	t.Log(tally)
	if tally["served"] < 300 || tally["refused"] < 300 || tally["left to apply"] == 0 {
		t.Errorf("the queries are one-sided: %v", tally)
	}
}

func TestScanningQueriesAreThoseThatTheServerReadsAllFor(t *testing.T) {
	const total = 600
	e := newEstate(t)
	e.Do("PUT /orders?q=1")
	documents := make([]object, total)
	for n := range documents {
		documents[n] = object{"a": fmt.Sprintf("v%03d", n), "b": n, "open": true}
	}
	e.Do("POST /orders/_bulk_docs", jsonvalue.From(object{"docs": documents}).String())
	e.Do("POST /orders/_index", `{"ddoc":"d","name":"i","index":{"fields":["a","b"],"partial_filter_selector":{"open":true}}}`)
	index := mango.Candidate{Fields: []string{"a", "b"}, Filter: jsonvalue.From(object{"open": true})}

	scans := 0
	for _, onA := range []string{
		`"v300"`, `{"$gte":"v599"}`, `{"$not":{"$gt":"v000"}}`, `{"$gte":"v300","$lt":"v302","$regex":"0$"}`,
		`{"$in":["v300"]}`, `{"$regex":"^v300"}`, `{"$or":[{"$eq":"v300"},{"$eq":"v301"}]}`, `{"$ne":"v300"}`, `{"$type":"number"}`,
		`{"$exists":true}`, `{"$gt":null}`, `{"$ne":null}`,
	} {
		for _, onB := range []string{`{"$exists":true}`, `300`} {
			text := fmt.Sprintf(`{"selector":{"a":%s,"b":%s,"open":true},"use_index":"d","limit":1000,"execution_stats":true}`, onA, onB)
			query, err := mango.ParseQuery(text)
			check(t, err)
			answer := e.Do("POST /orders/_find", text)
			stats := answer["execution_stats"].(object)
			read := max(stats["total_docs_examined"].(float64), stats["total_keys_examined"].(float64))
			isScan := read == total && len(answer["docs"].([]any)) < total
			if scan := index.Scan(query); (scan != "") != isScan {
				t.Errorf("%s\noffline: %q\nserver: %v", text, scan, stats)
			}
			if isScan {
				scans++
			}
		}
	}
	equal(t, scans, 13)
}
