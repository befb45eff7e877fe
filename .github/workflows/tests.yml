name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}, ${{ matrix.versions }} versions
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.11", versions: lowest-direct }
          - { system: ubuntu-latest, python: "3.13", versions: highest }
          - { system: macos-latest, python: "3.13", versions: highest }
          - { system: windows-latest, python: "3.13", versions: highest }
    steps:
      - name: Keep the fixtures' line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Add the loopback addresses that the test sites use
        if: runner.os == 'macOS'
        run: for n in $(seq 2 40); do sudo ifconfig lo0 alias "127.0.0.$n" up; done
      - name: Install
        run: pip install uv && uv pip install --system --resolution ${{ matrix.versions }} -r pyproject.toml --extra test
      - run: python -m tests.download_models
      - run: python -m pytest -n auto
