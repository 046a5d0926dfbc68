version: "2"

run:
  build-tags: [slow]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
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
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^cloudant\.Client\.DeleteDatabase$
          msg: delete a database through internal/removal
    depguard:
      # Imports point down this list of layers, never up:
      #   provider, and the packages below it
      #   removal
      #   archive, audit, drift, members, migration, replication, rollout
      #   transfer
      #   copies, fence, ownership
      #   cloudant, objectstore
      #   advice, designdoc, erlang, hcltext, javascript, jsonvalue, mango, nameset, parallel, policy, reducer, series, usertext, wait
      rules:
        below-provider:
          files: ["**/internal/**", "!**/internal/{provider,acceptance}/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider knows Terraform
            - pkg: terraform-provider-cloudant/internal/provider
              desc: only main imports the provider
        below-removal:
          files: ["**/internal/**", "!**/internal/{provider,removal}/**"]
          deny:
            - pkg: terraform-provider-cloudant/internal/removal
              desc: only a resource may decide to delete a database
        above-clients:
          files: ["**/internal/{copies,fence,ownership,transfer}/**"]
          deny:
            - pkg: terraform-provider-cloudant/internal/archive
              desc: it is in a higher layer
            - pkg: terraform-provider-cloudant/internal/audit
              desc: it is in a higher layer
            - pkg: terraform-provider-cloudant/internal/drift
              desc: it is in a higher layer
            - pkg: terraform-provider-cloudant/internal/members
              desc: it is in a higher layer
            - pkg: terraform-provider-cloudant/internal/migration
              desc: it is in a higher layer
            - pkg: terraform-provider-cloudant/internal/replication
              desc: it is in a higher layer
            - pkg: terraform-provider-cloudant/internal/rollout
              desc: it is in a higher layer
        below-transfer:
          files: ["**/internal/{copies,fence,ownership}/**"]
          deny:
            - pkg: terraform-provider-cloudant/internal/transfer
              desc: it is in a higher layer
        index-store:
          files: ["!**/internal/transfer/**"]
          deny:
            - pkg: github.com/cockroachdb/pebble
              desc: use transfer.Index
        clients:
          files: ["**/internal/{cloudant,objectstore}/**", "!$test"]
          list-mode: lax
          allow: &pure
            - terraform-provider-cloudant/internal/advice
            - terraform-provider-cloudant/internal/designdoc
            - terraform-provider-cloudant/internal/erlang
            - terraform-provider-cloudant/internal/hcltext
            - terraform-provider-cloudant/internal/javascript
            - terraform-provider-cloudant/internal/jsonvalue
            - terraform-provider-cloudant/internal/mango
            - terraform-provider-cloudant/internal/nameset
            - terraform-provider-cloudant/internal/parallel
            - terraform-provider-cloudant/internal/policy
            - terraform-provider-cloudant/internal/reducer
            - terraform-provider-cloudant/internal/series
            - terraform-provider-cloudant/internal/testenv/expect
            - terraform-provider-cloudant/internal/usertext
            - terraform-provider-cloudant/internal/wait
          deny:
            - pkg: terraform-provider-cloudant/internal/
              desc: a client imports only the pure packages
        pure:
          files: ["**/internal/{advice,designdoc,erlang,hcltext,javascript,jsonvalue,mango,nameset,parallel,policy,reducer,series,usertext,wait}/**"]
          list-mode: lax
          allow: *pure
          deny:
            - pkg: terraform-provider-cloudant/internal/
              desc: a pure package imports only pure packages
        no-io:
          files:
            - "**/internal/{advice,designdoc,erlang,hcltext,javascript,jsonvalue,mango,nameset,parallel,policy,reducer,series,usertext,wait}/**"
            - "!**/internal/javascript/worker/**"
            - "!$test"
          list-mode: lax
          allow: [net/url]
          deny:
            - {pkg: github.com/hashicorp/, desc: &no-io a pure package does no I/O}
            - {pkg: github.com/IBM/, desc: *no-io}
            - {pkg: github.com/minio/, desc: *no-io}
            - {pkg: io/fs, desc: *no-io}
            - {pkg: io/ioutil, desc: *no-io}
            - {pkg: log, desc: *no-io}
            - {pkg: net, desc: *no-io}
            - {pkg: os, desc: *no-io}
            - {pkg: path/filepath, desc: *no-io}
            - {pkg: syscall, desc: *no-io}
        test-support:
          files: ["!$test", "!**/internal/{testenv,tools}/**"]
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
        linters: [forcetypeassert, unparam]
      # These hold words of other languages.
      - path: internal/policy/(vocabulary|families_test)\.go
        linters: [misspell]
      - path: (_test\.go|internal/removal/)
        linters: [forbidigo]

formatters:
  enable: [gofmt, goimports]
