# Reads a plan: its changes, its configuration, and its provider blocks.
package main

changes contains change if {
	some change in input.resource_changes
	change.mode == "managed"
	startswith(change.type, "cloudant_")
}

is_destroyed(change) if "delete" in change.change.actions

is_updated(change) if change.change.actions == ["update"]

has_unknown(value) if walk(value, [_, true])

is_unknown(change, path) if has_unknown(object.get(change.change.after_unknown, path, false))

# The items of an attribute, which may be null or absent.
set_at(settings, name) := {item | some item in settings[name]}

destroyed_databases contains change.change.before.name if {
	some change in changes
	change.type == "cloudant_database"
	is_destroyed(change)
}

key_pattern := `\[(?:"(?:[^"\\]|\\.)*"|\d+|\*)\]`

# An address as the configuration has it, without the keys of count and for_each.
unkeyed(address) := regex.replace(address, key_pattern, "")

module_address(path) := concat("", [sprintf("module.%s.", [path[i + 1]]) | path[i] == "module_calls"; i % 3 == 0])

# Every module of the configuration, by the start of its resources' addresses.
modules[module_address(path)] := module if {
	walk(input.configuration.root_module, [path, module])
	count(path) % 3 == 0
	every i, step in path {
		is_module_step(i % 3, step)
	}
}

is_module_step(0, "module_calls")

is_module_step(1, _)

is_module_step(2, "module")

resources[concat("", [start, resource.address])] := resource if {
	some start, module in modules
	some resource in module.resources
}

providers[name] := provider if {
	some name, provider in input.configuration.provider_config
	endswith(provider.full_name, "/cloudant")
}

# A plan does not say which block a resource had that has left the configuration.
provider_name(change) := resources[unkeyed(change.address)].provider_config_key if {
	resources[unkeyed(change.address)]
} else := "cloudant"

provider_of(change) := object.get(providers, provider_name(change), {})

# What a resource will be, or was if it is only destroyed.
latest(change) := change.change.before if {
	change.change.after == null
} else := change.change.after
