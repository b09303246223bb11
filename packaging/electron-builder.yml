appId: app.treeline.desktop
artifactName: treeline-${version}-${os}-${arch}.${ext}
icon: packaging/icon.png
directories:
  output: dist
  buildResources: packaging

files:
  - LICENSE
  - out/**
  - '!out/built-from.txt'
  - '!node_modules/better-sqlite3/{deps,src}/**'

# Only the window's shell stays in the archive. The supervisor runs as plain Node, loads native modules and
# starts ripgrep.
asarUnpack:
  - node_modules/**
  - out/node/**
  - out/renderer/**

# The command line, for the user to put on PATH.
extraResources:
  - from: packaging/bin
    to: bin

# Every native module is built on Node-API, so one binary serves Node and Electron.
npmRebuild: false

electronFuses:
  # The supervisor and its workers are this executable, run as Node.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

mac:
  category: public.app-category.developer-tools
  target: dmg

win:
  target: nsis

linux:
  category: Development
  maintainer: The Treeline contributors
  synopsis: Supervise many AI agent sessions at once
  # No AppImage: its files vanish when the window closes, and the supervisor outlives the window.
  target: tar.gz
