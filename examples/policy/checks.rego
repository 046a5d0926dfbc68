# The ways in which a resource steps round a rule or a check.
package main

deny contains sprintf(`%s waives %s. To let it pass, list that for this address under "allowed_waivers".`, [change.address, rule]) if {
	some change in changes
	some rule, _ in change.change.after.exempt
	not may_waive(change.address, rule)
}

may_waive(address, rule) if {
	some entry, rules in data.cloudant.allowed_waivers
	rule in rules
	covers(entry, address)
}

# A series has these checks for itself, and for each of its design documents.
checked_parts(settings) := {settings} | {design | some design in settings.design_documents}

findings contains finding(change.address, "allow_changed_results", "lets a reduce be replaced by one with other results") if {
	some change in changes
	some part in checked_parts(change.change.after)
	part.allow_changed_results == true
}

findings contains finding(change.address, "min_row_ratio", "sets min_row_ratio = 0, which lets a view lose every row") if {
	some change in changes
	some part in checked_parts(change.change.after)
	part.min_row_ratio == 0
}

findings contains unknown_finding(change.address, name, concat(".", ["design_documents", design, name])) if {
	some change in changes
	some design, unknowns in change.change.after_unknown.design_documents
	some name in ["allow_changed_results", "min_row_ratio"]
	unknowns[name] == true
}

rebuilds(change) if count(set_at(change.change.after, "building")) > 0

rebuilds(change) if is_unknown(change, ["building"])

findings contains finding(change.address, "rollout", `rebuilds indexes under rollout = "immediate", which compares nothing first`) if {
	some change in changes
	is_updated(change)
	change.change.after.rollout == "immediate"
	rebuilds(change)
}

findings contains finding(change.address, "allow_changed_access", "may cut over to a target that shuts its users out") if {
	some change in changes
	change.change.after.allow_changed_access == true
}
