import type { ImportReport, SearchHit } from '#shared/archive'
import { shortId } from '#shared/ids'
import { oneLine, plural } from '#shared/text'
import { onMachine } from '../machine'
import { styled, type Line, type Span } from '../output'
import { placeOf } from './config'

const MAX_PROBLEMS_SHOWN = 20

export function searchResults(hits: SearchHit[]): Line[] {
  if (hits.length === 0) return ['Nothing matches.']
  return hits.flatMap((hit) => {
    const day = new Date(hit.at).toLocaleDateString('sv')
    const place = `  ${day}  ${oneLine(hit.agentType, 30)}${onMachine(hit.machine)}  `
    return [
      [shortId(hit.agentId), styled('dim', place), oneLine(hit.sessionTitle, 60)],
      ['  ', ...highlighted(hit)],
    ]
  })
}

function highlighted({ snippet, highlights }: SearchHit): Span[] {
  const spans = highlights.flatMap(([start, end], index) => [
    snippet.slice(highlights[index - 1]?.[1] ?? 0, start),
    styled('yellow', snippet.slice(start, end)),
  ])
  return [...spans, snippet.slice(highlights.at(-1)?.[1] ?? 0)]
}

export function importProgress({ bytesDone, bytesTotal, sessions }: ImportReport): string {
  if (bytesTotal === 0) return 'Looking for transcripts…'
  const share = `${Math.floor((100 * bytesDone) / bytesTotal)}% of ${(bytesTotal / 1e6).toFixed(1)} MB`
  return `Importing: ${share}, ${plural(sessions, 'new session')}. Ctrl+C cancels.`
}

export function importProblems({ problems, problemCount }: ImportReport): Line[] {
  const shown = problems.slice(0, MAX_PROBLEMS_SHOWN)
  const lines = shown.map((problem) => `${placeOf(problem)}: ${problem.message}`)
  return problemCount > shown.length
    ? [...lines, `And ${plural(problemCount - shown.length, 'more problem')}.`]
    : lines
}

export function importSummary(report: ImportReport): Line[] {
  const { path, sessions, updated, unchanged, agents, messages, denials, cancelled } = report
  if (!cancelled && sessions + updated + unchanged === 0)
    return [`There are no Claude Code sessions in ${path}.`]
  const added = [plural(messages, 'message'), plural(agents, 'subagent'), plural(denials, 'denial')].join(
    ', ',
  )
  return [
    `${plural(sessions, 'new session')}, ${updated} updated, ${unchanged} unchanged. Added ${added}.`,
    cancelled ? 'Cancelled. Import again to get the rest.' : 'List them with: treeline ls --all',
  ]
}
