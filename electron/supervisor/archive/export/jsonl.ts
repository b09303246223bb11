import type { Session } from '#shared/sessions'
import type { Entry } from '#shared/transcript'
import { NO_USAGE, allTokens, maxTokens, subtractTokens, addTokens, type Tokens } from '#shared/usage'
import { ClaudeTranscript } from '../../../runtimes/claude-transcript'
import type { Exported, ExportedAgent, ExportFile } from './exported'

/**
 * A session in Claude Code's layout. Each request's tokens stand on one reply, so any tool can add them up.
 * Treeline itself reads the `treeline-request` lines, which have every billed part and say which request it is.
 */
export function jsonlFiles({ session, members }: Exported): ExportFile[] {
  const counted = new Set<string>()
  return members.flatMap((member, position) => {
    const { agent, cwd, denials } = member
    const agentId = agent.parentId ? agent.id : undefined
    const transcript = new ClaudeTranscript({
      sessionId: session.id,
      project: session.project,
      cwd,
      agentId,
      denials,
      isItemized: true,
    })
    const file = { path: transcript.path, text: lines(session, member, transcript, counted) }
    if (!agentId) return [file]
    const meta = {
      agentType: agent.type,
      description: agent.description,
      name: agent.name ?? undefined,
      toolUseId: agent.callId ?? undefined,
      parentAgentId: agent.parentId === session.leadId ? undefined : agent.parentId,
      spawnDepth: agent.depth,
      requestShape: agent.background ? 'background' : 'foreground',
      isFork: agent.kind === 'fork' || undefined,
      finished: agent.endedAt !== null,
      treelinePosition: position,
    }
    return [file, { path: transcript.path.replace(/\.jsonl$/, '.meta.json'), text: JSON.stringify(meta) }]
  })
}

async function* lines(
  session: Session,
  member: ExportedAgent,
  transcript: ClaudeTranscript,
  counted: Set<string>,
): AsyncGenerator<string> {
  const { agent, phase } = member
  const requests = await member.requests()
  const totals = await largestCounts(member)
  const unwritten = new Map<string, Tokens>()
  for (const part of requests.flatMap(({ parts, share }) => (share === 'compactionUsage' ? [] : parts))) {
    unwritten.set(part.model, addTokens(unwritten.get(part.model) ?? NO_USAGE, part))
  }
  const countOnce = (entry: Entry): Entry => {
    if (entry.kind !== 'reply' || !entry.request) return entry
    const { messageId } = entry.request
    const tokens = counted.has(messageId) ? NO_USAGE : (totals.get(messageId) ?? NO_USAGE)
    counted.add(messageId)
    if (entry.model)
      unwritten.set(entry.model, subtractTokens(unwritten.get(entry.model) ?? NO_USAGE, tokens))
    return { ...entry, request: { messageId, tokens } }
  }

  let last = { seq: 0, at: agent.createdAt }
  for await (const page of member.pages()) {
    yield transcript.lines(page.map(countOnce))
    last = page.at(-1) ?? last
  }
  // Some requests leave no reply, such as a summary or one that was cut off.
  const rest = [...unwritten].filter(([, tokens]) => allTokens(tokens) > 0)
  yield transcript.lines(
    rest.map(([model, tokens], index) => ({
      kind: 'reply',
      content: [],
      model,
      stopReason: null,
      seq: last.seq + index + 1,
      at: last.at,
      request: { messageId: `other_${agent.id}_${index}`, tokens },
    })),
  )
  const { kind, type: agentType, color, retryOf, result, model } = agent
  const about = [
    ...requests.map(({ agentId, ...request }) => ({ type: 'treeline-request', request })),
    { type: 'treeline-agent', kind, agentType, color, retryOf, phase, result, model },
    ...(agent.parentId ? [] : [{ type: 'custom-title', customTitle: session.title }]),
  ]
  for (const line of about) yield `${JSON.stringify({ ...line, sessionId: session.id })}\n`
}

/** An imported message spans several entries, and the early ones may hold only part of its count. */
async function largestCounts({ pages }: ExportedAgent): Promise<Map<string, Tokens>> {
  const counts = new Map<string, Tokens>()
  for await (const page of pages()) {
    for (const entry of page) {
      if (entry.kind !== 'reply' || !entry.request) continue
      const { messageId, tokens } = entry.request
      counts.set(messageId, maxTokens(counts.get(messageId) ?? NO_USAGE, tokens))
    }
  }
  return counts
}
