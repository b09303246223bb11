import { readdir } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'

/** One form for names that look the same: one kind of space, quote and dash, and one spelling of each accent. */
export function visualForm(name: string): string {
  return name
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\p{Dash}/gu, '-')
    .replace(/\s+/g, ' ')
    .trim()
}

/** The existing paths that look like this absolute one, letter case aside, in any of its parts. */
export async function similarPaths(path: string): Promise<string[]> {
  const parent = dirname(path)
  if (parent === path) return [path]
  const wanted = visualForm(basename(path)).toLowerCase()
  const within = async (folder: string): Promise<string[] | undefined> =>
    (await readdir(folder).catch(() => undefined))
      ?.filter((name) => visualForm(name).toLowerCase() === wanted)
      .map((name) => join(folder, name))
  const found = (await within(parent)) ?? (await Promise.all((await similarPaths(parent)).map(within))).flat()
  return found.filter((each) => each !== undefined).filter((each) => each !== path)
}

/** Adds the path's escaped JSON form, because a model cannot copy a difference that it cannot see. */
export function withEscapedForm(path: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  const escaped = JSON.stringify(path).replace(/[^ -~]/g, escape)
  return escaped.includes('\\u') || /\s"$/.test(escaped) ? `${path} (in JSON, ${escaped})` : path
}

/** Offers the names that were probably meant or, if there is none, gives the advice. */
export async function notFoundError(path: string, advice = ''): Promise<Error> {
  const similar = (await similarPaths(path)).map(withEscapedForm)
  const hint = similar.length > 0 ? `A name that looks like it does: ${similar.join(', ')}` : advice
  return new Error(`${path} does not exist. ${hint}`.trim())
}
