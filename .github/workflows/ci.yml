name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests make network namespaces and mount a disk.
    container:
      image: golang:1.26-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory "$PWD" && apt-get update && apt-get install -y bzip2
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  # These try the very files that a release would publish.
  other-systems:
    needs: linux
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      BACKTRAIL_INSTALL_DIR: ${{ github.workspace }}/bin
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - if: runner.os == 'macOS'
        run: sh dist/install.sh
      - if: runner.os == 'Windows'
        shell: powershell
        run: ./dist/install.ps1
      - run: go test -count=1 -v ./internal/portable ./internal/paths ./internal/shell
        env:
          BACKTRAIL_BINARY: ${{ github.workspace }}/bin/backtrail${{ runner.os == 'Windows' && '.exe' || '' }}

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: other-systems
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      # The launcher comes last, since it names the others.
      - run: |
          for package in ./dist/*-{linux,darwin,win32}-*.tgz; do
            npm publish --access public "$package"
            rm "$package"
          done
          npm publish --access public ./dist/*.tgz
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
