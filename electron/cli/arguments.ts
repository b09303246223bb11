import { readFileSync } from 'node:fs'
import { InvalidArgumentError } from 'commander'
import { decodeText } from '#shared/decode-text'
import { MAX_WAIT_SECONDS } from '#shared/sessions'
import { messageOf } from '#shared/errors'
import type { Roster } from '#shared/teams'
import { isRecord } from '#shared/validation'
import { pathThere } from './machine'

// Readers of the values that options and arguments take.

export function parseJsonObject(text: string): Record<string, unknown> {
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${messageOf(error)}.`)
  }
  if (isRecord(value)) return value
  throw new InvalidArgumentError('It must be a JSON object.')
}

/** An unset shell variable gives an empty path, which must not come to mean this folder. */
export function parsePath(path: string): string {
  if (path.trim() === '') throw new InvalidArgumentError('The path is empty.')
  return path
}

export function absolute(path: string): string {
  return pathThere(parsePath(path))
}

export function repeatable(
  parse: (text: string) => string | string[],
): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => earlier.concat(parse(text))
}

/** The pipe that a shell makes of `<(command)` is this process's alone, so the supervisor gets its text. */
export function fileOrJson(text: string): string {
  if (text.trimStart().startsWith('{')) return text
  if (!/^\/(dev|proc\/self)\/(fd\/\d+|stdin)$/.test(text)) return absolute(text)
  const piped = decodeText(readFileSync(text))
  if (piped.trimStart().startsWith('{')) return piped
  throw new InvalidArgumentError('It must give a JSON object.')
}

export function parseNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(',').flatMap((name) => name.trim() || [])
  if (names.length === 0) throw new InvalidArgumentError('The name is empty.')
  return [...earlier, ...names]
}

export function parseSeconds(text: string): number {
  const seconds = Number(text)
  if (text.trim() !== '' && seconds >= 0 && seconds <= MAX_WAIT_SECONDS) return seconds
  throw new InvalidArgumentError(`It must be a number of seconds, from 0 to ${MAX_WAIT_SECONDS}.`)
}

export function parseDollars(text: string): number {
  const dollars = Number(text)
  if (!Number.isFinite(dollars) || dollars <= 0) {
    throw new InvalidArgumentError('It must be a number above zero, such as 5 or 0.50.')
  }
  return dollars
}

export function countUpTo(max: number, min = 1): (text: string) => number {
  return (text) => {
    const count = Number(text)
    if (Number.isInteger(count) && count >= min && count <= max) return count
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`)
  }
}

/** Adds one `NAME[:AGENT]` to a roster. A plugin's agent has a colon of its own, so only the first divides. */
export function parseTeammate(text: string, earlier: Roster = []): Roster {
  const [name = '', ...rest] = text.split(':')
  const agent = rest.length > 0 ? rest.join(':').trim() : undefined
  if (agent === '') throw new InvalidArgumentError('Name an agent after the colon, or leave the colon out.')
  return [...earlier, { name, agent }]
}
