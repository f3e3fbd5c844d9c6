name: test

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The tests of GNOME are written for Debian 12's version.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { os: windows-latest }
          - { os: macos-latest }
    runs-on: ${{ matrix.os }}
    container:
      image: ${{ matrix.container }}
      options: --init --shm-size 1g
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - name: All tests, with real browsers and desktops
        if: runner.os == 'Linux'
        run: scripts/test
      - name: The tests that need no browser
        if: runner.os != 'Linux'
        run: cargo test --locked
      - name: Play a Win32 game
        if: runner.os == 'Windows'
        run: cargo test --locked --test windows -- --ignored
