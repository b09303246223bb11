import { readdirSync, readFileSync } from 'node:fs'
import { defineConfig, type EnvironmentOptions, type Plugin } from 'vite'
import { NATIVE_PACKAGES } from './electron/client/builds'
import manifest from './package.json' with { type: 'json' }
import { protocolSchema } from './protocol-schema.config'
import { quickStart } from './quick-start.config'
import { METHODS } from './shared/methods'

const companions: Plugin = {
  name: 'companions',
  applyToEnvironment: ({ name }) => name === 'servers',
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

function bundle(name: string, build: EnvironmentOptions['build']): EnvironmentOptions {
  return {
    consumer: 'server',
    resolve: { noExternal: true, external: NATIVE_PACKAGES },
    keepProcessEnv: true,
    build: { license: { fileName: `licenses-${name}.md` }, ...build },
  }
}

// The programs that run on plain Node. Bundling keeps their start-up short, and so does CommonJS: importing
// one of Node's modules loads all that it would otherwise put off, which adds a third to a CLI command.
export default defineConfig({
  plugins: [companions, { ...quickStart, applyToEnvironment: ({ name }) => name === 'commands' }],
  build: {
    target: 'node22',
    outDir: 'out/node',
    emitAssets: true,
    reportCompressedSize: false,
    // Flat, so that every chunk finds the other programs beside itself.
    rolldownOptions: {
      output: { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
  environments: {
    servers: bundle('servers', {
      emptyOutDir: false,
      rolldownOptions: {
        input: {
          demo: 'electron/demo/main.ts',
          'image-thread': 'electron/platform/image-thread.ts',
          keeper: 'electron/supervisor/daemon/keeper-main.ts',
          'keychain-thread': 'electron/supervisor/credentials/keychain-thread.ts',
          'pdf-thread': 'electron/runtimes/native/tools/files/pdf-thread.ts',
          reader: 'electron/supervisor/archive/import/main.ts',
          reports: 'electron/supervisor/reports/main.ts',
          serving: 'electron/supervisor/supervisor.ts',
          supervisor: 'electron/supervisor/main.ts',
          'throwaway-main': 'electron/platform/processes/throwaway-main.ts',
          worker: 'electron/worker/main.ts',
        },
        // V8 keeps a script's text in memory, and at two bytes a character if even one is outside Latin-1.
        output: { charset: 'ascii', comments: { jsdoc: false, annotation: false } },
      },
    }),
    // Apart from the rest, since a chunk that they shared would hold whatever any of them uses.
    commands: {
      ...bundle('commands', {
        rolldownOptions: {
          input: { cli: 'electron/cli/main.ts', hook: 'electron/hook/main.ts' },
          treeshake: { moduleSideEffects: false },
        },
      }),
      define: {
        QUERIES: JSON.stringify(
          Object.entries(METHODS).flatMap(([name, { kind }]) => (kind === 'query' ? name : [])),
        ),
        'process.env.WS_NO_BUFFER_UTIL': 'true',
      },
    },
  },
  builder: {
    sharedConfigBuild: true,
    async buildApp(builder) {
      // The servers bring `build.json`, which says that the build is whole.
      for (const name of ['commands', 'servers']) {
        const environment = builder.environments[name]
        if (environment) await builder.build(environment)
      }
    },
  },
})
