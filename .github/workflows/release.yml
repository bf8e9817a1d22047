name: Release

# A manual run publishes when it is started from a tag. From a branch it only builds, tests and packs.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency: release

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  build:
    name: Build ${{ matrix.platform }}
    runs-on: ${{ matrix.host }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # Zig links against glibc 2.28, the oldest that Node 22 runs on.
          - { platform: linux-x64-gnu, host: ubuntu-24.04, target: x86_64-unknown-linux-gnu, glibc: "2.28" }
          - { platform: linux-arm64-gnu, host: ubuntu-24.04, target: aarch64-unknown-linux-gnu, glibc: "2.28" }
          - { platform: linux-x64-musl, host: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64-musl, host: ubuntu-24.04, target: aarch64-unknown-linux-musl }
          - { platform: darwin-x64, host: macos-15, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, host: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64-msvc, host: windows-2025, target: x86_64-pc-windows-msvc }
    defaults:
      run:
        shell: bash
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      GLIBC: ${{ matrix.glibc }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          source "$RUNNER_TEMP/zig/bin/activate"
          pip install cargo-zigbuild
          cargo zigbuild --release --locked --lib --target "$TARGET${GLIBC:+.$GLIBC}"
      - if: runner.os != 'Linux'
        run: cargo build --release --locked --lib --target "$TARGET"
      - run: |
          shopt -s nullglob
          cp "target/$TARGET/release/"*.{so,dylib,dll} "pi-deepseek-tools.$PLATFORM.node"
      - if: matrix.glibc
        run: bash scripts/check-glibc.sh "pi-deepseek-tools.$PLATFORM.node" "$GLIBC"
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.platform }}
          path: "*.node"
          if-no-files-found: error

  test:
    name: Test on ${{ matrix.host }} ${{ matrix.image }}
    needs: build
    runs-on: ${{ matrix.host }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { host: ubuntu-24.04 }
          - { host: ubuntu-24.04-arm }
          - { host: ubuntu-24.04, image: "node:22-alpine" }
          - { host: ubuntu-24.04-arm, image: "node:22-alpine" }
          - { host: macos-15-intel }
          - { host: macos-15 }
          - { host: windows-2025 }
    steps:
      - uses: actions/checkout@v5
      # All of them, as in the package, so that the loader has to pick its own.
      - uses: actions/download-artifact@v5
        with:
          pattern: addon-*
          merge-multiple: true
      - if: ${{ !matrix.image }}
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: ${{ !matrix.image }}
        run: node --test __test__/install/addon.test.js
      - if: matrix.image
        env:
          IMAGE: ${{ matrix.image }}
        run: docker run --rm --volume "$PWD:/package" --workdir /package "$IMAGE" node --test __test__/install/addon.test.js

  publish:
    needs: [check, test]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: addon-*
          merge-multiple: true
      # Trusted publishing needs npm 11.5.1 or newer, which the latest Node 24 brings.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          check-latest: true
      - run: bash scripts/pack.sh
      # Before publishing, since the first release is made by hand from this file.
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: "*.tgz"
          if-no-files-found: error
          overwrite: true
      - if: github.ref_type == 'tag'
        run: bash scripts/publish.sh
