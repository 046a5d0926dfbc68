package main

changes contains change if {
	some change in input.resource_changes
	change.mode == "managed"
	startswith(change.type, "cloudant_")
}

has_unknown(value) if walk(value, [_, true])

# Each of these could hide a breach until apply, so it must be known in the plan.
guarded := [
	["exempt"],
	["force_destroy"],
	["archive_on_destroy"],
	["on_expiry"],
	["allow_public"],
	["security", "allow_public"],
]

deny contains sprintf("%s: %s is not known until apply, so it cannot be checked", [change.address, concat(".", path)]) if {
	some change in changes
	some path in guarded
	has_unknown(object.get(change.change.after_unknown, path, false))
}

deny contains sprintf("%s: security is not known until apply, so it cannot be checked", [change.address]) if {
	some change in changes
	change.change.after_unknown.security == true
}

deny contains sprintf("%s waives %s, which is not on the allow-list", [change.address, rule]) if {
	some change in changes
	some rule, _ in change.change.after.exempt
	not is_allowed(change.address, rule)
}

# An entry covers every instance of a resource that has count or for_each.
covers(allowed, address) if startswith(concat("", [address, "["]), concat("", [allowed, "["]))

is_allowed(address, rule) if {
	some allowed, rules in data.cloudant.allowed_waivers
	rule in rules
	covers(allowed, address)
}

is_on_disk(url) if startswith(lower(trim_space(url)), "file:")

retirements contains change if {
	some change in changes
	change.type == "cloudant_migration"
	change.change.after.phase == "retire"
	not change.change.before.phase == "retire"
}

may_retire(address) if {
	some allowed in data.cloudant.allowed_retirements
	covers(allowed, address)
}

deny contains sprintf("%s retires its sources, and is not on the allow-list", [change.address]) if {
	some change in retirements
	not may_retire(change.address)
}

deny contains sprintf("%s archives its sources to local disk, not to object storage", [change.address]) if {
	some change in retirements
	is_on_disk(change.change.after.archive_url)
}

deny contains sprintf("%s: %s is not known until apply, so it cannot be checked", [change.address, name]) if {
	some change in retirements
	some name in ["sources", "archive_url"]
	has_unknown(object.get(change.change.after_unknown, name, false))
}

# The provider then deletes only by way of a verified archive, whatever force_destroy says.
is_archived(settings) if is_string(settings.archive_on_destroy)

deny contains sprintf("%s sets force_destroy; to remove data, set archive_on_destroy", [change.address]) if {
	some change in changes
	change.change.after.force_destroy
	not is_archived(change.change.after)
}

deny contains sprintf("%s would be destroyed under force_destroy", [change.address]) if {
	some change in changes
	"delete" in change.change.actions
	change.change.before.force_destroy
	not is_archived(change.change.before)
}

deny contains sprintf("%s sets archive_on_destroy to local disk, not to object storage", [change.address]) if {
	some change in changes
	is_on_disk(change.change.after.archive_on_destroy)
}

deny contains sprintf("%s would be destroyed with its archive on local disk", [change.address]) if {
	some change in changes
	"delete" in change.change.actions
	is_on_disk(change.change.before.archive_on_destroy)
}

deny contains sprintf("%s keeps its backups on local disk, not in object storage", [change.address]) if {
	some change in changes
	change.type == "cloudant_backup"
	is_on_disk(change.change.after.archive_url)
}

deny contains sprintf("%s deletes expired databases without an archive", [change.address]) if {
	some change in changes
	change.change.after.on_expiry == "delete"
}

deny contains sprintf("%s allows public access", [change.address]) if {
	some change in changes
	some path in [["allow_public"], ["security", "allow_public"]]
	object.get(change.change.after, path, false) == true
}

policies[name] := provider.expressions.policy if {
	some name, provider in input.configuration.provider_config
	endswith(provider.full_name, "/cloudant")
}

deny contains sprintf("provider %s raises max_databases above %d", [name, data.cloudant.max_databases]) if {
	some name, policy in policies
	to_number(policy.constant_value.max_databases) > data.cloudant.max_databases
}

# A plan holds a provider's settings only as expressions.
deny contains sprintf("provider %s must write its policy as constants, or it cannot be checked", [name]) if {
	some name, policy in policies
	not "constant_value" in object.keys(policy)
}
