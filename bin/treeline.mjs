#!/usr/bin/env node
import { launch } from './launch.mjs'
import { builtin, CACHE, IS_CHECKOUT } from './paths.mjs'
import { isBuilt } from './sources.mjs'

const { createRequire, enableCompileCache } = builtin('node:module')
const path = builtin('node:path')

await launch(async () => {
  if (IS_CHECKOUT && !isBuilt()) await (await import('./checkout.mjs')).prepareCheckout()
  undoNpmStart()
  enableCompileCache(path.join(CACHE, 'compiled'))
  createRequire(import.meta.url)('../out/node/cli.js')
})

/**
 * `npm start` moves to the project's folder, puts the project's tools on PATH and sets variables that
 * would misdirect an agent's own npm. This gives the command the user's folder and environment back.
 * @returns {void}
 */
function undoNpmStart() {
  const { env } = process
  if (env.npm_package_name !== 'treeline' || env.npm_lifecycle_event !== 'start') return
  if (env.INIT_CWD) process.chdir(env.INIT_CWD)
  const folders = (env.PATH ?? '').split(path.delimiter)
  const lastAdded = folders.findIndex((folder) => folder.endsWith('node-gyp-bin'))
  env.PATH = folders.slice(lastAdded + 1).join(path.delimiter)
  for (const name of Object.keys(env)) {
    if (/^(npm_.*|INIT_CWD)$/.test(name)) Reflect.deleteProperty(env, name)
  }
}
