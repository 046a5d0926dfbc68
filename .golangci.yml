version: "2"

run:
  build-tags: [couchbackup, release, throttle]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forcetypeassert
    - gosec
    - misspell
    - nilerr
    - noctx
    - predeclared
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        framework:
          files: ["**/internal/**", "!**/internal/provider/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider knows Terraform
        test-support:
          files: ["!$test", "!**/internal/tools/**"]
          deny:
            - pkg: terraform-provider-cloudant/internal/testenv
              desc: it must not be linked into the provider
  exclusions:
    presets: [std-error-handling]
    rules:
      # Test support runs programs, reads files and draws seeded numbers by design.
      - path: (_test\.go|internal/testenv/|internal/tools/)
        linters: [gosec]
      - path: _test\.go
        linters: [forcetypeassert]

formatters:
  enable: [gofmt, goimports]
