# Copy to .github/workflows/floatproof.yml. It fails on findings that floatproof-baseline.json
# lacks, and shows them in the pull request. Set the repository variable FLOATPROOF_GIT to the
# address that you install floatproof from, and FLOATPROOF_REV to a commit there.
name: floatproof
on: [push, pull_request]

permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04 # has clang, CMake and rustup
    steps:
      - uses: actions/checkout@v4
      - id: program
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/floatproof
          key: floatproof-program-${{ vars.FLOATPROOF_REV }}
      - if: steps.program.outputs.cache-hit != 'true'
        env:
          GIT: ${{ vars.FLOATPROOF_GIT }}
          REV: ${{ vars.FLOATPROOF_REV }}
        run: rustup update stable && cargo install --locked --git "$GIT" --rev "$REV" floatproof
      - uses: actions/cache@v4
        with:
          path: ~/.cache/floatproof
          key: floatproof-results-${{ github.sha }}
          restore-keys: floatproof-results-
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - run: floatproof check -p build --baseline floatproof-baseline.json -o floatproof.sarif
      - if: ${{ !cancelled() && hashFiles('floatproof.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: floatproof.sarif
