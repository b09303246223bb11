import { builtin, ROOT } from './paths.mjs'

const { readdirSync, readFileSync, statSync } = builtin('node:fs')

/** npm's own record of what it installed, so an install done by hand counts too. */
export const INSTALLED = 'node_modules/.package-lock.json'
const SOURCE_FOLDERS = ['bin', 'docs', 'electron', 'renderer', 'shared']
const SOURCE_FILES = [
  INSTALLED,
  'package.json',
  'package-lock.json',
  'packaging/icon.png',
  'tsconfig.json',
  'tsconfig.base.json',
  'electron.vite.config.ts',
  'vite.node.config.ts',
  'protocol-schema.config.ts',
  'quick-start.config.ts',
]
export const BUILT_FROM = `${ROOT}/out/built-from.txt`

/** @returns {boolean} Whether the checkout is built from its present source. */
export function isBuilt() {
  try {
    return readFileSync(BUILT_FROM, 'utf8') === describeSources()
  } catch {
    return false
  }
}

/** @returns {string} A line for each source file, with its size and time. It reads none of them. */
export function describeSources() {
  return [...SOURCE_FILES, ...SOURCE_FOLDERS.flatMap(sourcesIn)]
    .map((path) => {
      const stats = statSync(`${ROOT}/${path}`, { throwIfNoEntry: false })
      return [path, stats?.size, stats?.mtimeMs].join(' ')
    })
    .join('\n')
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function sourcesIn(folder) {
  return readdirSync(`${ROOT}/${folder}`, { withFileTypes: true })
    .filter(({ name }) => !/^\.|\.test\.ts$|\.tsbuildinfo$/.test(name))
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`
      return entry.isDirectory() ? sourcesIn(path) : [path]
    })
}
