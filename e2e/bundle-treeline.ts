import { join } from 'node:path'
import { CHECKOUT } from '#testing/sandbox'
import { NATIVE_PACKAGES } from '../electron/client/builds'

export const BUNDLE = join(CHECKOUT, '.cache/e2e')

/** Bundles the in-process Treeline once. Playwright would take far longer to load it from source, in each worker. */
export default async function bundleTreeline(): Promise<void> {
  const { build } = await import('vite')
  await build({
    configFile: false,
    root: CHECKOUT,
    logLevel: 'error',
    ssr: { noExternal: true, external: NATIVE_PACKAGES },
    build: {
      ssr: true,
      outDir: BUNDLE,
      rolldownOptions: {
        input: [
          'tests/harness/in-process.ts',
          'electron/platform/processes/throwaway-main.ts',
          'electron/platform/image-thread.ts',
          'electron/supervisor/credentials/keychain-thread.ts',
        ].map((path) => join(CHECKOUT, path)),
        output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' },
      },
    },
  })
}
