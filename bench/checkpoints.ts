import { appendFile, mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { FolderReader } from '../electron/git/checkpoints/folder-reader'
import { Vault } from '../electron/git/checkpoints/vault'
import { percentile, repeat, show, showTimes, time } from './report'

// npm run bench:checkpoints

const FILES_PER_FOLDER = 50
const CHANGED = 5
const ROUNDS = 20

/** Gives the median time of a checkpoint with a few files changed. */
async function measure(files: number, targetMs?: number): Promise<number> {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'treeline-bench-')))
  try {
    const folderOf = (file: number): string => {
      const folder = Math.floor(file / FILES_PER_FOLDER)
      return join(root, 'project', `package-${folder % 20}`, `part-${folder}`)
    }
    const pathOf = (file: number): string => join(folderOf(file), `file-${file}.ts`)
    for (let first = 0; first < files; first += FILES_PER_FOLDER) {
      await mkdir(folderOf(first), { recursive: true })
      const numbers = Array.from({ length: FILES_PER_FOLDER }, (_, offset) => first + offset)
      await Promise.all(
        numbers.map((file) => writeFile(pathOf(file), `export const n = ${file}\n`.repeat(50))),
      )
    }
    const vault = new Vault(join(root, 'vault'), new AbortController().signal)
    const reader = new FolderReader(vault, join(root, 'project'), vault.path)
    const env = { PATH: process.env.PATH ?? '', HOME: join(root, 'home') }
    const trees = new Set<string>()
    const checkpoint = (): Promise<number> => time(async () => trees.add((await reader.snapshot(env)).tree))

    const name = `${files.toLocaleString('en')} files`
    show(`${name}, the first`, `${(await checkpoint()).toFixed(0)} ms`)
    const changed = await repeat(ROUNDS, async () => {
      for (let count = 0; count < CHANGED; count++)
        await appendFile(pathOf(Math.floor(Math.random() * files)), '// Changed.\n')
      return checkpoint()
    })
    showTimes(`${name}, ${CHANGED} changed`, changed, targetMs)
    showTimes(`${name}, none changed`, await repeat(ROUNDS, checkpoint))
    if (trees.size !== ROUNDS + 1) throw new Error('The checkpoints did not follow the changes.')
    return percentile(changed, 0.5)
  } finally {
    await rm(root, { recursive: true, force: true })
  }
}

const small = await measure(10_000, 200)
const growth = (await measure(100_000)) / small
show('Ten times the files take', `${growth.toFixed(1)} times as long`, {
  text: 'at most 10',
  isMet: growth <= 10,
})
