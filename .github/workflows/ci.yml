name: ci

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    # This image comes with conda and npm.
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        targets:
          - lint check-docs
          - unit test-race
          - test
          - test-long test-merge
          - test-cluster test-upgrade
          - test-opentofu
          - test-couchbackup test-release demo
          - test-throttle
    steps:
      - uses: actions/checkout@v4
        with:
          # test-upgrade builds the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make ${{ matrix.targets }}

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: check
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: gpg --batch --import <<< "$GPG_PRIVATE_KEY"
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
      - run: make release
        env:
          GITHUB_TOKEN: ${{ github.token }}
          GPG_FINGERPRINT: ${{ vars.GPG_FINGERPRINT }}
