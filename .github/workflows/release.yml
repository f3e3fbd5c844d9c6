name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x86_64, binary: bot2048 }
          - { os: windows-latest, name: windows-x86_64, binary: bot2048.exe }
          - { os: macos-latest, name: macos-aarch64, binary: bot2048 }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      BINARY: target/release/${{ matrix.binary }}
      FOLDER: bot2048-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - if: runner.os == 'Linux'
        run: |
          source scripts/packages.sh
          install_packages "${BUILD_PACKAGES[@]}"
      - run: cargo +1.95 build --release --locked
      - name: Play a simulated game
        run: '"$BINARY" bench --games 1 --depth 2 --no-tables'
      - name: Pack
        run: |
          mkdir "$FOLDER"
          cp -r "$BINARY" README.md LICENSE docs "$FOLDER"
          tar czf "$FOLDER.tar.gz" "$FOLDER"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: bot2048-*.tar.gz

  publish:
    needs: build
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
