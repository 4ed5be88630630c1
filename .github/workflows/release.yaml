# Publishes the image, the chart and the package for a tag such as v0.1.0. It is linted, but has never been run.
# docs/maintainers/releasing.md says what it needs.
name: Release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']

permissions:
  contents: read

concurrency: release

jobs:
  test:
    runs-on: ubuntu-24.04
    # The tests install Debian's browsers, which takes root.
    container: node:22-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  image-and-chart:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: azure/setup-helm@v4
      # Helm reads Docker's credentials too.
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Name the image
        run: |
          owner="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
          echo "IMAGE=$owner/heirloom:${GITHUB_REF_NAME#v}" >> "$GITHUB_ENV"
          echo "CHARTS=oci://$owner/charts" >> "$GITHUB_ENV"
      - id: image
        uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          tags: ${{ env.IMAGE }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          sbom: true
          push: true
      - name: Publish the chart, with that image as its default
        env:
          DIGEST: ${{ steps.image.outputs.digest }}
        run: |
          sed -i -e '/^# No image is published/d' -e "s|^image: .*|image: $IMAGE@$DIGEST|" charts/heirloom/values.yaml
          helm package charts/heirloom
          helm push heirloom-*.tgz "$CHARTS"

  # This comes last, since a package's version can never be published again.
  package:
    needs: image-and-chart
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Node 24 brings an npm that publishes with the workflow's own identity, and so needs no token.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci --ignore-scripts
      - name: Publish the package
        run: |
          npm pkg set repository.type=git repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm publish --access public
