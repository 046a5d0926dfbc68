terraform import cloudant_document.currencies orders:config:currencies

# For json_wo or create_only: this keeps the contents out of the plan and the state.
terraform import cloudant_document.webhook _hidden:orders:config:webhook
