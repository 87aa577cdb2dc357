# This workflow has been linted but never run. Windows, macOS and Arm are untested until it is.
name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.os }}, R ${{ matrix.r }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        r: [release]
        include:
          - {os: ubuntu-latest, r: oldrel-1}
    env:
      GITHUB_PAT: ${{ secrets.GITHUB_TOKEN }}
      # One Rust build serves the vignettes and the check.
      CARGO_TARGET_DIR: ${{ github.workspace }}/../cargo
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: |
          rustup update stable --no-self-update
          rustup default stable
      - name: Add the Rust target that Rtools can link
        if: runner.os == 'Windows'
        run: rustup target add x86_64-pc-windows-gnu
      - uses: r-lib/actions/setup-pandoc@v2
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::rcmdcheck
      - uses: r-lib/actions/check-r-package@v2
      - name: Test the core
        run: cargo test --locked --release --manifest-path src/rust/Cargo.toml -p epiprism-core

  oldest-rust:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # extendr reads R's version as it builds.
      - uses: r-lib/actions/setup-r@v2
      - name: Compile with the stated minimum
        working-directory: src/rust
        run: |
          minimum=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$minimum" --profile minimal
          cargo "+$minimum" check --locked
