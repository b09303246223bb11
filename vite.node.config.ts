import { defineConfig } from 'vite'

/** Packages with a native part, which must be loaded from node_modules. */
const NATIVE = ['better-sqlite3', '@napi-rs/keyring', '@vscode/ripgrep', 'sharp']

// The programs that run on plain Node. Bundling keeps their start-up short.
export default defineConfig({
  ssr: { noExternal: true, external: NATIVE },
  build: {
    ssr: true,
    target: 'node22',
    outDir: 'out/node',
    rolldownOptions: {
      input: {
        cli: 'electron/cli/main.ts',
        demo: 'electron/demo/main.ts',
        reader: 'electron/archive/import/main.ts',
        supervisor: 'electron/supervisor/main.ts',
        worker: 'electron/worker/main.ts',
      },
      // Flat, so that every chunk finds the other programs beside itself.
      output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
})
