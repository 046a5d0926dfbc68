# The ways in which a provider block lifts a safeguard.
# A plan has an argument's value only if it is a constant, so resources repeat these in provider_settings.
package main

default max_databases := 500

max_databases := data.cloudant.max_databases

provider_address(name) := concat(".", ["provider", name])

lifted_by := {
	"allow_expiration": "lets a bucket delete the only copy of a database",
	"allow_weaker_check": "lets data be deleted without reading every copy",
	"recreate_missing": "lets a lost database be created again, empty",
	"account_moved_from": "lets the state delete in an account that it was not made in",
}

# For each provider block, what it writes as constants, and what its resources say of it.
settings_of[name] contains object.union_n([written, nested("policy", written), nested("object_storage", written)]) if {
	some name, provider in providers
	written := {argument: expression.constant_value | some argument, expression in provider.expressions}
}

settings_of[name] contains latest(change).provider_settings if {
	some change in changes
	name := provider_name(change)
}

nested(argument, written) := written[argument] if {
	is_object(written[argument])
} else := {}

findings contains finding(provider_address(name), argument, sprintf("sets %s, which %s", [argument, effect])) if {
	some name, all in settings_of
	some settings in all
	some argument, effect in lifted_by
	not object.get(settings, argument, null) in {null, false, "false", "", []}
}

findings contains finding(provider_address(name), "max_databases", sprintf("raises max_databases above %d", [max_databases])) if {
	some name, all in settings_of
	some settings in all
	to_number(settings.max_databases) > max_databases
}

findings contains unknown_finding(provider_address(provider_name(change)), argument, argument) if {
	some change in changes
	some argument, _ in change.change.after_unknown.provider_settings
	is_unknown(change, ["provider_settings", argument])
}

# These two also act on resources that have no provider_settings.
findings contains finding(provider_address(name), argument, sprintf("must write %s as a constant, or it cannot be checked", [argument])) if {
	some name, provider in providers
	some argument in ["allow_weaker_check", "account_moved_from"]
	expression := provider.expressions[argument]
	not "constant_value" in object.keys(expression)
	not has_provider_settings(name)
}

has_provider_settings(name) if {
	some change in changes
	provider_name(change) == name
	"provider_settings" in object.keys(latest(change))
}
