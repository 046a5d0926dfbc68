# A GitHub workflow for a root module that has:
#
#   variable "expire" { default = false }
#   provider "cloudant" { expire = var.expire }
#
#   resource "cloudant_backup" "account" {
#     databases   = ["*"]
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

# Applies take turns. A pull request has its own group, since a run that waits is cancelled by the next in its group.
concurrency: cloudant-${{ github.event_name == 'pull_request' && github.ref || 'apply' }}

permissions:
  contents: read

jobs:
  terraform:
    runs-on: ubuntu-latest
    env:
      CLOUDANT_URL: ${{ vars.CLOUDANT_URL }}
      CLOUDANT_APIKEY: ${{ github.event_name == 'pull_request' && secrets.CLOUDANT_PLAN_APIKEY || secrets.CLOUDANT_APIKEY }}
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

      - name: Install Conftest
        shell: bash
        run: go -C .provider run ./internal/tools/which conftest | xargs dirname >> "$GITHUB_PATH"
      - name: Init
        run: terraform init -input=false

      - name: Plan
        run: |
          terraform plan -input=false -lock-timeout=30m -out=plan
          terraform show -json plan > plan.json

      - name: Summarise the plan
        shell: bash
        run: |
          conftest test --namespace summary --output json --policy .provider/examples/policy --data policy.json plan.json |
            jq -r '.[].warnings[].msg' >> "$GITHUB_STEP_SUMMARY"

      - name: Check the plan
        run: conftest test --no-color --policy .provider/examples/policy --data policy.json plan.json

      - name: Apply
        if: github.event_name != 'pull_request'
        run: terraform apply -input=false -lock-timeout=30m plan
        env:
          AWS_ENDPOINT_URL: ${{ vars.COS_ENDPOINT }}
          AWS_ACCESS_KEY_ID: ${{ secrets.COS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.COS_SECRET_ACCESS_KEY }}

      - name: List the backups, and fail if one is over a day old
        if: github.event_name == 'schedule'
        shell: bash
        run: |
          printf '\n### Backups\n\n' >> "$GITHUB_STEP_SUMMARY"
          terraform show -json | jq -r '
            .values.root_module | recurse(.child_modules[]?) | .resources[]? | select(.type == "cloudant_backup")
            | if (.values.created_at | fromdate) > now - 86400
              then "- \(.address): \(.values.url // "\(.values.backups | length) databases")"
              else error("\(.address) is from \(.values.created_at); give it triggers that change each day") end
          ' >> "$GITHUB_STEP_SUMMARY"
