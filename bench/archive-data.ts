import { randomUUID } from 'node:crypto'
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { jsonl, reply, toolError, toolResult, toolUse, user, type ClaudeLine } from '#testing/claude-files'

export const MESSAGES_PER_SESSION = 200
const SUBAGENT_MESSAGES = 40
const PROJECTS = 50
const VOCABULARY = 50_000
const PARTICLES = ['을', '를', '이', '가', '은', '는', '에서', '으로']
const HOUR = 60 * 60 * 1000

let seed = 1

/** The same sequence on every run. */
function random(): number {
  seed = (seed * 48271) % 2147483647
  return seed / 2147483647
}

export function pick<T>(choices: readonly T[]): T {
  return choices[Math.floor(random() * choices.length)] as T
}

function vocabulary(letters: string[], length: () => number, size: number): () => string {
  const words = Array.from({ length: size }, () =>
    Array.from({ length: length() }, () => pick(letters)).join(''),
  )
  // By Zipf's law, as in real text: the commonest words are in most messages.
  return () => words[Math.floor(size ** random()) - 1] ?? ''
}

const SYLLABLES = Array.from({ length: 500 }, (_, index) => String.fromCharCode(0xac00 + index * 21))
export const word = vocabulary(
  Array.from('eeettaaooiinnsshhrrdlcumwfgypbvk'),
  () => 3 + random() * 7,
  VOCABULARY,
)
export const koreanWord = vocabulary(SYLLABLES, () => 2, VOCABULARY / 10)
export const fileName = (): string => `${word()}-${word()}.ts`
export const identifier = (): string => `${word()}_${word()}`

const repeat = (count: number, make: () => string, joint = ' '): string =>
  Array.from({ length: Math.ceil(count) }, make).join(joint)

/** One text in ten is Korean. */
function prose(words: number): string {
  return repeat(words, random() < 0.1 ? () => koreanWord() + pick(PARTICLES) : word)
}

function code(lines: number): string {
  return repeat(lines, () => `  const ${identifier()} = ${word()}(${word()}, "${fileName()}")`, '\n')
}

/** Ten messages: a prompt, four calls with their results, and an answer. Claude Code stores a result twice. */
function turn(): ClaudeLine[] {
  const steps = Array.from({ length: 4 }, () => {
    const id = `toolu_${randomUUID()}`
    const content = code(1 + 60 * random() ** 3)
    const result =
      random() < 0.002
        ? toolError(id, 'This command requires approval')
        : toolResult(id, content, { toolUseResult: { type: 'text', file: { content } } })
    return [reply(toolUse(id, 'Read', { file_path: `/code/src/${fileName()}` })), result]
  })
  return [user(prose(5 + 40 * random())), ...steps.flat(), reply(prose(10 + 150 * random()))]
}

function turns(messages: number): ClaudeLine[] {
  return Array.from({ length: messages / 10 }, turn).flat()
}

const envelope = { userType: 'external', version: '2.1.0', gitBranch: 'main' }

export function writeSessions(folder: string, count: number): void {
  for (let index = 0; index < count; index++) {
    const sessionId = randomUUID()
    const project = `project-${index % PROJECTS}`
    const common = { ...envelope, sessionId, cwd: `/code/${project}` }
    const start = Date.now() - (count - index) * HOUR
    const subagents = join(folder, project, sessionId, 'subagents')
    mkdirSync(subagents, { recursive: true })
    const lead = jsonl(turns(MESSAGES_PER_SESSION - SUBAGENT_MESSAGES), common, start)
    writeFileSync(join(folder, project, `${sessionId}.jsonl`), lead)
    const side = { ...common, isSidechain: true, agentId: 'a' }
    writeFileSync(join(subagents, 'agent-a.jsonl'), jsonl(turns(SUBAGENT_MESSAGES), side, start))
  }
}

export function writeLongSession(path: string, bytes: number): void {
  const common = { ...envelope, sessionId: randomUUID() }
  for (let written = 0; written < bytes;) {
    const text = jsonl(turns(500), common)
    appendFileSync(path, text)
    written += Buffer.byteLength(text)
  }
}
