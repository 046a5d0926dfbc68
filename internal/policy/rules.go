package policy

// The rules about an account's databases.
var (
	PerUserDatabase = define("per_user_database", Rule{
		Title:    "Database per user",
		Severity: Error,
		Why: "Every database needs its own replication for analytics and another for recovery, " +
			"so one per user, tenant or device does not scale.",
		Cure: "Use one database with partitioned = true and the user's id as the partition key, " +
			"or a fixed set such as users_shard_07. A cloudant_migration merges the databases that exist.",
		Input: Databases,
	})

	DatabaseLimit = define("database_limit", Rule{
		Title:    "Too many databases",
		Severity: Error,
		Why: "The replicator runs a limited number of jobs, and accounts are moved by replication, " +
			"so an account must stay small.",
		Cure: "Merge databases into a partitioned one, give series a longer period or a lower retain, " +
			"or use a second instance. " +
			"Databases that other resources delete make room only once that deletion is applied.",
		Input: Databases,
	})

	UnboundedDatabase = define("unbounded_database", Rule{
		Title:    "Ever-growing database",
		Severity: Warning,
		Why: "Huge databases are slow to index, back up and reshard, " +
			"and deleted documents never free their space.",
		Cure:  "Time-box the data with cloudant_database_series. A cloudant_migration splits this database into one.",
		Input: Databases,
	})

	MostlyTombstones = define("mostly_tombstones", Rule{
		Title:    "Database of mostly deleted documents",
		Severity: Warning,
		Why:      "A deleted document leaves a tombstone for good, and every index build, replication and backup reads it.",
		Cure: "Put data that expires into a cloudant_database_series, and delete whole databases. " +
			"A cloudant_migration with place or transform leaves the tombstones behind.",
		Input: Databases,
	})

	DominantPartition = define("dominant_partition", Rule{
		Title:    "One partition with most of the data",
		Severity: Warning,
		Why:      "A partition lives on one shard, which then takes most of the load, and Cloudant refuses writes to one of 10 GB.",
		Cure: "Choose a partition key with many values of similar weight. " +
			"A cloudant_migration with place gives the documents their new ids.",
		Input: Databases,
	})

	ReplicationFanIn = define("replication_fan_in", Rule{
		Title:    "Many replications into one database",
		Severity: Warning,
		Why: "Each replication holds one of the replicator's limited jobs, " +
			"and gathering many databases into one is the mark of a database per user.",
		Cure:  "Write to one partitioned database instead.",
		Input: Replications,
	})
)

// The rules about design documents. Package designdoc has their checks.
var (
	CustomReduce = define("custom_reduce", Rule{
		Title:    "Custom reduce function",
		Severity: Error,
		Why: "JavaScript reducers run outside the database engine, also at query time, " +
			"so queries slow down as data grows.",
		Cure: "Emit the figures from the map function and reduce them with " +
			`_sum, _count or _stats; the guide "Replacing a custom reduce" has a rewrite for each kind.`,
		Input: DesignDocuments,
	})

	DeprecatedFeature = define("deprecated_feature", Rule{
		Title:    "Deprecated feature",
		Severity: Warning,
		Why:      "Cloudant has deprecated or removed this.",
		Cure:     "Do the work in the application, and write functions in standard JavaScript.",
		Input:    DesignDocuments,
	})

	EmittedDocument = define("emitted_document", Rule{
		Title:    "Map function emits the whole document",
		Severity: Warning,
		Why:      "The index then holds a second copy of the data, which is slow to build and is charged as storage.",
		Cure:     "Emit only the fields that the query needs, or emit null and query with include_docs=true.",
		Input:    DesignDocuments,
	})

	// Only the audit sees all the indexes of a database, so package audit has this one's check.
	RedundantIndex = define("redundant_index", Rule{
		Title:    "Index that another makes redundant",
		Severity: Warning,
		Why:      "Every index is updated for each write, and is charged as storage.",
		Cure:     "Point its queries at the other index, and then delete it.",
		Input:    DesignDocuments,
	})

	NondeterministicMap = define("nondeterministic_map", Rule{
		Title:    "Map function is not deterministic",
		Severity: Warning,
		Why:      "Each copy of an index runs the function at a different time, so the copies disagree.",
		Cure:     "Emit only what is in the document, and pass the time as a query key.",
		Input:    DesignDocuments,
	})
)

// The rules about one document. The audit applies each of them to its samples.
var (
	LargeDocument = define("large_document", Rule{
		Title:         "Large document",
		Severity:      Warning,
		Why:           "Large JSON is slow to decode and is rewritten whole on every change.",
		Cure:          "Split it into documents of a few KB. A cloudant_migration with transform does that to those that exist.",
		Input:         Documents,
		checkDocument: checkSize,
	})

	Attachments = define("attachments", Rule{
		Title:    "Document with attachments",
		Severity: Warning,
		Why:      "Attachments are slow and costly to store and replicate.",
		Cure: "Keep files in object storage, and their URLs in the document. " +
			"A cloudant_migration with attachments_url moves those that exist.",
		Input:         Documents,
		checkDocument: checkAttachments,
	})

	EmbeddedCollection = define("embedded_collection", Rule{
		Title:    "Collection embedded in a document",
		Severity: Warning,
		Why:      "A shared document that keeps growing attracts conflicts.",
		Cure: "Give each item a document of its own, in its owner's partition. " +
			"A cloudant_migration with transform splits those that exist.",
		Input:         Documents,
		checkDocument: checkEmbeddedCollection,
	})

	Conflicts = define("conflicts", Rule{
		Title:    "Conflicted documents",
		Severity: Warning,
		Why:      "Conflicts hide acknowledged writes and slow every read of the document.",
		Cure: "Write new documents instead of updating shared ones. " +
			"A cloudant_migration with resolve_conflicts ends the conflicts that exist.",
		Input:         Documents,
		checkDocument: checkConflicts,
	})
)

// The rules about the queries that an index serves. Package mango has their checks.
var (
	UnindexedQuery = define("unindexed_query", Rule{
		Title:    "Query that its index cannot answer",
		Severity: Error,
		Why:      "Without an index, the server reads every document to answer a query, and refuses one that sorts.",
		Cure:     "Change the index, or give the query an index of its own.",
		Input:    Queries,
	})

	ScanningQuery = define("scanning_query", Rule{
		Title:    "Query that reads all of its index",
		Severity: Warning,
		Why: "The server reads each document in the index until it has enough matches, " +
			"and Cloudant charges for every one, so the query slows down as data grows.",
		Cure:  "Start the index with a field that the query narrows down.",
		Input: Queries,
	})
)
