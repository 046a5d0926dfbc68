# The ways in which a plan opens access.
package main

findings contains finding(change.address, "allow_public", "allows public access") if {
	some change in changes
	some path in [["allow_public"], ["security", "allow_public"]]
	object.get(change.change.after, path, false) == true
}

findings contains unknown_finding(change.address, "allow_public", "security") if {
	some change in changes
	change.change.after_unknown.security == true
}

# These take a design document's values, or its part of after_unknown.
has_validator(design) if design.validate_doc_update != null

has_validator(design) if contains(design.json, `"validate_doc_update"`)

may_get_validator(unknowns) if unknowns == true

may_get_validator(unknowns) if true in {object.get(unknowns, name, false) | some name in ["validate_doc_update", "json"]}

findings contains finding(change.address, "validator", "removes a validator") if {
	some change in changes
	change.type in {"cloudant_design_document", "cloudant_document_rules"}
	change.change.actions != ["forget"]
	has_validator(change.change.before)
	not has_validator(change.change.after)
	not may_get_validator(change.change.after_unknown)
	not change.change.before.database in destroyed_databases
}

findings contains finding(change.address, "validator", sprintf("removes the validator of %q", [name])) if {
	some change in changes
	is_updated(change)
	some name, design in change.change.before.design_documents
	has_validator(design)
	not has_validator(object.get(change.change.after, ["design_documents", name], {}))
	not may_get_validator(object.get(change.change.after_unknown, ["design_documents", name], {}))
}

# A plan need not say where its own accounts are, so these act only if the settings do.
is_approved_target(url) if {
	some server in data.cloudant.replication_targets
	startswith(url, concat("", [trim_right(server, "/"), "/"]))
}

findings contains finding(change.address, "replication_target", "copies data to a server that is not in replication_targets") if {
	data.cloudant.replication_targets
	some change in changes
	change.type == "cloudant_replication"
	url := change.change.after.target.url
	not is_approved_target(url)
}

findings contains unknown_finding(change.address, "replication_target", "target.url") if {
	data.cloudant.replication_targets
	some change in changes
	change.type == "cloudant_replication"
	change.change.after != null
	not change.change.after.target.url
}

findings contains finding(change.address, "replication_target", "starts a replication by way of a plain document") if {
	data.cloudant.replication_targets
	some change in changes
	change.type == "cloudant_document"
	change.change.after.database == "_replicator"
}
