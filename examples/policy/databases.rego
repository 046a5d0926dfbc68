# What a provider block cannot see: the other blocks of the plan, and what a for_each ranges over.
package main

database_changes contains change if {
	some change in changes
	change.type in {"cloudant_database", "cloudant_database_series"}
}

waives(change, rule) if change.change.after.exempt[rule]

# Blocks are on one account if their url is written alike, or left to the environment by both.
account_of(provider) := "the environment" if {
	not provider.expressions.url
} else := trim_right(provider.expressions.url.constant_value, "/") if {
	is_string(provider.expressions.url.constant_value)
} else := trim_right(input.variables[trim_prefix(reference, "var.")].value, "/") if {
	[reference] = provider.expressions.url.references
	startswith(reference, "var.")
	not provider.module_address
} else := [object.get(provider, "module_address", ""), provider.expressions.url]

accounts[account] contains change if {
	some change in database_changes
	change.change.after != null
	account := account_of(provider_of(change))
}

own_limit(change) := change.change.after.provider_settings.max_databases if {
	is_number(change.change.after.provider_settings.max_databases)
} else := 500

limit_of(members) := min({max_databases} | {own_limit(change) | some change in members})

periods_in_five_years := {"day": 1826, "week": 261, "month": 60, "quarter": 20, "year": 5}

# What a resource's settings lead to, leaving out the past members of a series that deletes nothing.
promised(settings) := 0 if {
	settings == null
} else := settings.peak_databases if {
	is_number(settings.peak_databases)
} else := (periods_in_five_years[settings.period] + settings.ahead) + 1 if {
	settings.peak_databases == null
} else := 1

forecast(settings) := periods_in_five_years[settings.period] + count(settings.databases) if {
	settings.peak_databases == null
} else := promised(settings)

total_of(members) := sum([forecast(change.change.after) | some change in members])

deny contains sprintf(
	"The plan's databases and series come to %d in one account, and the limit is %d; %s adds to them.",
	[total, limit, min(raisers)],
) if {
	some members in accounts
	raisers := {change.address |
		some change in members
		promised(change.change.after) > promised(change.change.before)
		not waives(change, "database_limit")
	}
	count(raisers) > 0
	total := total_of(members)
	limit := limit_of(members)
	total > limit
}

# var.tenants, local.active_customers and data.http.devices.ids, but not var.user_shards or var.shards_for_users.
names_owners(reference) if {
	regex.match(`[._]((tenant|user|customer|device)s|(tenant|user|customer|device)s?_(ids|names|keys|uuids|list|map|set))($|[.\[])`, lower(reference))
	not regex.match(`^cloudant_|[._](for|per|by|of|with|has|enable|create)_`, lower(reference))
}

# The repetitions that give rise to a resource: its own, and those of the module calls above it.
repeated_by(address) := {resources[address]} | {call |
	some start, module in modules
	some name, call in module.module_calls
	startswith(address, sprintf("%smodule.%s.", [start, name]))
}

new_without_waiver contains unkeyed(change.address) if {
	some change in database_changes
	change.change.actions == ["create"]
	not waives(change, "per_user_database")
}

deny contains sprintf("%s is a database for each of %s; use one partitioned database.", [address, min(owners)]) if {
	some address in new_without_waiver
	owners := {reference |
		some block in repeated_by(address)
		some kind in ["for_each_expression", "count_expression"]
		some reference in block[kind].references
		names_owners(reference)
	}
	count(owners) > 0
}
