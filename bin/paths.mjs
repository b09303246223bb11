import { createRequire } from 'node:module'

/** Loads one of Node's modules. Importing it would also load all that it puts off, at each command's start. */
export const builtin = /** @type {typeof process.getBuiltinModule} */ (createRequire(import.meta.url))

const path = builtin('node:path')

export const ROOT = path.dirname(path.dirname(builtin('node:url').fileURLToPath(import.meta.url)))

/** An installed package has the built programs and no source. */
export const IS_CHECKOUT = builtin('node:fs').existsSync(path.join(ROOT, 'vite.node.config.ts'))

/** A checkout keeps its own, which serves any HOME and outlasts `npm ci`. */
export const CACHE = IS_CHECKOUT
  ? path.join(ROOT, '.cache')
  : path.join(process.env.XDG_CACHE_HOME || path.join(builtin('node:os').homedir(), '.cache'), 'treeline')
