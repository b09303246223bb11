#!/usr/bin/env node
import module from 'node:module'
import { join } from 'node:path'
import { prepareCheckout } from './checkout.mjs'
import { launch } from './launch.mjs'
import { undoNpmStart } from './npm-start.mjs'
import { CACHE } from './paths.mjs'

await launch(async () => {
  await prepareCheckout()
  undoNpmStart()
  module.enableCompileCache(join(CACHE, 'compiled'))
  module.createRequire(import.meta.url)('../out/node/cli.js')
})
