import { BUILT_IN_MODELS } from '#shared/models'
import { PromptCache } from '../../electron/demo/api/cache'
import { partsOf } from '../../electron/demo/api/prompt'
import { parseRequest } from '../../electron/demo/api/request'
import { checkRequest } from '../../electron/demo/api/rules'

const BLOCK_BYTES = 4096
const CACHE_MARK = ',"cache_control":{"type":"ephemeral"}'

/** One session's requests, kept for checking once the clock has stopped. Of each it stores only what is new. */
export class RequestLog {
  readonly #changes: { same: number; rest: Buffer }[] = []
  #last: Buffer = Buffer.alloc(0)

  get length(): number {
    return this.#changes.length
  }

  add(body: Buffer): void {
    const block = (bytes: Buffer, start: number): Buffer => bytes.subarray(start, start + BLOCK_BYTES)
    let same = 0
    while (same + BLOCK_BYTES <= body.length && block(body, same).equals(block(this.#last, same)))
      same += BLOCK_BYTES
    this.#changes.push({ same, rest: Buffer.from(body.subarray(same)) })
    this.#last = body
  }

  *bodies(): Generator<Record<string, unknown>> {
    let body = Buffer.alloc(0)
    for (const { same, rest } of this.#changes) {
      body = Buffer.concat([body.subarray(0, same), rest])
      yield JSON.parse(body.toString()) as Record<string, unknown>
    }
  }
}

/** Throws unless each request only adds to the one before, and the last passes the rules that the tests' must. */
export function checkStrictly(log: RequestLog): void {
  let before = ''
  let last: unknown
  for (const body of log.bodies()) {
    const prompt = JSON.stringify([body.tools, body.system, body.messages]).replaceAll(CACHE_MARK, '')
    if (!prompt.startsWith(before)) throw new Error('A request changed what an earlier one had sent.')
    before = `${prompt.slice(0, -']]'.length)},`
    last = body
  }
  const request = parseRequest(last)
  const parts = partsOf(request)
  checkRequest(request, parts, BUILT_IN_MODELS)
  new PromptCache().lookUp(request, parts)
}
