version: 2
project_name: terraform-provider-cloudant

# One build for each platform, so that TARGET can pick one.
builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ ne (envOrDefault "TARGET" "linux_amd64") "linux_amd64" }}'
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: linux_arm64
    targets: [linux_arm64]
    skip: '{{ ne (envOrDefault "TARGET" "linux_arm64") "linux_arm64" }}'
  - <<: *build
    id: darwin_amd64
    targets: [darwin_amd64]
    skip: '{{ ne (envOrDefault "TARGET" "darwin_amd64") "darwin_amd64" }}'
  - <<: *build
    id: darwin_arm64
    targets: [darwin_arm64]
    skip: '{{ ne (envOrDefault "TARGET" "darwin_arm64") "darwin_arm64" }}'
  - <<: *build
    id: windows_amd64
    targets: [windows_amd64]
    skip: '{{ ne (envOrDefault "TARGET" "windows_amd64") "windows_amd64" }}'

snapshot:
  version_template: "{{ .Env.VERSION }}"

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

release:
  extra_files: *manifest

changelog:
  disable: true
