import react from '@vitejs/plugin-react'
import { defineConfig, type MainViteConfig } from 'electron-vite'

/** A sandboxed preload can be nothing but bundled CommonJS, and main is built the same way. */
function commonJs(input: Record<string, string>): MainViteConfig {
  return {
    build: {
      externalizeDeps: false,
      rolldownOptions: {
        input,
        output: { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' },
      },
    },
  }
}

export default defineConfig({
  main: commonJs({ index: 'electron/main/main.ts', starter: 'electron/main/starter.ts' }),
  preload: commonJs({ index: 'electron/preload/preload.ts' }),
  // The supervisor serves this to the window and to browser tabs alike.
  renderer: {
    root: 'renderer',
    plugins: [react()],
    build: {
      outDir: 'out/renderer',
      target: 'chrome114',
      minify: true,
      license: { fileName: 'licenses.md' },
      // The page's Content-Security-Policy allows no font from a data: URL.
      assetsInlineLimit: 0,
      // It loads over loopback, so one large file costs nothing.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: { input: 'renderer/index.html' },
    },
  },
})
