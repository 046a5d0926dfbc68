# Writes a Markdown table of what a plan will do, as the one warning of the namespace summary.
package summary

import data.main

max_rows := 40

max_names := 12

# Whatever users wrote stays inside its span and its cell.
code(text) := sprintf("`%s`", [replace(regex.replace(text, "[`\r\n\\\\]+", " "), "|", `\|`)])

counted(1, noun) := sprintf("1 %s", [noun])

counted(number, noun) := sprintf("%d %ss", [number, noun]) if number != 1

listed(names) := concat(", ", [code(name) | some name in names]) if {
	count(names) <= max_names
} else := sprintf("%d databases, from %s to %s", [count(names), code(names[0]), code(names[count(names) - 1])])

# The instances of one resource share a row.
family(change) := regex.replace(change.address, concat("", [main.key_pattern, "$"]), "")

# The kinds of row, the gravest first.
kinds := [
	"**The plan failed**",
	"**Has run out**",
	"Destroyed",
	"Expires now",
	"Expires next",
	"Leaves its series",
	"Rebuilds",
	"Builds",
	"Loses its index",
	"New waiver",
	"Waiver",
	"Forecast",
]

# A row starts with its kind's position, by which it is sorted.
row(kind, address, detail) := [position, kind, code(address), detail] if {
	some position, listed_kind in kinds
	listed_kind == kind
}

rows contains row("**The plan failed**", "terraform plan", "This table is not whole") if input.errored

# A resource that does not change may still have the notices of its last apply.
updates contains change if {
	some change in main.changes
	main.is_updated(change)
}

rows contains row("**Has run out**", change.address, sprintf("No database to write to since %s", [since])) if {
	some change in updates
	since := change.change.after.uncovered_since
	since != null
}

fates := {
	"archive": "Archive and delete",
	"delete": "Delete, with no archive:",
	"release": "Release",
}

expiry(settings, names) := sprintf("%s %s", [fates[settings.on_expiry], listed(names)]) if count(names) > 0

rows contains row("Expires now", change.address, expiry(after, after.expiring)) if {
	some change in updates
	after := change.change.after
}

rows contains row("Expires next", change.address, expiry(after, after.expiring_next)) if {
	some change in main.changes
	after := change.change.after
}

rows contains row("Expires next", change.address, "Not known until apply") if {
	some change in main.changes
	main.is_unknown(change, ["expiring_next"])
}

rows contains row("Leaves its series", change.address, sprintf("%s, which was restored, stays on the server", [code(name)])) if {
	some change in updates
	after := change.change.after
	kept := array.concat(after.databases, after.expiring)
	some name in change.change.before.databases
	not name in kept
}

destruction(settings) := fates.archive if {
	main.is_archived(settings)
} else := fates.delete if {
	settings.force_destroy
} else := "Delete, if empty:"

destroyed[[family(change), destruction(before)]] contains name if {
	some change in main.database_changes
	main.is_destroyed(change)
	before := change.change.before
	some name in object.get(before, "databases", [object.get(before, "name", "")])
}

destroyed[[change.address, fates.archive]] contains name if {
	some change in main.retirements
	some name in change.change.after.sources
	change.change.before.fenced[name]
}

rows contains row("Destroyed", address, sprintf("%s %s", [fate, listed(sort(names))])) if {
	some [address, fate], names in destroyed
}

rebuilt[[family(change), label]] contains [change.address, documents] if {
	some change in updates
	some label, documents in change.change.after.building
}

over(counts) := sprintf("over %s", [counted(sum(counts), "document")]) if {
	not null in counts
} else := "over documents that no refresh has counted"

rows contains row("Rebuilds", address, sprintf("%s %s", [code(label), over([documents | some [_, documents] in builds])])) if {
	some [address, label], builds in rebuilt
}

rows contains row("Rebuilds", family(change), "Not known until apply") if {
	some change in updates
	main.is_unknown(change, ["building"])
}

new_databases contains change.change.after.name if {
	some change in main.database_changes
	"create" in change.change.actions
	change.change.after.restore_from == null
}

has_indexes(change) if change.type == "cloudant_index"

has_indexes(change) if {
	change.type == "cloudant_design_document"
	some part in ["views", "search_indexes", "json"]
	change.change.after[part] != null
}

built[family(change)] contains change.change.after.database if {
	some change in main.changes
	"create" in change.change.actions
	has_indexes(change)
	not change.change.after.database in new_databases
}

# A new resource has had no refresh, but a data source may have counted its database.
looked_up[resource.values.name] contains resource.values.document_count if {
	walk(input.prior_state.values.root_module, [_, resource])
	resource.mode == "data"
	resource.type == "cloudant_database"
}

size_of(databases) := sprintf(" (%s)", [counted(sum([max(looked_up[name]) | some name in databases]), "document")]) if {
	count(databases - object.keys(looked_up)) == 0
} else := ""

rows contains row("Builds", address, sprintf("New indexes over all of %s%s", [listed(sort(databases)), size_of(databases)])) if {
	some address, databases in built
}

removed_indexes contains [family(change), change.change.before] if {
	some change in main.changes
	change.type == "cloudant_index"
	change.change.actions == ["delete"]
	not change.change.before.database in main.destroyed_databases
}

removed_indexes contains [change.address, index] if {
	some change in updates
	some name, index in change.change.before.indexes
	not change.change.after.indexes[name]
	not change.change.after_unknown.indexes[name]
}

rows contains row("Loses its index", address, code(query)) if {
	some [address, index] in removed_indexes
	some query in index.serves
}

waiver_kind(change, rule) := "Waiver" if {
	change.change.before.exempt[rule]
} else := "New waiver"

rows contains row(waiver_kind(change, rule), family(change), sprintf("%s: %s", [code(rule), code(reason)])) if {
	some change in main.changes
	some rule, reason in change.change.after.exempt
}

# An account is named by its provider blocks, since a URL may hold a password.
forecasts contains row("Forecast", blocks, detail) if {
	some members in main.accounts
	blocks := concat(", ", {main.provider_address(main.provider_name(change)) | some change in members})
	detail := sprintf("%d of %d databases, counting what this plan manages", [main.total_of(members), main.limit_of(members)])
}

overflow := [[count(kinds), "And more", "", counted(count(rows) - max_rows, "row")]] if {
	count(rows) > max_rows
} else := []

lines := [line |
	some shown in [array.slice(sort(rows), 0, max_rows), overflow, sort(forecasts)]
	some cells in shown
	line := sprintf("| %s |", [concat(" | ", array.slice(cells, 1, 4))])
]

heading := ["### What this plan does to Cloudant", "", "| What | Where | Detail |", "|---|---|---|"]

warn contains concat("\n", array.concat(heading, lines))
