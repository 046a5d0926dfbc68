package policy

// The rules about an account's databases.
var (
	PerUserDatabase = define("per_user_database", Rule{
		Title:    "Database per user",
		Severity: Error,
		Advice: "Every database needs its own replication for analytics and another for recovery, " +
			"so one per user, tenant or device does not scale. " +
			"Use one database with partitioned = true and the user's id as the partition key, " +
			"or a fixed set such as users_shard_07. A cloudant_migration merges the databases that exist.",
		Input: Databases,
	})

	DatabaseLimit = define("database_limit", Rule{
		Title:    "Too many databases",
		Severity: Error,
		Advice: "The replicator runs a limited number of jobs, and accounts are moved by replication, " +
			"so an account must stay small. " +
			"Merge databases into a partitioned one, give series a longer period or a lower retain, " +
			"or use a second instance. " +
			"Databases that other resources delete make room only once that deletion is applied.",
		Input: Databases,
	})

	UnboundedDatabase = define("unbounded_database", Rule{
		Title:    "Ever-growing database",
		Severity: Warning,
		Advice: "Huge databases are slow to index, back up and reshard, " +
			"and deleted documents never free their space. " +
			"Time-box the data with cloudant_database_series. A cloudant_migration splits this database into one.",
		Input: Databases,
	})

	ReplicationFanIn = define("replication_fan_in", Rule{
		Title:    "Many replications into one database",
		Severity: Warning,
		Advice: "Each replication holds one of the replicator's limited jobs, " +
			"and gathering many databases into one is the mark of a database per user. " +
			"Write to one partitioned database instead.",
		Input: Replications,
	})
)

// The rules about design documents. Package designdoc has their checks.
var (
	CustomReduce = define("custom_reduce", Rule{
		Title:    "Custom reduce function",
		Severity: Error,
		Advice: "JavaScript reducers run outside the database engine, also at query time, " +
			"so queries slow down as data grows. " +
			"Emit the figures from the map function and reduce them with " +
			`_sum, _count or _stats; the guide "Replacing a custom reduce" has a rewrite for each kind.`,
		Input: DesignDocuments,
	})

	DeprecatedFeature = define("deprecated_feature", Rule{
		Title:    "Deprecated feature",
		Severity: Warning,
		Advice: "Cloudant has deprecated or removed this. " +
			"Do the work in the application, and write functions in standard JavaScript.",
		Input: DesignDocuments,
	})

	NondeterministicMap = define("nondeterministic_map", Rule{
		Title:    "Map function is not deterministic",
		Severity: Warning,
		Advice: "Each copy of an index runs the function at a different time, so the copies disagree. " +
			"Emit only what is in the document, and pass the time as a query key.",
		Input: DesignDocuments,
	})
)

// The rules about one document. The audit applies each of them to its samples.
var (
	LargeDocument = define("large_document", Rule{
		Title:    "Large document",
		Severity: Warning,
		Advice: "Large JSON is slow to decode and is rewritten whole on every change. " +
			"Split it into documents of a few KB.",
		Input:         Documents,
		checkDocument: checkSize,
	})

	Attachments = define("attachments", Rule{
		Title:    "Document with attachments",
		Severity: Warning,
		Advice: "Attachments are slow and costly to store and replicate. " +
			"Keep files in object storage, and their URLs in the document.",
		Input:         Documents,
		checkDocument: checkAttachments,
	})

	EmbeddedCollection = define("embedded_collection", Rule{
		Title:    "Collection embedded in a document",
		Severity: Warning,
		Advice: "A shared document that keeps growing attracts conflicts. " +
			"Give each item a document of its own, in its owner's partition.",
		Input:         Documents,
		checkDocument: checkEmbeddedCollection,
	})

	Conflicts = define("conflicts", Rule{
		Title:    "Conflicted documents",
		Severity: Warning,
		Advice: "Conflicts hide acknowledged writes and slow every read of the document. " +
			"Resolve them, and write new documents instead of updating shared ones.",
		Input:         Documents,
		checkDocument: checkConflicts,
	})
)

// The rules about the queries that an index serves. Package mango has their checks.
var (
	UnindexedQuery = define("unindexed_query", Rule{
		Title:    "Query that its index cannot answer",
		Severity: Error,
		Advice: "Without an index, the server reads every document to answer a query, and refuses one that sorts. " +
			"Change the index, or give the query an index of its own.",
		Input: Queries,
	})

	ScanningQuery = define("scanning_query", Rule{
		Title:    "Query that reads all of its index",
		Severity: Warning,
		Advice: "The server reads each document in the index until it has enough matches, " +
			"and Cloudant charges for every one, so the query slows down as data grows.",
		Input: Queries,
	})
)
