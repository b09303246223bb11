import { textOf } from '#shared/transcript'
import { checkLine, digestOf, spawnInputSchema, timeOf, type Line } from './format'
import { JsonLines } from './json-lines'
import { isSpawn } from './spawns'

const MAX_HEAD_LINES = 200
const WARM_UP_MESSAGES = 2

/** What the first lines of a file say about where it belongs. */
export interface Head {
  sessionId?: string
  startedAt?: number
  /** A digest of its first message, which tells two conversations with one id apart. */
  opening?: string
  /** Treeline wrote it. */
  isExport?: boolean
  isItemized?: boolean
  /** Set in a teammate's own session file. */
  teammate?: { name: string; team: string | undefined }
  /** Titles by the uuid of the line that they describe, which is seldom in the same file. */
  summaries: [leafUuid: string, title: string][]
  /** Claude Code's request to warm the cache, or the bare reply to one. */
  seemsWarmUp: boolean
}

/** A file that cannot be read has no lines here. The importer reports it when it gets to it. */
export function* linesOf(path: string): Generator<Line> {
  try {
    for (const read of new JsonLines(path).read()) {
      const line = 'value' in read ? checkLine(read.value) : read
      yield 'type' in line ? line : { type: 'unknown' }
    }
  } catch {
    return
  }
}

export function readHead(path: string): Head {
  const head: Head = { summaries: [], seemsWarmUp: false }
  let lines = 0
  let replies = 0
  for (const line of linesOf(path)) {
    if (line.type === 'summary' && line.leafUuid && line.summary)
      head.summaries.push([line.leafUuid, line.summary])
    else if (++lines > MAX_HEAD_LINES) break
    head.sessionId ??= line.sessionId
    head.startedAt ??= timeOf(line)
    if (line.type !== 'user' && line.type !== 'assistant') continue
    head.opening ??= `${timeOf(line)} ${digestOf(line)}`
    if (line.agentName && line.agentName !== 'team-lead') {
      head.teammate = { name: line.agentName, team: line.teamName }
    }
    head.isItemized ??= line.isItemized
    if (line.type === 'user') {
      head.isExport = line.treeline !== undefined
      head.seemsWarmUp = textOf(line.message.content.filter((block) => block.type === 'text')) === 'Warmup'
      break
    }
    head.seemsWarmUp =
      ++replies <= WARM_UP_MESSAGES && line.message.content.every(({ type }) => type !== 'tool_use')
    if (!head.seemsWarmUp) break
  }
  return head
}

/** Whether the session in this file started that teammate. */
export function startsTeammate(path: string, { name, team }: NonNullable<Head['teammate']>): boolean {
  for (const line of linesOf(path)) {
    if (line.type !== 'assistant') continue
    for (const block of line.message.content) {
      if (block.type !== 'tool_use' || !isSpawn(block)) continue
      const input = spawnInputSchema.parse(block.input)
      if (input.name === name && (!team || (input.team_name ?? line.teamName ?? team) === team)) return true
    }
  }
  return false
}
