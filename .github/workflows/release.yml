# Clusters trust this file's path and branch as the image's signer, so renaming it changes what they must verify.
name: Release

on:
  push:
    branches: [main]
    paths:
      - packages/debug-image/**
      - .github/workflows/release.yml
    # The packages and the chart. Paths do not filter a tag.
    tags: ['v[0-9]+.[0-9]+.[0-9]+']
  # For a rebuild with Debian's latest security updates.
  workflow_dispatch:

permissions: {}

concurrency: release-${{ github.ref }}

jobs:
  # Apart from the signing job, so that no dependency's code runs where it could push or sign.
  build:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    # The recipe takes its packages from the machine's own release.
    container: node:24-bookworm
    timeout-minutes: 20
    permissions:
      contents: read
    strategy:
      matrix:
        arch: [amd64, arm64]
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with:
          go-version: stable
          cache: false
      - name: Install the recipe's dependencies
        run: corepack yarn workspaces focus @tower/debug-image
      - name: Build
        env:
          ARCH: ${{ matrix.arch }}
        run: node packages/debug-image/src/cli.ts --name "breakglass-debug:$GITHUB_SHA" --arch "$ARCH" --output "$ARCH.tar"
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: image-${{ matrix.arch }}
          path: ${{ matrix.arch }}.tar
          if-no-files-found: error
          retention-days: 1

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      packages: write
      id-token: write
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          pattern: image-*
          merge-multiple: true
      - uses: sigstore/cosign-installer@faadad0cce49287aee09b3a48701e75088a2c6ad # v4.0.0
        with:
          cosign-release: v3.0.4

      - name: Join the architectures under one digest
        run: |
          mkdir layout
          for arch in amd64 arm64; do
            tar -xf "$arch.tar" -C layout
            mv layout/index.json "$arch.json"
          done
          type=application/vnd.oci.image.index.v1+json
          jq -cjs --arg type "$type" \
            '{schemaVersion: 2, mediaType: $type, manifests: [.[].manifests[] | del(.annotations)]}' \
            amd64.json arm64.json > index
          hash=$(sha256sum index | cut -d ' ' -f 1)
          cp index "layout/blobs/sha256/$hash"
          jq -n --arg type "$type" --arg digest "sha256:$hash" --argjson size "$(stat -c %s index)" \
            '{schemaVersion: 2, manifests: [{mediaType: $type, digest: $digest, size: $size}]}' > layout/index.json
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}/debug@sha256:$hash" >> "$GITHUB_ENV"

      - name: Sign in to the registry
        env:
          TOKEN: ${{ github.token }}
        run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"

      - name: Push
        run: skopeo copy --all --preserve-digests oci:layout "docker://${IMAGE%@*}:$GITHUB_SHA"

      # The digest that is signed was computed here, not reported by the registry.
      - name: Sign
        run: cosign sign --yes --bundle debug-image.sigstore.json "$IMAGE"

      - name: Verify as a cluster would
        run: |
          cosign verify "$IMAGE" \
            --certificate-identity "$GITHUB_SERVER_URL/$GITHUB_WORKFLOW_REF" \
            --certificate-oidc-issuer https://token.actions.githubusercontent.com
          echo "$IMAGE" | tee debug-image.txt >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: debug-image-signature
          path: |
            debug-image.txt
            debug-image.sigstore.json
          if-no-files-found: error

  # As with the image, no dependency's code runs in a job that can publish.
  pack:
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    container: node:24-bookworm
    timeout-minutes: 30
    permissions:
      contents: read
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: Check that each version is the tag's
        run: |
          version=${GITHUB_REF_NAME#v}
          for manifest in plugins/*/package.json packages/breakglass-cli/package.json; do
            grep -qF "\"version\": \"$version\"" "$manifest" || { echo "$manifest is not at $version" >&2; exit 1; }
          done
          grep -qxF "version: $version" packages/helm-chart/Chart.yaml || { echo "The chart is not at $version" >&2; exit 1; }
      # The registry refuses provenance from another repository than the package names.
      - name: Name this repository in each package
        run: |
          for directory in plugins/* packages/breakglass-cli; do
            (cd "$directory" && npm pkg set --workspaces=false repository.type=git \
              "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" "repository.directory=$directory")
          done
      - name: Pack
        env:
          YARN_ENABLE_SCRIPTS: 'false'
        run: |
          corepack yarn install --immutable
          corepack yarn tarballs
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: packages
          path: dist/*.tgz
          if-no-files-found: error

  publish-packages:
    needs: pack
    runs-on: ubuntu-24.04
    container: node:24-bookworm
    environment: release
    timeout-minutes: 15
    permissions:
      id-token: write
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          name: packages
          path: dist
      # Each comes after those that it depends on, and a run that stopped half way can be repeated.
      - name: Publish
        env:
          NPM_CONFIG_PROVENANCE: 'true'
          # Needed only until the packages exist and name this workflow as their trusted publisher.
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          if [[ -n $NPM_TOKEN ]]; then npm config set "${registry#*:}:_authToken" "$NPM_TOKEN"; fi
          for name in plugin-breakglass{-common,-node,-backend,} breakglass-cli; do
            if [[ -z $(npm view "@tower/$name@${GITHUB_REF_NAME#v}" version 2>/dev/null) ]]; then
              npm publish "./dist/@tower-$name.tgz" --access public
            fi
          done

  publish-chart:
    # The chart is of no use without the backend of its own version.
    needs: publish-packages
    runs-on: ubuntu-24.04
    environment: release
    timeout-minutes: 15
    permissions:
      contents: read
      packages: write
      id-token: write
    env:
      REGISTRY: ghcr.io
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: sigstore/cosign-installer@faadad0cce49287aee09b3a48701e75088a2c6ad # v4.0.0
        with:
          cosign-release: v3.0.4
      - name: Push
        env:
          TOKEN: ${{ github.token }}
        run: |
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          cosign login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          charts=$REGISTRY/${GITHUB_REPOSITORY,,}/charts
          helm package packages/helm-chart --destination "$RUNNER_TEMP"
          helm push "$RUNNER_TEMP/tower-breakglass-${GITHUB_REF_NAME#v}.tgz" "oci://$charts" 2>&1 | tee "$RUNNER_TEMP/pushed"
          echo "CHART=$charts/tower-breakglass@$(grep -oE 'sha256:[0-9a-f]{64}' "$RUNNER_TEMP/pushed")" >> "$GITHUB_ENV"
      - name: Sign
        run: |
          cosign sign --yes "$CHART"
          echo "$CHART" >> "$GITHUB_STEP_SUMMARY"
