# A GitHub workflow for a root module that has:
#
#   variable "expire" { default = false }
#   provider "cloudant" { expire = var.expire }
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
      - run: terraform init -input=false
      - run: terraform plan -input=false -out=plan
      - if: github.event_name != 'pull_request'
        run: terraform apply -input=false plan
        env:
          AWS_ENDPOINT_URL: ${{ vars.COS_ENDPOINT }}
          AWS_ACCESS_KEY_ID: ${{ secrets.COS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.COS_SECRET_ACCESS_KEY }}
