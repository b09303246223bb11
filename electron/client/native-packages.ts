/** Packages with a native part, which are not bundled but loaded from node_modules. */
export const NATIVE_PACKAGES = ['better-sqlite3', '@napi-rs/keyring', '@vscode/ripgrep', 'sharp']
