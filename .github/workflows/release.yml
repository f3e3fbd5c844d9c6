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
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          # A clean Windows lacks VCRUNTIME140.dll.
          - { target: x86_64-pc-windows-msvc, os: windows-latest, rustflags: -C target-feature=+crt-static, suffix: .exe }
          - { target: aarch64-apple-darwin, os: macos-latest }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      BINARY: target/${{ matrix.target }}/release/bot2048${{ matrix.suffix }}
      # cargo-binstall finds an archive of this name.
      FOLDER: bot2048-${{ matrix.target }}-${{ github.ref_name }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update --target ${{ matrix.target }}
      - if: runner.os == 'Linux'
        run: |
          source scripts/packages.sh
          install_packages "${BUILD_PACKAGES[@]}" "${FEATURE_PACKAGES[@]}"
      - run: cargo +1.95 build --release --locked --target ${{ matrix.target }}
      - name: Play a simulated game
        run: '"$BINARY" bench --games 1 --depth 2 --no-tables'
      - name: Check that it needs no Visual C++ runtime
        if: runner.os == 'Windows'
        run: '! grep -qi vcruntime140.dll "$BINARY"'
      - name: Pack
        run: |
          mkdir "$FOLDER"
          cp -r "$BINARY" README.md CHANGELOG.md LICENSE docs "$FOLDER"
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "$FOLDER.zip" "$FOLDER"
          else
            tar czf "$FOLDER.tar.gz" "$FOLDER"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: |
            bot2048-*.tar.gz
            bot2048-*.zip

  start-on-debian:
    needs: build
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: x86_64-unknown-linux-gnu
      - name: Add the libraries that it needs, which every desktop has
        run: apt-get update && apt-get install -y --no-install-recommends libpipewire-0.3-0 libgbm1 libwayland-client0 libxcb1
      - run: tar xzf bot2048-*.tar.gz --strip-components 1 && ./bot2048 bench --games 1 --depth 2 --no-tables

  publish:
    needs: [test, start-on-debian]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum bot2048-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes bot2048-* SHA256SUMS
