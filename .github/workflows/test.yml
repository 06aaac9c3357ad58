name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions: {}

concurrency:
  group: test-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      # The lab needs micromamba, and Debian's packages to build Rekor.
      image: mambaorg/micromamba:2.3.2-debian12
      # It runs a Kubernetes node, in namespaces and cgroups of its own.
      options: --user root --privileged --cgroupns=host --init
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - name: Install what a Debian machine would have
        run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git openssl procps
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: Let root use the runner's checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - if: github.event_name == 'push' || github.event_name == 'pull_request'
        run: lab/test
      - if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: lab/test --full
      - if: failure()
        uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: lab
          path: |
            .lab/logs
            .lab/test-results
          include-hidden-files: true
          retention-days: 7
