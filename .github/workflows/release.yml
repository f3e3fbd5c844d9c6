name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          # The binary needs a C library as new as the one that it was built with.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm", name: linux-x86_64, binary: bot2048 }
          # A clean Windows lacks VCRUNTIME140.dll.
          - { os: windows-latest, rustflags: -C target-feature=+crt-static, name: windows-x86_64, binary: bot2048.exe }
          - { os: macos-latest, name: macos-aarch64, binary: bot2048 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      BINARY: target/release/${{ matrix.binary }}
      FOLDER: bot2048-${{ github.ref_name }}-${{ matrix.name }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - if: runner.os == 'Linux'
        run: |
          source scripts/packages.sh
          install_packages "${BUILD_PACKAGES[@]}" "${PORTAL_PACKAGES[@]}"
      - run: cargo +1.95 build --release --locked
      - name: Play a simulated game
        run: '"$BINARY" bench --games 1 --depth 2 --no-tables'
      - name: Check that it needs no Visual C++ runtime
        if: runner.os == 'Windows'
        run: '! grep -qi vcruntime140.dll "$BINARY"'
      - name: Pack
        run: |
          mkdir "$FOLDER"
          cp -r "$BINARY" README.md LICENSE docs "$FOLDER"
          tar czf "$FOLDER.tar.gz" "$FOLDER"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: bot2048-*.tar.gz

  start-on-debian:
    needs: build
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: linux-x86_64
      - name: Add the one library that it needs, which every desktop has
        run: apt-get update && apt-get install -y --no-install-recommends libpipewire-0.3-0
      - run: tar xzf bot2048-*.tar.gz --strip-components 1 && ./bot2048 bench --games 1 --depth 2 --no-tables

  publish:
    needs: [test, start-on-debian]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum bot2048-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes bot2048-*.tar.gz SHA256SUMS
