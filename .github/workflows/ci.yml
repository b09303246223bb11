name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Download the official Electron and a browser
        run: |
          npx install-electron --no
          npx playwright install --with-deps chromium
          echo "CHROMIUM_PATH=$(node --print "require('@playwright/test').chromium.executablePath()")" >>"$GITHUB_ENV"
      - name: Let Electron's sandbox start
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the programs that the tests run
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends bubblewrap socat dbus dbus-tests gnome-keyring \
            libsecret-tools dunst haskell-gtk-sni-tray-utils desktop-file-utils
      - run: npm test
        if: runner.os != 'Windows'
      # The other tests make links and named pipes, send signals, or expect POSIX paths.
      - name: Run the tests that are written for Windows too
        if: runner.os == 'Windows'
        run: |
          npx vitest run windows.test.ts renderer/ shared/
          ELECTRON_EXEC_PATH=$(node --print "require('electron')") npx playwright test story.spec.ts installed.spec.ts
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ runner.os }}
          path: test-results

  installers:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm run dist
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: false
      - name: Start a supervisor on the packaged executable
        shell: bash
        env:
          TREELINE_HOME: ${{ runner.temp }}/treeline
        run: |
          treeline=$(find dist -ipath '*/resources/bin/treeline')
          "$treeline" ls --json
          "$treeline" shutdown
      - uses: actions/upload-artifact@v4
        with:
          name: installer-${{ runner.os }}
          path: dist/treeline-*
          if-no-files-found: error
