import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)))

/** An installed package has the built programs and no source. */
export const IS_CHECKOUT = existsSync(join(ROOT, 'vite.node.config.ts'))

/** A checkout keeps its own, which serves any HOME and outlasts `npm ci`. */
export const CACHE = IS_CHECKOUT
  ? join(ROOT, '.cache')
  : join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'treeline')
