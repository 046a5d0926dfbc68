# A GitHub workflow for a root module that has:
#
#   variable "expire" { default = false }
#   provider "cloudant" { expire = var.expire }
#
#   resource "cloudant_backup" "orders" { # one for each database that is to be backed up
#     database    = "orders"
#     archive_url = "s3://backups/cloudant"
#     triggers    = { day = formatdate("YYYY-MM-DD", plantimestamp()) }
#     incremental = true
#     keep_days   = 35
#   }
#
# and a file policy.json beside it, made from examples/policy/settings.json.
# The first apply of each day takes the backups. That is the nightly one, unless a merge comes earlier.
name: cloudant

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

concurrency: cloudant

jobs:
  terraform:
    runs-on: ubuntu-latest
    env:
      CLOUDANT_URL: ${{ vars.CLOUDANT_URL }}
      CLOUDANT_APIKEY: ${{ secrets.CLOUDANT_APIKEY }}
      # Only the nightly run expires, so a review never shows a deletion that its author did not write.
      TF_VAR_expire: ${{ github.event_name == 'schedule' }}
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      # The provider is in no registry, so it is built from your copy of its repository.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PROVIDER_REPOSITORY }}
          ref: ${{ vars.PROVIDER_COMMIT }}
          token: ${{ secrets.PROVIDER_TOKEN || github.token }}
          path: .provider
      - uses: actions/setup-go@v5
        with:
          go-version-file: .provider/go.mod
          cache-dependency-path: .provider/go.sum
      - name: Install the provider
        # The lock file knows only the checksums of other machines' builds.
        run: |
          make -C .provider install
          terraform get
          terraform providers lock -fs-mirror="$HOME/.terraform.d/plugins" terraform.local/local/cloudant

      - name: Plan
        run: |
          terraform init -input=false
          terraform plan -input=false -out=plan

      - name: Check the plan with Conftest
        run: |
          conftest=$(go -C .provider run ./internal/tools/which conftest)
          terraform show -json plan > plan.json
          "$conftest" test --policy .provider/examples/policy --data policy.json plan.json

      - name: Apply
        if: github.event_name != 'pull_request'
        run: terraform apply -input=false plan
        env:
          AWS_ENDPOINT_URL: ${{ vars.COS_ENDPOINT }}
          AWS_ACCESS_KEY_ID: ${{ secrets.COS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.COS_SECRET_ACCESS_KEY }}

      - name: List the backups, and fail if one is over a day old
        if: github.event_name == 'schedule'
        shell: bash
        run: |
          terraform show -json | jq -r '
            .values.root_module | recurse(.child_modules[]?) | .resources[]? | select(.type == "cloudant_backup")
            | if (.values.created_at | fromdate) > now - 86400
              then "- \(.address): \(.values.url)"
              else error("\(.address) is from \(.values.created_at); give it triggers that change each day") end
          ' >> "$GITHUB_STEP_SUMMARY"
