check "data_model" {
  data "cloudant_audit" "account" {
    exclude_databases = ["scratch_*"]
    thresholds        = { document_bytes = 20000 }
  }

  assert {
    condition = length(data.cloudant_audit.account.findings) == 0
    error_message = join("\n", [
      for finding in data.cloudant_audit.account.findings : "[${finding.rule}] ${finding.database}: ${finding.message}"
    ])
  }
}
