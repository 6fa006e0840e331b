name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        include:
          - {python: "3.11", resolution: lowest-direct}
          - {python: "3.x", resolution: highest}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub
          key: text-model-${{ hashFiles('ssac/encoding/pretrained/names.py') }}
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make lint test
        env:
          # The newest Python may have no ONNX Runtime yet.
          SSAC_REQUIRE_TEXT_MODEL: ${{ matrix.python == '3.11' && '1' || '0' }}
      - run: make check-install RESOLUTION=${{ matrix.resolution }}

  tables:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    env:
      SSAC_CACHE: ${{ github.workspace }}/out/cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: out/cache/downloads
          key: data-${{ hashFiles('data/catalogue*') }}
          restore-keys: data-
      - run: make check-tables
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: tables
          path: out/tables
