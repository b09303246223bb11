#!/usr/bin/env node
import module from 'node:module'
import { delimiter, join } from 'node:path'
import { prepareCheckout } from './checkout.mjs'
import { launch } from './launch.mjs'
import { CACHE } from './paths.mjs'

await launch(async () => {
  await prepareCheckout()
  undoNpmStart()
  module.enableCompileCache(join(CACHE, 'compiled'))
  module.createRequire(import.meta.url)('../out/node/cli.js')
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
  const folders = (env.PATH ?? '').split(delimiter)
  const lastAdded = folders.findIndex((folder) => folder.endsWith('node-gyp-bin'))
  env.PATH = folders.slice(lastAdded + 1).join(delimiter)
  for (const name of Object.keys(env)) {
    if (/^(npm_.*|INIT_CWD)$/.test(name)) Reflect.deleteProperty(env, name)
  }
}
