import { existsSync, readFileSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { expect } from 'vitest'
import type { Item } from '#shared/inbox'
import type { Agent, Session } from '#shared/sessions'
import { textOf, type Entry } from '#shared/transcript'
import { turnOf, type Reply, type Step } from '../../electron/demo/script'
import type { RecordedRequest } from '../../electron/demo/server'
import type { TestSandbox, TestTreeline } from './treeline'

/** A step that answers only once the test opens it. */
export function held(reply: Reply): { step: Step; open: () => void; reached: Promise<void> } {
  const opened = Promise.withResolvers<void>()
  const reached = Promise.withResolvers<void>()
  const step = async () => {
    reached.resolve()
    await opened.promise
    return reply
  }
  return { step, open: opened.resolve, reached: reached.promise }
}

/** An `Agent` call whose child plays the scene named by `prompt`. */
export function spawn(
  prompt: string,
  input: Record<string, unknown> = {},
): [string, Record<string, unknown>] {
  return ['Agent', { description: prompt.toLowerCase(), prompt, ...input }]
}

/** Throws if there are none, as any claim about all of them would hold. */
export function requestsOf(treeline: TestTreeline, scene: string): RecordedRequest[] {
  const requests = treeline.model.requests.filter((request) => request.scene === scene)
  if (requests.length === 0) throw new Error(`The scene ${scene} was never played.`)
  return requests
}

export function firstRequest(treeline: TestTreeline, scene: string): RecordedRequest {
  return requestAt(treeline, scene, 0)
}

function requestAt(treeline: TestTreeline, scene: string, index: number): RecordedRequest {
  const request = requestsOf(treeline, scene).at(index)
  if (!request) throw new Error(`The scene ${scene} has no request at ${index}.`)
  return request
}

/** What was new to the model in one of a scene's requests: by default, the last. */
export function heard(treeline: TestTreeline, scene: string, index = -1): string {
  return turnOf(requestAt(treeline, scene, index), new AbortController().signal).lastUserText
}

export function systemOf({ system }: RecordedRequest): string {
  return (system ?? []).map(({ text }) => text).join('\n')
}

export function toolsOf({ tools }: RecordedRequest): string[] {
  return (tools ?? []).map(({ name }) => name)
}

export async function entriesOf<Kind extends Entry['kind']>(treeline: TestTreeline, id: string, kind: Kind) {
  return (await treeline.transcript(id)).filter(
    (entry): entry is Extract<Entry, { kind: Kind }> => entry.kind === kind,
  )
}

/** An agent's tool results, in the order in which they were committed. */
export async function resultsOf(
  treeline: TestTreeline,
  id: string,
): Promise<[status: string, text: string][]> {
  return (await entriesOf(treeline, id, 'result')).map(({ status, content }) => [status, textOf(content)])
}

export async function statesOf(treeline: TestTreeline, id: string): Promise<string[]> {
  return (await treeline.tree(id)).map(({ state }) => state)
}

/** Waits for the newest agent with this description to exist. */
export async function agentNamed(treeline: TestTreeline, id: string, description: string): Promise<Agent> {
  const find = async () => (await treeline.tree(id)).findLast((agent) => agent.description === description)
  await expect.poll(find).toBeDefined()
  return (await find())!
}

/** Waits for an open item of this kind. */
export async function nextItem(treeline: TestTreeline, kind: Item['kind']): Promise<Item> {
  const find = async () => (await treeline.inbox()).find((item) => item.kind === kind)
  await expect.poll(find).toBeDefined()
  return (await find())!
}

/**
 * A file by its path from the project. It is undefined only if the test's set-up or a call names it, since
 * the absence of a file that nothing tried to make proves nothing.
 */
export function fileIn({ project, options, model }: TestSandbox, path: string): string | undefined {
  const file = resolve(project, path)
  if (existsSync(file)) return readFileSync(file, 'utf8')
  if (JSON.stringify([options, model.calls]).includes(basename(path))) return undefined
  throw new Error(`${file} does not exist, and nothing in this test names it.`)
}

/** Waits for a command to write its process id to a file of the project. */
export async function pidIn(treeline: TestTreeline, path: string): Promise<number> {
  await expect.poll(() => fileIn(treeline, path)).toMatch(/^\d+\n/)
  return Number(fileIn(treeline, path))
}

/** A command that runs until it is killed, in a child of the shell whose id it writes to `path`. */
export function forever(path: string): string {
  return `tail -f /dev/null & echo $! > ${path}; wait`
}

/** A definition's file, for `files` or `homeFiles`. */
export function agentFile(
  name: string,
  frontmatter = '',
  prompt = `You are ${name}.`,
): Record<string, string> {
  return {
    [`.claude/agents/${name}.md`]: `---\nname: ${name}\ndescription: Helps.\n${frontmatter}\n---\n${prompt}\n`,
  }
}

/** A request without its cache marks, which move from one request to the next. */
export function unmarked(request: RecordedRequest): RecordedRequest {
  return JSON.parse(JSON.stringify(request, (key, value) => (key === 'cache_control' ? undefined : value)))
}

/** Runs sessions titled "Job 1" and so on until they have all ended. */
export async function runMany(
  { client, project, env }: TestTreeline,
  count: number,
  from = 1,
): Promise<Session[]> {
  const sessions = Array.from({ length: count }, (_, index) => ({
    cwd: project,
    prompt: `Job ${from + index}`,
  }))
  const started = await client.call('sessions.create', { sessions, env })
  return client.call('sessions.wait', { ids: started.map(({ id }) => id) })
}
