import { Rejection } from './errors'
import { digestOf, type Part } from './prompt'
import { isThinking, type MessagesRequest } from './request'

const MAX_MARKS = 4
const MIN_TOKENS = 512
const LOOKBACK_POSITIONS = 20
const TTL_MS = { '5m': 5 * 60_000, '1h': 60 * 60_000 }

export interface InputUsage {
  input_tokens: number
  cache_creation_input_tokens: number
  cache_read_input_tokens: number
}

/** The prompt up to and including one part. */
interface Prefix {
  key: string
  tokens: number
  /** A run of calls, or of results, counts as one position. */
  position: number
}

interface Mark extends Prefix {
  ttlMs: number
}

/** Which prefixes are cached, and until when. */
export class PromptCache {
  readonly #entries = new Map<string, { ttlMs: number; expiresAt: number }>()

  /** What a request reads and writes. Its writes serve others only after `commit`, when the response begins. */
  lookUp(request: MessagesRequest, parts: Part[]): { usage: InputUsage; commit: () => void } {
    const now = Date.now()
    const prefixes = prefixesOf(request, parts)
    const marks = marksOf(request, parts, prefixes).filter(({ tokens }) => tokens >= MIN_TOKENS)
    const hit = prefixes.findLast(
      (prefix) =>
        (this.#entries.get(prefix.key)?.expiresAt ?? 0) > now && marks.some((mark) => reaches(mark, prefix)),
    )
    const read = hit?.tokens ?? 0
    const cached = marks.at(-1)?.tokens ?? 0
    return {
      usage: {
        input_tokens: (prefixes.at(-1)?.tokens ?? 0) - cached,
        cache_creation_input_tokens: cached - read,
        cache_read_input_tokens: read,
      },
      commit: () => {
        const renewed = hit && this.#entries.get(hit.key)
        if (renewed) renewed.expiresAt = now + renewed.ttlMs
        for (const { key, ttlMs } of marks) this.#entries.set(key, { ttlMs, expiresAt: now + ttlMs })
      },
    }
  }
}

function reaches(mark: Mark, prefix: Prefix): boolean {
  return prefix.tokens <= mark.tokens && mark.position - prefix.position < LOOKBACK_POSITIONS
}

function prefixesOf(request: MessagesRequest, parts: Part[]): Prefix[] {
  const messageSettings = JSON.stringify([
    request.tool_choice,
    request.thinking,
    request.output_config?.effort,
  ])
  let prefix: Prefix = { key: request.model, tokens: 0, position: 0 }
  return parts.map(({ section, block: { type }, digest, tokens }, index) => {
    const continuesRun =
      (type === 'tool_use' || type === 'tool_result') && type === parts[index - 1]?.block.type
    prefix = {
      key: digestOf(prefix.key, digest, section === 'messages' ? messageSettings : ''),
      tokens: prefix.tokens + tokens,
      position: prefix.position + (continuesRun ? 0 : 1),
    }
    return prefix
  })
}

function marksOf({ cache_control: automatic }: MessagesRequest, parts: Part[], prefixes: Prefix[]): Mark[] {
  const lastCacheable = parts.findLastIndex(({ block }) => !isThinking(block))
  const marks = prefixes.flatMap((prefix, index) =>
    [parts[index]?.mark, index === lastCacheable ? automatic : undefined].flatMap((mark) =>
      mark ? [{ ...prefix, ttlMs: TTL_MS[mark.ttl ?? '5m'] }] : [],
    ),
  )
  if (marks.length > MAX_MARKS) {
    throw new Rejection(`A maximum of 4 blocks with cache_control may be provided. Found ${marks.length}.`)
  }
  for (const [index, mark] of marks.entries()) {
    const before = marks[index - 1]
    if (before && (before.key === mark.key ? before.ttlMs !== mark.ttlMs : before.ttlMs < mark.ttlMs)) {
      throw new Rejection('cache_control: a block has one ttl, and 1h marks must come before 5m marks')
    }
  }
  return marks
}
