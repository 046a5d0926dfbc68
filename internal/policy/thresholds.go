package policy

// Thresholds are the figures at which the measuring rules fire.
// Each field has an entry in ThresholdSettings.
type Thresholds struct {
	// MaxDatabases is the most that passes; each of the others is the least that fires.
	MaxDatabases          int64
	ReplicationsPerTarget int64
	DocumentBytes         int64
	ArrayLength           int64
	DatabaseDocuments     int64
	DatabaseBytes         int64
	Tombstones            int64
	PartitionedDocuments  int64
}

// ThresholdSetting describes one field of Thresholds to those who set it for an audit.
type ThresholdSetting struct {
	Name string
	// Description is Markdown, with %d in place of the default.
	Description string
	Default     int64
	Field       func(*Thresholds) *int64
}

// ThresholdSettings defines every threshold.
var ThresholdSettings = []ThresholdSetting{
	{
		Name: "max_databases",
		Description: "The most databases that `database_limit` passes. " +
			"Defaults to the provider's limit, normally %d.",
		Default: 500,
		Field:   func(t *Thresholds) *int64 { return &t.MaxDatabases },
	},
	{
		Name:        "replications_per_target",
		Description: "Where `replication_fan_in` starts. Defaults to %d.",
		Default:     10,
		Field:       func(t *Thresholds) *int64 { return &t.ReplicationsPerTarget },
	},
	{
		Name:        "document_bytes",
		Description: "Where `large_document` starts. Defaults to %d.",
		Default:     10_000,
		Field:       func(t *Thresholds) *int64 { return &t.DocumentBytes },
	},
	{
		Name: "array_length",
		Description: "The number of objects in one array at which `embedded_collection` starts. " +
			"Defaults to %d.",
		Default: 100,
		Field:   func(t *Thresholds) *int64 { return &t.ArrayLength },
	},
	{
		Name: "database_documents",
		Description: "The number of documents, deleted ones included, " +
			"at which `unbounded_database` starts. Defaults to %d.",
		Default: 50_000_000,
		Field:   func(t *Thresholds) *int64 { return &t.DatabaseDocuments },
	},
	{
		Name:        "database_bytes",
		Description: "The size at which `unbounded_database` starts. Defaults to %d.",
		Default:     100_000_000_000,
		Field:       func(t *Thresholds) *int64 { return &t.DatabaseBytes },
	},
	{
		Name:        "tombstones",
		Description: "The number of deleted documents from which `mostly_tombstones` judges a database. Defaults to %d.",
		Default:     1000,
		Field:       func(t *Thresholds) *int64 { return &t.Tombstones },
	},
	{
		Name:        "partitioned_documents",
		Description: "The number of documents from which `dominant_partition` judges a database. Defaults to %d.",
		Default:     1000,
		Field:       func(t *Thresholds) *int64 { return &t.PartitionedDocuments },
	},
}

// Defaults are the thresholds of the validators, and of an audit that sets none.
var Defaults = defaultThresholds()

func defaultThresholds() Thresholds {
	var thresholds Thresholds
	for _, setting := range ThresholdSettings {
		*setting.Field(&thresholds) = setting.Default
	}
	return thresholds
}
