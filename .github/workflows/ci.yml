name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      MLC_DATA_DIR: ${{ github.workspace }}/datasets/cache
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.100 --profile minimal --component rustfmt,clippy
      - run: rustup default 1.100
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v5
        with:
          path: datasets/cache
          key: datasets-${{ hashFiles('datasets/manifest.json') }}
      - run: cargo xtask fetch-datasets
      - run: cargo xtask ci
