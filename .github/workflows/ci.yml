name: Test and package

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            toolchain: 1.95.0
          # The C API's tests build their programs with MinGW.
          - os: windows-latest
            toolchain: 1.95.0-x86_64-pc-windows-gnu
          - os: macos-latest
            toolchain: 1.95.0
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: ${{ matrix.toolchain }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo test --locked --workspace
      - name: Test C# under Mono and .NET
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y mono-devel dotnet-sdk-8.0
          engines/csharp/test

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-22.04
            system: linux
          - os: ubuntu-latest
            system: windows
          - os: macos-latest
            system: macos
    runs-on: ${{ matrix.os }}
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
      SYSTEM: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Install MinGW
        if: matrix.system == 'windows'
        run: |
          sudo apt-get update
          sudo apt-get install -y gcc-mingw-w64-x86-64-win32
          rustup target add x86_64-pc-windows-gnu
      - run: |
          mkdir archives
          packaging/make "$SYSTEM" | xargs -I % cp % archives
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: regraft-${{ matrix.system }}
          path: archives
