# Refuses each finding of the other files, unless the settings allow it.
package main

finding(address, way, text) := {"address": address, "way": way, "text": text}

deny contains sprintf(`%s %s. To let it pass, list "%s" for this address under "allowed".`, [found.address, found.text, found.way]) if {
	some found in findings
	not is_allowed(found)
}

deny contains "The plan failed, so it shows only a part of what would happen. Correct its errors." if input.errored

deny contains "The input is not a plan. Give the output of terraform show -json for a saved plan." if not input.planned_values

is_allowed(found) if {
	some entry, ways in data.cloudant.allowed
	found.way in ways
	covers(entry, found.address)
}

step_pattern := concat("", [`([^.\[]+)(`, key_pattern, ")?"])

# A step's key is empty if it has none.
steps(address) := [{"name": name, "key": key} |
	some [_, name, key] in regex.find_all_string_submatch_n(step_pattern, address, -1)
]

# A step with no key, or with [*], covers every instance. An entry for a module covers all that is in it.
covers(entry, address) if {
	wanted := steps(entry)
	found := steps(address)
	count(wanted) >= 2
	every i, step in wanted {
		step.name == found[i].name
		step.key in {"", "[*]", found[i].key}
	}
}

# A value that is not known could hide any of these ways until apply.
hiding_places := {
	["exempt"]: "unknown_waiver",
	["force_destroy"]: "force_destroy",
	["on_expiry"]: "no_archive",
	["archive_on_destroy"]: "local_disk",
	["archive_url"]: "local_disk",
	["attachments_url"]: "local_disk",
	["allow_public"]: "allow_public",
	["security", "allow_public"]: "allow_public",
	["allow_changed_results"]: "allow_changed_results",
	["allow_changed_access"]: "allow_changed_access",
	["min_row_ratio"]: "min_row_ratio",
	["skip_late_writes"]: "skip_late_writes",
	["phase"]: "retire",
}

unknown_finding(address, way, what) := finding(address, way, sprintf("cannot be checked, since %s is not known until apply", [what]))

findings contains unknown_finding(change.address, way, concat(".", path)) if {
	some change in changes
	some path, way in hiding_places
	is_unknown(change, path)
}
