# Builds the wheel and the archive, tries them on another system, and keeps them as an artifact of
# the run. It publishes nothing.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: quay.io/pypa/manylinux_2_28_x86_64 # glibc 2.28, as in Debian 10 and RHEL 8
    steps:
      - uses: actions/checkout@v4
      - run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs |
            sh -s -- -y --profile minimal --default-toolchain 1.95.0
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp312-cp312/bin >>"$GITHUB_PATH"
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with: { name: dist, path: dist }

  try:
    needs: build
    runs-on: ubuntu-24.04 # has clang
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: dist, path: dist }
      - run: scripts/try-release
