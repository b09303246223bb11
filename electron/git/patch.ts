import { mkdtemp, readFile, rm, stat } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Patch } from '#shared/conflicts'
import { conflict } from '#shared/errors'
import { parseListing, withDiff, type Checkout } from './changes'
import { orUndefined } from './git'

const MAX_MEGABYTES = 50
/** Whatever the user's settings say, these are what `git apply` expects. */
const APPLICABLE = ['--binary', '--unified=3', '--src-prefix=a/', '--dst-prefix=b/']

/** All that the Changes tab shows, with large and binary files too. */
export async function patchOf(checkout: Checkout): Promise<Omit<Patch, 'conflicts'>> {
  const folder = await mkdtemp(join(tmpdir(), 'treeline-patch-'))
  // Through a file, since git's output is read as UTF-8.
  const file = join(folder, 'patch')
  try {
    const { base, listing } = await withDiff(
      checkout,
      async (diff, base) => {
        await diff(...APPLICABLE, `--output=${file}`, '--')
        if ((await stat(file)).size > MAX_MEGABYTES * 1e6)
          throw conflict('patch.tooLarge', { megabytes: MAX_MEGABYTES, folder: checkout.top })
        return { base, listing: await diff('-z', '--raw', '--numstat', '--') }
      },
      MAX_MEGABYTES,
    )
    return {
      base,
      branch: (await orUndefined(checkout.git('branch', '--show-current'))) || null,
      files: parseListing(listing).map(({ path, oldPath, lines }) => ({
        path,
        oldPath,
        ...(lines ?? { added: 0, removed: 0, binary: true }),
      })),
      base64: await readFile(file, 'base64'),
    }
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
