package main

changes contains change if {
	some change in input.resource_changes
	change.mode == "managed"
	startswith(change.type, "cloudant_")
}

has_unknown(value) if walk(value, [_, true])

# Each of these could hide a breach until apply, so it must be known in the plan.
guarded := [["exempt"], ["force_destroy"], ["on_expiry"], ["allow_public"], ["security", "allow_public"]]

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
is_allowed(address, rule) if {
	some allowed, rules in data.cloudant.allowed_waivers
	rule in rules
	startswith(concat("", [address, "["]), concat("", [allowed, "["]))
}

deny contains sprintf("%s sets force_destroy", [change.address]) if {
	some change in changes
	change.change.after.force_destroy
}

deny contains sprintf("%s would be destroyed under force_destroy", [change.address]) if {
	some change in changes
	"delete" in change.change.actions
	change.change.before.force_destroy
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
