import { keepsTrying, lacksKey, missingVariables, pauseOf } from '#shared/faults'
import { shortId } from '#shared/ids'
import { canBeAllowed, type Item, type ItemKind, type Question } from '#shared/inbox'
import { isDelegate, type Agent, type Session } from '#shared/sessions'
import type { Call } from '#shared/tool-calls'
import { styled, type Line, type Span } from '../output'
import type { Supervisor } from '../supervisor'
import { indent } from './table'

const HEADINGS: Record<ItemKind, string> = {
  permission: 'Permission needed',
  denial: 'Denied',
  question: 'Question',
  plan: 'Plan to approve',
  budget: 'Limit reached',
}

export function questionsOf(item: Item): Question[] {
  return item.input.questions as Question[]
}

function headingOf(item: Item): string {
  if (keepsTrying(item)) return 'Still trying'
  return (pauseOf(item) ?? missingVariables(item)) ? 'Paused' : HEADINGS[item.kind]
}

export function itemHeading(item: Item): Span {
  const isCall = item.kind === 'permission' || item.kind === 'denial'
  return styled(item.kind === 'denial' ? 'red' : 'yellow', headingOf(item) + (isCall ? `: ${item.tool}` : ''))
}

/** All that a person needs in order to decide. Nothing is cut short. */
export function itemDetails(item: Item): Line[] {
  if (item.kind === 'question') return questionsOf(item).flatMap(questionLines)
  if (item.kind === 'plan') return [indent(String(item.input.plan))]
  const reason = styled('dim', indent(item.reason))
  if (item.kind === 'budget') return [reason]
  const call = item.diff
    ? diffLines(item.diff)
    : [styled('bold', indent(callInFull({ name: item.tool, input: item.input })))]
  return [...call, reason]
}

/** Open items, each with the commands that settle it. */
export async function listItems(supervisor: Supervisor, items: Item[]): Promise<Line[]> {
  const owners = await ownersOf(supervisor, items)
  return items.flatMap((item, index) => [
    ...(index > 0 ? [''] : []),
    [
      `${shortId(item.id)}  `,
      itemHeading(item),
      styled('dim', `  (session ${shortId(item.sessionId)}, agent ${shortId(item.agentId)})`),
    ],
    ...itemDetails(item),
    ...(item.grants.length > 0
      ? [styled('dim', indent(`--session and --always add ${item.grants.join(', ')}`))]
      : []),
    ...settlingCommands(item, owners).map(([command, effect]) => [
      styled('cyan', `  treeline ${command}`.padEnd(38)),
      styled('dim', `# ${effect}`),
    ]),
  ])
}

/** The sessions and agents of the denials, on which it depends what can be done about one. */
interface Owners {
  sessions: Session[]
  agents: Agent[]
}

async function ownersOf(supervisor: Supervisor, items: Item[]): Promise<Owners> {
  const ids = new Set(items.filter(({ kind }) => kind === 'denial').map(({ sessionId }) => sessionId))
  if (ids.size === 0) return { sessions: [], agents: [] }
  const [sessions, ...trees] = await Promise.all([
    supervisor.call('sessions.list', { all: true }),
    ...[...ids].map((id) => supervisor.call('sessions.tree', { id })),
  ])
  return { sessions, agents: trees.flat() }
}

function settlingCommands(item: Item, owners: Owners): [command: string, effect: string][] {
  const id = shortId(item.id)
  switch (item.kind) {
    case 'question':
      return item.callId === ''
        ? [
            [`answer ${id} TEXT`, 'tell the lead what to do'],
            [`deny ${id}`, 'leave the tasks open'],
          ]
        : [[`answer ${id} TEXT`, 'one answer for each question']]
    case 'plan':
      return [
        [`allow ${id}`, 'approve it'],
        [`answer ${id} TEXT`, 'say what to change'],
      ]
    case 'denial':
      return [...recoveries(item, owners), [`deny ${id}`, 'dismiss it']]
    case 'budget':
      return [
        [`allow ${id}`, effectOfAllowing(item)],
        ...(missingVariables(item) ? [replacing(id)] : []),
        [`deny ${id}`, 'stop the session'],
      ]
    case 'permission':
      return [
        [`allow ${id}`, 'let it go ahead'],
        [`deny ${id}`, 'refuse it'],
      ]
  }
}

function replacing(id: string): [command: string, effect: string] {
  return [`allow --env ${id}`, "go on with this shell's values, even if they differ"]
}

function effectOfAllowing(budget: Item): string {
  if (missingVariables(budget)) return 'go on with those that this shell has unchanged, and without the rest'
  if (keepsTrying(budget)) return 'try now'
  if (pauseOf(budget)?.cause === 'needs-workspace') return "resume with this shell's ANTHROPIC_CUSTOM_HEADERS"
  if (lacksKey(budget)) return "resume with this shell's ANTHROPIC_API_KEY"
  return pauseOf(budget) ? 'resume all that the API has paused' : 'raise the limit'
}

function recoveries(item: Item, { sessions, agents }: Owners): [command: string, effect: string][] {
  const agent = agents.find(({ id }) => id === item.agentId)
  const canRetry = agent && isDelegate(agent) && !agents.some(({ retryOf }) => retryOf === agent.id)
  const retry = `retry ${shortId(item.agentId)}`
  if (sessions.find(({ id }) => id === item.sessionId)?.imported) {
    return canRetry
      ? [[retry, 'run its task in a new Treeline session']]
      : [[`continue ${shortId(item.sessionId)} TEXT`, 'take the session further in Treeline']]
  }
  if (!canBeAllowed(item)) return []
  const allow: [string, string] = [`allow ${shortId(item.id)}`, 'run this call and resume the agent']
  return canRetry && item.cause === 'background'
    ? [[retry, 'start the agent again in the foreground'], allow]
    : [allow]
}

export function questionLines({ question, options }: Question): Line[] {
  return [
    styled('bold', indent(question)),
    ...options.map(({ label, description }, index) => [
      `    ${index + 1}. ${label}`,
      styled('dim', `  ${description}`),
    ]),
  ]
}

export function callInFull({ name, input }: Call): string {
  return name === 'Bash' && typeof input.command === 'string' ? input.command : JSON.stringify(input)
}

export function diffLines(diff: string): Line[] {
  return diff
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => styled(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', `  ${line}`))
}
