name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  stage:
    strategy:
      fail-fast: false
      matrix:
        stage: [workflows, lint, windows, test, npm, packages]
    name: ${{ matrix.stage }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - if: matrix.stage == 'workflows'
        uses: mamba-org/setup-micromamba@v2
      - if: matrix.stage == 'test'
        uses: taiki-e/install-action@nextest
      - run: bash .ci/run ${{ matrix.stage }}

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    name: test on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: taiki-e/install-action@nextest
      - run: cargo xtask test
        env:
          LOOPS_TEST_NEEDS: git

  minimum-rust:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.89 --profile minimal
      - run: cargo +1.89 check --workspace --all-features --locked
