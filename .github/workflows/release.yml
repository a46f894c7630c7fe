# A tag such as v0.1.0 drafts a release with a wheel and an archive for each platform.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # manylinux2014 runs on glibc 2.17 and later.
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu, manylinux: "2014" }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, manylinux: "2014" }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux || 'auto' }}
          rust-toolchain: "1.95"
          args: --release --strip --out dist
      - name: Install the wheel and run it outside the checkout
        run: |
          pip install --no-index --find-links dist sepscope
          cd "$RUNNER_TEMP"
          sepscope report --sample iris --fail-under 0.95
      - name: Pack the same program with its man page and completions
        env:
          NAME: sepscope-${{ matrix.target }}
        run: |
          mkdir -p "$NAME/completions"
          python -m zipfile -e dist/*.whl wheel
          install -m 755 wheel/*.data/scripts/sepscope* "$NAME"
          cp README.md CHANGELOG.md LICENSE "$NAME"
          cp sample-data/README.md "$NAME/SAMPLES.md"
          sepscope man > "$NAME/sepscope.1"
          for shell in bash zsh fish; do sepscope completions "$shell" > "$NAME/completions/sepscope.$shell"; done
          tar czf "dist/$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
