# The ways in which a plan removes data.
package main

# The provider then deletes only by way of a verified archive, whatever force_destroy says.
is_archived(settings) if is_string(settings.archive_on_destroy)

findings contains finding(change.address, "force_destroy", "sets force_destroy; to remove data, set archive_on_destroy") if {
	some change in changes
	change.change.after.force_destroy
	not is_archived(change.change.after)
}

findings contains finding(change.address, "force_destroy", "would be destroyed under force_destroy") if {
	some change in changes
	is_destroyed(change)
	change.change.before.force_destroy
	not is_archived(change.change.before)
}

findings contains finding(change.address, "no_archive", "deletes expired databases without an archive") if {
	some change in changes
	change.change.after.on_expiry == "delete"
}

is_on_disk(url) if startswith(lower(trim_space(url)), "file:")

archive_url_on_disk := {
	"cloudant_backup": "keeps its backups on local disk, not in object storage",
	"cloudant_database_series": "archives expired databases to local disk, not to object storage",
	"cloudant_migration": "archives its sources to local disk, not to object storage",
}

findings contains finding(change.address, "local_disk", archive_url_on_disk[change.type]) if {
	some change in changes
	is_on_disk(change.change.after.archive_url)
}

findings contains finding(change.address, "local_disk", "sets archive_on_destroy to local disk, not to object storage") if {
	some change in changes
	is_on_disk(change.change.after.archive_on_destroy)
}

findings contains finding(change.address, "local_disk", "moves attachments to local disk, not to object storage") if {
	some change in changes
	is_on_disk(change.change.after.attachments_url)
}

findings contains finding(change.address, "local_disk", "would be destroyed with its archive on local disk") if {
	some change in changes
	is_destroyed(change)
	is_on_disk(change.change.before.archive_on_destroy)
}

# The refresh has put into before what the applied settings make due, which is the routine roll.
newly_due(change) := set_at(change.change.after, "expiring_next") - set_at(change.change.before, "expiring_next")

# Null keeps everything.
is_lowered(change, name) if {
	is_updated(change)
	change.change.before[name] == null
	is_number(change.change.after[name])
}

is_lowered(change, name) if {
	is_updated(change)
	is_number(change.change.after[name])
	change.change.after[name] < change.change.before[name]
}

deletes_when_due(change) if change.change.after.on_expiry in {"archive", "delete"}

shortenings[change.address] contains sprintf("lowers retain to %d", [change.change.after.retain]) if {
	some change in changes
	deletes_when_due(change)
	is_lowered(change, "retain")
}

shortenings[change.address] contains "deletes what it used to release" if {
	some change in changes
	deletes_when_due(change)
	change.change.before.on_expiry == "release"
}

shortenings[change.address] contains sprintf("lifts the hold on %s", [concat(", ", lifted)]) if {
	some change in changes
	is_updated(change)
	lifted := set_at(change.change.before, "hold") - set_at(change.change.after, "hold")
	count(lifted) > 0
}

shortenings[change.address] contains sprintf("will have a later apply delete %s", [concat(", ", newly_due(change))]) if {
	some change in changes
	deletes_when_due(change)
	count(newly_due(change)) > 0
}

findings contains finding(address, "earlier_expiry", concat(", and ", reasons)) if {
	some address, reasons in shortenings
}

findings contains unknown_finding(change.address, "earlier_expiry", "expiring_next") if {
	some change in changes
	is_unknown(change, ["expiring_next"])
	deletes_when_due(change)
}

removed_by := {
	"keep_days": "older backups",
	"keep_departed_days": "the last backups of deleted databases",
}

findings contains finding(change.address, name, sprintf("lowers %s to %d, which removes %s", [name, change.change.after[name], removed])) if {
	some change in changes
	some name, removed in removed_by
	is_lowered(change, name)
}

findings contains unknown_finding(change.address, name, name) if {
	some change in changes
	some name, _ in removed_by
	is_updated(change)
	is_unknown(change, [name])
}

retirements contains change if {
	some change in changes
	change.type == "cloudant_migration"
	change.change.after.phase == "retire"
	not change.change.before.phase == "retire"
}

may_retire(address) if {
	some entry in data.cloudant.allowed_retirements
	covers(entry, address)
}

findings contains finding(change.address, "retire", "retires its sources") if {
	some change in retirements
	not may_retire(change.address)
}

findings contains unknown_finding(change.address, "unknown_sources", "sources") if {
	some change in retirements
	is_unknown(change, ["sources"])
}

findings contains finding(change.address, "skip_late_writes", "leaves late writes out of its targets") if {
	some change in changes
	count(set_at(change.change.after, "skip_late_writes")) > 0
}

findings contains finding(change.address, "document", sprintf("deletes the document %q", [before.document_id])) if {
	some change in changes
	change.type == "cloudant_document"
	is_destroyed(change)
	before := change.change.before
	before.create_only != true
	not before.database in destroyed_databases
}

findings contains finding(change.address, "document", "ends create_only, so that the application's edits will be overwritten") if {
	some change in changes
	is_updated(change)
	change.change.before.create_only == true
	not change.change.after.create_only == true
}
