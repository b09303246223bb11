import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { posix } from 'node:path'
import { z } from 'zod'
import { decodeText, lostCharacters } from '#shared/decode-text'
import { messageOf } from '#shared/errors'
import { MAX_FRAME_BYTES } from '#shared/protocol'
import { messageSchema, type NewSession } from '#shared/session-options'
import { resolveWritten } from '../platform/paths'
import { readAtMost } from '../platform/text-file'
import { chosenMachine } from './machine'
import { refusal } from './output'

const MAX_SESSIONS = 1000

const lineSchema = z.strictObject(
  {
    prompt: messageSchema,
    cwd: z.string('The cwd must be text.').optional(),
    name: z.string('The name must be text.').optional(),
    model: z.string('The model must be text.').optional(),
    runtime: z.string('The runtime must be text.').optional(),
  },
  'A line is an object with "prompt", and at most "cwd", "name", "model" and "runtime" besides.',
)

type Defaults = Omit<NewSession, 'prompt'>

/** A session for each line of a JSON Lines file. One bad line refuses them all. */
export async function readBatch(path: string, defaults: Defaults): Promise<NewSession[]> {
  const lines = (await explained(path, readText(path)))
    .split(/\r\n?|\n/)
    .map((text, index) => ({ text, number: index + 1 }))
    .filter(({ text }) => text.trim() !== '')
  if (lines.length === 0 || lines.length > MAX_SESSIONS) {
    throw refusal('invalid', `${path} has ${lines.length} sessions. A batch has 1 to ${MAX_SESSIONS}.`)
  }
  const sessions: NewSession[] = []
  for (const { text, number } of lines) {
    sessions.push(await explained(`${path}, line ${number}`, parseLine(text, defaults)))
  }
  return sessions
}

async function readText(path: string): Promise<string> {
  const tooLarge = (): Error => new Error('The file is over the limit of 32 MB.')
  const bytes = await readAtMost(createReadStream(path), MAX_FRAME_BYTES, tooLarge)
  const text = decodeText(bytes)
  if (lostCharacters(text, bytes)) throw new Error('The file is not UTF-8. Save it as UTF-8.')
  return text
}

async function parseLine(text: string, defaults: Defaults): Promise<NewSession> {
  const line = lineSchema.safeParse(JSON.parse(text.trim()))
  if (!line.success) throw new Error(line.error.issues.map(({ message }) => message).join(' '))
  const given = line.data.cwd ?? ''
  // That machine checks its own folders.
  if (chosenMachine() !== undefined)
    return { ...defaults, ...line.data, cwd: /^[/~]/.test(given) ? given : posix.join(defaults.cwd, given) }
  const cwd = resolveWritten(given, defaults.cwd, homedir())
  const stats = await stat(cwd).catch(() => undefined)
  if (!stats?.isDirectory()) throw new Error(`There is no folder ${cwd}.`)
  return { ...defaults, ...line.data, cwd }
}

async function explained<T>(place: string, work: Promise<T>): Promise<T> {
  try {
    return await work
  } catch (error) {
    throw refusal('invalid', `${place}: ${messageOf(error)}\nNo session was started.`)
  }
}
