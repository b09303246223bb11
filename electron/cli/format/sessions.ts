import { basename } from 'node:path'
import { shortId } from '#shared/ids'
import type { Offer } from '#shared/offer'
import { isCountedInLead, type Agent, type Session, type State } from '#shared/sessions'
import { oneLine, plural } from '#shared/text'
import { describeCost } from '#shared/usage'
import { onMachine } from '../machine'
import { styled, table, type Line, type Span, type Style } from '../output'
import { conflictNotes } from './conflicts'
import { describeActivity } from '#shared/activity'
import { word } from '#shared/language/coded'
import { pathOn } from '#shared/machines'

const STATE_STYLES: Record<State, Style> = {
  queued: 'dim',
  working: 'cyan',
  waiting: 'dim',
  'needs-input': 'yellow',
  completed: 'green',
  denied: 'red',
  failed: 'red',
  stopped: 'dim',
  offline: 'dim',
}

export function stateLabel(state: State): Span {
  return styled(STATE_STYLES[state], state)
}

/** The tries of a group stand together, in their order, where the first of them was. */
function withTriesTogether(sessions: Session[]): Session[] {
  const groups = Map.groupBy(sessions, (session) => session.try?.group ?? session.id)
  return [...groups.values()].flatMap((group) =>
    group.sort((a, b) => (a.try?.number ?? 0) - (b.try?.number ?? 0)),
  )
}

function titleOf(session: Session, index: number, sessions: Session[]): string {
  const title = oneLine(session.title, 60)
  if (!session.try) return title
  const [follows, leads] = [-1, 1].map((step) => sessions[index + step]?.try?.group === session.try?.group)
  const name = `try ${session.try.number} (${oneLine(session.lastModel ?? session.model, 30)})`
  if (follows) return `${leads ? '├' : '└'} ${name}`
  return `${leads ? '┌ ' : ''}${name}: ${title}`
}

export function sessionTable(sessions: Session[]): Line[] {
  return table(
    ['ID', 'STATE', 'AGENTS', 'COST', 'RUNTIME', 'PROJECT', 'TITLE'],
    withTriesTogether(sessions).map((session, index, all) => [
      shortId(session.id),
      stateLabel(session.state),
      String(session.agents),
      describeCost(session.usage),
      oneLine(session.watched ? session.source : session.runtime, 24),
      pathOn(session.machine, oneLine(basename(session.project), 24)),
      [titleOf(session, index, all), ...lastSeenNotes(session), ...conflictNotes(session)].join(' · '),
    ]),
  )
}

function lastSeenNotes({ lastSeenAt: at }: Session): string[] {
  return at === undefined ? [] : [word(describeActivity({ kind: 'last-seen', at }))]
}

export function sessionSummary(session: Session): Line {
  const facts = `${plural(session.agents, 'agent')}, ${describeCost(session.usage)}`
  return [
    `Session ${shortId(session.id)}${onMachine(session.machine)}: `,
    stateLabel(session.state),
    styled('dim', ` (${facts})`),
  ]
}

/** A teammate that has completed is only waiting for more work. */
export function agentState({ kind, state }: Agent): Span {
  return kind === 'teammate' && state === 'completed' ? styled('dim', 'idle') : stateLabel(state)
}

export function agentName(agent: Agent): string {
  const { kind, type, name, description } = agent
  // A tool agent's description starts with the tool's name, which by default is its type.
  if (kind === 'tool' && description.startsWith(`${type}: `)) return oneLine(`tool ${description}`, 70)
  return oneLine(description === name ? roleOf(agent) : `${roleOf(agent)}: ${description}`, 70)
}

/** After a handoff, `type` is the agent that holds the conversation. */
function roleOf({ kind, type, name }: Agent): string {
  if (kind === 'fork') return `fork ${name ?? ''}`
  const who = name === null ? type : `${name} (${type})`
  return kind === 'teammate' || kind === 'tool' ? `${kind} ${who}` : who
}

/** `agents` are in order, parents first. */
export function agentTree(agents: Agent[]): Line[] {
  const lastChildren = new Map(agents.map((agent) => [agent.parentId, agent.id]))
  const margins = new Map<Agent['parentId'], string>()
  const rows = agents.map((agent) => {
    const margin = margins.get(agent.parentId)
    const isLast = lastChildren.get(agent.parentId) === agent.id
    margins.set(agent.id, margin === undefined ? '' : margin + (isLast ? '   ' : '│  '))
    const branch = margin === undefined ? '' : margin + (isLast ? '└─ ' : '├─ ')
    return [
      shortId(agent.id),
      agentState(agent),
      String(agent.depth),
      isCountedInLead(agent) ? styled('dim', 'in lead') : describeCost(agent.usage),
      branch + [agentName(agent), ...notesOn(agent)].join(' · '),
    ]
  })
  return table(['ID', 'STATE', 'DEPTH', 'COST', 'AGENT'], rows)
}

function notesOn(agent: Agent): string[] {
  return [
    agent.background ? 'background' : '',
    agent.retryOf ? `retry of ${shortId(agent.retryOf)}` : '',
    agent.denials > 0 ? plural(agent.denials, 'denial') : '',
    ...conflictNotes(agent),
    agent.state === 'completed' ? '' : oneLine(agent.activity, 60),
  ].filter(Boolean)
}

export function settingsLines({ model, effort, permissionMode }: Session, offer: Offer | null): Line[] {
  const setting = (name: string, value: string, offered: string[] = []): Line => [
    `${name}: ${value}`,
    styled('dim', offered.length > 0 ? ` (of ${offered.join(', ')})` : ''),
  ]
  const commands = offer?.commands.map(({ name }) => `/${name}`) ?? []
  const models = offer?.models.map(({ id }) => id)
  return [
    setting('Model', model, models),
    setting('Effort', effort ?? 'default', offer?.efforts),
    setting('Mode', permissionMode, offer?.modes),
    ...(commands.length > 0 ? [setting('Commands', commands.join(' '))] : []),
  ]
}
