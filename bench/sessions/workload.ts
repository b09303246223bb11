import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { answerOf } from '../../electron/demo/api/answer'
import { isToolResult, textIn, type Message, type MessagesRequest } from '../../electron/demo/api/request'
import { streamAnswer } from '../../electron/demo/api/stream'
import type { Files } from '../../electron/demo/sandbox'
import { call, say, type Reply } from '../../electron/demo/script'
import { checkStrictly, RequestLog } from './request-log'

const PROMPT = 'Benchmark job '
const USAGE = { input_tokens: 1000, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 }
const NEVER = new AbortController().signal
const FILE_COUNT = 400

/** Each has its own text, since a product may skip a file that it has already read. */
export const FILES: Files = Object.fromEntries(
  Array.from({ length: FILE_COUNT }, (_, file) => [
    `file-${file}.txt`,
    `File ${file} has this line in it`.padEnd(63, '.').concat('\n').repeat(64),
  ]),
)

/** One session's work: `turns` replies that each read a file, then one that stays open until `release`. */
export interface Job {
  prompt: string
  /** When its first request arrived. */
  begun: Promise<number>
  /** When its last one did. */
  held: Promise<number>
  release: () => void
  /** Throws unless each request brought the file that was asked for. `strictly` is for Treeline's own. */
  check: (how: { strictly: boolean }) => void
}

interface JobOptions {
  /** Each turn reads one line, so that thousands fit in a model's context. */
  byLine?: boolean
  /** Called as each request arrives, with the number of turns before it. */
  onRequest?: (turn: number) => void
}

export interface Workload {
  url: string
  job: (folder: string, turns: number, options?: JobOptions) => Job
  close: () => void
}

/** The model shares the processor with the product, so it parses only a session's first request as it goes. */
export async function startWorkload(): Promise<Workload> {
  const plays = new Map<number, (body: Buffer, response: ServerResponse) => void>()
  let jobs = 0

  function job(folder: string, turns: number, { byLine, onRequest }: JobOptions = {}): Job {
    const number = jobs++
    const begun = Promise.withResolvers<number>()
    const held = Promise.withResolvers<number>()
    const released = Promise.withResolvers<undefined>()
    const log = new RequestLog()
    let first: MessagesRequest | undefined
    plays.set(number, (body, response) => {
      const turn = log.length
      begun.resolve(performance.now())
      if (turn === turns) held.resolve(performance.now())
      onRequest?.(turn)
      const line = byLine && { offset: Math.floor(turn / FILE_COUNT) + 1, limit: 1 }
      const read = call('Read', { file_path: join(folder, `file-${turn % FILE_COUNT}.txt`), ...line })
      answer(
        response,
        (first ??= parse(body)),
        turn < turns ? read : { text: 'Done.', hold: released.promise },
      )
      log.add(body)
    })
    return {
      prompt: `${PROMPT}${number}`,
      begun: begun.promise,
      held: held.promise,
      release: () => {
        released.resolve(undefined)
      },
      check({ strictly }) {
        plays.delete(number)
        if (log.length !== turns + 1) throw new Error(`${turns} turns took ${log.length} requests.`)
        let turn = 0
        for (const { messages } of log.bodies()) checkTurn(messages as Message[], turn++)
        if (strictly) checkStrictly(log)
      },
    }
  }

  const server = createServer((incoming, response) => {
    if (incoming.url?.split('?')[0] !== '/v1/messages') return void response.writeHead(404).end()
    const chunks: Buffer[] = []
    incoming.on('data', (chunk: Buffer) => chunks.push(chunk))
    incoming.once('end', () => {
      const body = Buffer.concat(chunks)
      const at = body.indexOf(PROMPT) + PROMPT.length
      // A request without tools is a side request, such as one for a title.
      const play = body.includes('"name":"Read"') && plays.get(parseInt(body.toString('utf8', at, at + 10)))
      if (play) play(body, response)
      else answer(response, parse(body), say('Done.'))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { url, job, close: () => server.close().closeAllConnections() }
}

function parse(body: Buffer): MessagesRequest {
  return JSON.parse(body.toString()) as MessagesRequest
}

function answer(response: ServerResponse, request: MessagesRequest, reply: Reply): void {
  const message = answerOf(reply, request, USAGE, () => 'unsigned')
  if (request.stream) void streamAnswer(response, message, reply, NEVER)
  else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message))
}

function checkTurn(messages: Message[], turn: number): void {
  const replies = messages.filter(({ role }) => role === 'assistant').length
  if (replies !== turn) throw new Error(`The request after turn ${turn} holds ${replies} replies.`)
  if (turn === 0) return
  const read = textIn(messages.findLast(({ role }) => role === 'user')?.content.filter(isToolResult) ?? [])
  if (!read.includes(`File ${(turn - 1) % FILE_COUNT} has`))
    throw new Error(`Turn ${turn} did not read its file: ${read.slice(0, 200)}`)
}
