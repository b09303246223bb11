#!/usr/bin/env node
import { prepareCheckout } from './checkout.mjs'
import { launch } from './launch.mjs'
import { undoNpmStart } from './npm-start.mjs'

await launch(async () => {
  await prepareCheckout()
  undoNpmStart()
  await import(new URL('../out/node/cli.js', import.meta.url).href)
})
