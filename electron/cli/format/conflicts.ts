import { filesOf, type Conflict } from '#shared/conflicts'
import { shortId } from '#shared/ids'
import { word } from '#shared/language/coded'
import { oneLine, plural } from '#shared/text'

export function conflictNote(conflict: Conflict, maxFiles: number): string {
  const side = conflict.with === 'target' ? conflict.branch : `${shortId(conflict.with)} (${conflict.branch})`
  return `conflicts with ${side} in ${word(filesOf(conflict, maxFiles))}`
}

/** For a row of a table. */
export function conflictNotes({ conflicts = [] }: { conflicts?: Conflict[] }): string[] {
  const notes = conflicts.slice(0, 2).map((conflict) => oneLine(conflictNote(conflict, 3), 120))
  return conflicts.length > 2 ? [...notes, plural(conflicts.length - 2, 'more conflict')] : notes
}
