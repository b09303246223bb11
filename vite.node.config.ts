import { readdirSync, readFileSync } from 'node:fs'
import { defineConfig, type Plugin } from 'vite'
import { NATIVE_PACKAGES } from './electron/client/builds'
import manifest from './package.json' with { type: 'json' }
import { protocolSchema } from './protocol-schema.config'

const companions: Plugin = {
  name: 'companions',
  generateBundle() {
    const emit = (fileName: string, source: string): void => {
      this.emitFile({ type: 'asset', fileName, source })
    }
    // Tells one build from another, so that a newer one can take over from a running supervisor.
    emit('build.json', JSON.stringify({ version: manifest.version, stamp: Date.now() }))
    emit('package.json', '{ "type": "commonjs" }')
    emit('protocol.json', JSON.stringify(protocolSchema()))
    // With these, a build can install itself on another machine.
    const { name, version, type, dependencies } = manifest
    emit('launcher/package.json', JSON.stringify({ name, version, type, dependencies, private: true }))
    for (const file of readdirSync('bin').filter((each) => each.endsWith('.mjs') && each !== 'task.mjs'))
      emit(`launcher/bin/${file}`, readFileSync(`bin/${file}`, 'utf8'))
    // For the guide agent.
    for (const page of readdirSync('docs').filter((name) => name.endsWith('.md')))
      emit(`manual/${page}`, readFileSync(`docs/${page}`, 'utf8'))
  },
}

// The programs that run on plain Node. Bundling keeps their start-up short, and so does CommonJS: importing
// one of Node's modules loads all that it would otherwise put off, which adds a third to a CLI command.
export default defineConfig({
  ssr: { noExternal: true, external: NATIVE_PACKAGES },
  plugins: [companions],
  build: {
    ssr: true,
    ssrEmitAssets: true,
    license: { fileName: 'licenses.md' },
    target: 'node22',
    outDir: 'out/node',
    rolldownOptions: {
      input: {
        cli: 'electron/cli/main.ts',
        demo: 'electron/demo/main.ts',
        hook: 'electron/hook/main.ts',
        keeper: 'electron/supervisor/daemon/keeper-main.ts',
        'pdf-thread': 'electron/runtimes/native/tools/files/pdf-thread.ts',
        reader: 'electron/supervisor/archive/import/main.ts',
        serving: 'electron/supervisor/supervisor.ts',
        supervisor: 'electron/supervisor/main.ts',
        worker: 'electron/worker/main.ts',
      },
      // Flat, so that every chunk finds the other programs beside itself.
      output: { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
})
