import { join } from 'node:path'
import { startLenientModel } from '#testing/agents/model'
import { isToolResult, textIn, type MessagesRequest } from '../../electron/demo/api/request'
import type { Files } from '../../electron/demo/sandbox'
import { call, say, type Reply } from '../../electron/demo/script'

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
}

export interface Workload {
  url: string
  job: (folder: string, turns: number) => Job
  close: () => void
}

/** The model checks no request, which would take a share of the processor from the product. */
export async function startWorkload(): Promise<Workload> {
  const plays: ((request: MessagesRequest) => Reply)[] = []

  function job(folder: string, turns: number): Job {
    const begun = Promise.withResolvers<number>()
    const held = Promise.withResolvers<number>()
    const released = Promise.withResolvers<undefined>()
    const count = plays.push(({ messages }) => {
      begun.resolve(performance.now())
      const turn = messages.filter(({ role }) => role === 'assistant').length
      const lastUser = messages.findLast(({ role }) => role === 'user')?.content ?? []
      if (turn > 0 && !textIn(lastUser.filter(isToolResult)).includes(`File ${turn - 1} has`)) {
        held.reject(new Error(`Turn ${turn} did not read its file: ${textIn(lastUser).slice(0, 200)}`))
      }
      if (turn < turns) return call('Read', { file_path: join(folder, `file-${turn}.txt`) })
      held.resolve(performance.now())
      return { text: 'Done.', hold: released.promise }
    })
    return {
      prompt: `Benchmark job ${count - 1}`,
      begun: begun.promise,
      held: held.promise,
      release: () => {
        released.resolve(undefined)
      },
    }
  }

  const server = await startLenientModel(({ request }) => {
    const number = /Benchmark job (\d+)/.exec(JSON.stringify(request.messages[0]))?.[1]
    return plays[Number(number)]?.(request) ?? say('Done.')
  })
  return { ...server, job }
}
