import { defineConfig, type Plugin } from 'vite'
import { NATIVE_PACKAGES } from './electron/local/native-packages'
import manifest from './package.json' with { type: 'json' }

/** Tells one build from another, so that a newer one can take over from a running supervisor. */
const buildIdentity: Plugin = {
  name: 'build-identity',
  generateBundle() {
    const source = JSON.stringify({ version: manifest.version, stamp: Date.now() })
    this.emitFile({ type: 'asset', fileName: 'build.json', source })
  },
}

// The programs that run on plain Node. Bundling keeps their start-up short.
export default defineConfig({
  ssr: { noExternal: true, external: NATIVE_PACKAGES },
  plugins: [buildIdentity],
  build: {
    ssr: true,
    ssrEmitAssets: true,
    target: 'node22',
    outDir: 'out/node',
    rolldownOptions: {
      input: {
        cli: 'electron/cli/main.ts',
        demo: 'electron/demo/main.ts',
        reader: 'electron/archive/import/main.ts',
        serving: 'electron/supervisor/supervisor.ts',
        supervisor: 'electron/supervisor/main.ts',
        worker: 'electron/worker/main.ts',
      },
      // Flat, so that every chunk finds the other programs beside itself.
      output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
})
