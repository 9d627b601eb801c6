# Splits a large code base over four machines, and judges the merged report. Set the repository
# variables FLOATPROOF_GIT and FLOATPROOF_REV as for github.yml.
name: floatproof
on: [push, pull_request]

permissions:
  contents: read

jobs:
  install:
    runs-on: ubuntu-24.04
    steps:
      - env:
          GIT: ${{ vars.FLOATPROOF_GIT }}
          REV: ${{ vars.FLOATPROOF_REV }}
        run: rustup update stable && cargo install --locked --git "$GIT" --rev "$REV" --root . floatproof
      - uses: actions/upload-artifact@v4
        with: { name: program, path: bin/floatproof }

  shard:
    needs: install
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: program, path: tools }
      - run: chmod +x tools/floatproof && cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      # Findings are for the merge to judge; only status 2 means that there is no report.
      - run: |
          tools/floatproof check -p build --time 600 --shard ${{ matrix.shard }}/4 \
            -o shard-${{ matrix.shard }}.json || [ $? -ne 2 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  merge:
    needs: shard
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { path: tools, merge-multiple: true }
      - run: chmod +x tools/floatproof && tools/floatproof merge tools/shard-*.json --fail-on ordinary
