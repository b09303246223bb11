import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Build } from '#shared/builds'
import { unlessThrown } from '#shared/errors'
import type { DataFolder } from './data-folder'

/** The build in a folder of built programs. Undefined if it is gone, or is being replaced. */
export function buildIn(programs: string): Build | undefined {
  return unlessThrown(() => JSON.parse(readFileSync(join(programs, 'build.json'), 'utf8')) as Build)
}

/** The programs of the data folder's own copy of a build. */
export function copyOf({ version, stamp }: Build, folder: DataFolder): string {
  return join(folder.builds, `${version}+${stamp}`, 'node')
}

/** Packages with a native or WebAssembly part, which are not bundled but loaded from node_modules. */
export const NATIVE_PACKAGES = [
  '@anthropic-ai/sandbox-runtime',
  'better-sqlite3',
  '@hyzyla/pdfium',
  '@napi-rs/keyring',
  '@vscode/ripgrep',
  'sharp',
]
