import { applyPatch, parsePatch, reversePatch } from 'diff'
import { unlessThrown } from '#shared/errors'
import { decodeExactly, encode } from '../../platform/exact-text'

/** A stored diff is not the edit itself if it was cut short, or had a secret blanked. */
const INEXACT = /^\\ .* of this diff not shown$| withheld\]/m

/** The one file that a call's diff changes, as the diff names it. Undefined if that cannot be reversed. */
export function fileOfEdit(diff: string): string | undefined {
  const [patch, another] = INEXACT.test(diff) ? [] : (unlessThrown(() => parsePatch(diff)) ?? [])
  return another || patch?.hunks.length === 0 ? undefined : patch?.newFileName
}

/** The file without the edit, in its own encoding and line ends. Undefined if the edit's lines have changed. */
export function withoutEdit(bytes: Buffer, diff: string): Buffer | undefined {
  const [patch] = reversePatch(parsePatch(diff))
  const file = decodeExactly(bytes)
  if (!patch || (file.encoding === 'legacy' && /^-.*\P{ASCII}/mu.test(diff.replace(/^---.*/m, ''))))
    return undefined
  const text = applyPatch(file.text, patch)
  return text === false ? undefined : encode({ ...file, text })
}
