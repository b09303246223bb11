import { ALL_CAPABILITIES } from '#shared/capabilities'
import { shortId } from '#shared/ids'
import {
  canBeAllowed,
  canBeSandboxed,
  isPermissionItem,
  keepsTrying,
  lacksKey,
  type Item,
  type ItemOf,
  type ItemType,
  type Question,
} from '#shared/inbox'
import { canBeRetried, type Agent, type Session } from '#shared/sessions'
import { handBackAt } from '#shared/terminals'
import type { Call } from '#shared/tool-calls'
import { aimed, chosenMachine, onMachine, shellOn } from '../machine'
import { indent, styled, type Line, type Span } from '../output'
import { clientEnvironment, type Supervisor } from '../supervisor'

type Command = [command: string, effect: string]

const CONNECT: Command = ['connect claude-code', 'answer later prompts from here']

const HEADINGS: Record<ItemType, string> = {
  permission: 'Permission needed',
  denial: 'Denied',
  question: 'Question',
  plan: 'Plan to approve',
  'idle-team': 'Question',
  limit: 'Limit reached',
  pause: 'Paused',
  environment: 'Paused',
  terminal: 'Waiting in its terminal',
}

export function itemHeading(item: Item): Span {
  const heading = keepsTrying(item) ? 'Still trying' : HEADINGS[item.type]
  return styled(
    item.type === 'denial' ? 'red' : 'yellow',
    isPermissionItem(item) ? `${heading}: ${item.tool}` : heading,
  )
}

/** All that a person needs in order to decide. Nothing is cut short. */
export function itemDetails(item: Item): Line[] {
  if (item.kind === 'question') return item.input.questions.flatMap(questionLines)
  if (item.kind === 'plan') return [indent(item.input.plan)]
  const reason = styled('dim', indent(item.reason))
  if (item.type === 'terminal' && item.input.call)
    return [styled('bold', indent(callInFull(item.input.call))), reason]
  if (!isPermissionItem(item)) return [reason]
  const call = item.diff
    ? diffLines(item.diff)
    : [styled('bold', indent(callInFull({ name: item.tool, input: item.input })))]
  return [...call, reason]
}

/** Open items, each with the commands that settle it. */
export async function listItems(supervisor: Supervisor, items: Item[]): Promise<Line[]> {
  const owners = await ownersOf(supervisor, items)
  const offersHook = await lacksHook(supervisor, items)
  const takesRules = (item: Item): boolean =>
    item.grants.length > 0 && settlingCommands(item, owners).some(([command]) => command.startsWith('allow'))
  return items.flatMap((item, index) => [
    ...(index > 0 ? [''] : []),
    [
      `${shortId(item.id)}  `,
      itemHeading(item),
      styled(
        'dim',
        `  (session ${shortId(item.sessionId)}, agent ${shortId(item.agentId)}${onMachine(item.machine)})`,
      ),
    ],
    ...itemDetails(item),
    ...(takesRules(item)
      ? [styled('dim', indent(`--session and --always add ${item.grants.join(', ')}`))]
      : []),
    ...[
      ...settlingCommands(item, owners),
      ...(offersHook && waitsInTerminalHere(item) ? [CONNECT] : handingBack(item)),
    ].map(([command, effect]) => [
      styled('cyan', aimed(`  treeline ${command} `, item.machine).padEnd(38)),
      styled('dim', `# ${effect}`),
    ]),
  ])
}

/** The sessions and agents of the items, on which it depends what can be done about one. */
interface Owners {
  sessions: Session[]
  agents: Agent[]
}

async function ownersOf(supervisor: Supervisor, items: Item[]): Promise<Owners> {
  if (!items.some(isPermissionItem)) return { sessions: [], agents: [] }
  // It asks no other machine, so one that is away holds up nothing.
  return supervisor.call('overview.subscribe', { followsInbox: false, finished: 0, machine: undefined })
}

function settlingCommands(item: Item, owners: Owners): Command[] {
  const id = shortId(item.id)
  const stop: Command = [`deny ${id}`, 'stop the session']
  switch (item.type) {
    case 'question':
      return [[`answer ${id} TEXT`, 'one answer for each question']]
    case 'idle-team':
      return [
        [`answer ${id} TEXT`, 'tell the lead what to do'],
        [`deny ${id}`, 'leave the tasks open'],
      ]
    case 'plan':
      return [
        [`allow ${id}`, 'approve it'],
        [`answer ${id} TEXT`, 'say what to change'],
      ]
    case 'denial':
      if (item.cause === 'sandbox') return [...waysPastSandbox(item), [`deny ${id}`, 'dismiss it']]
      return [...recoveries(item, owners), ...sandboxing(item, owners), [`deny ${id}`, 'dismiss it']]
    case 'terminal':
      return []
    case 'limit':
      return [[`allow ${id}`, 'raise the limit'], stop]
    case 'pause':
      return [[`allow ${id}`, effectOfResuming(item)], stop]
    case 'environment':
      return [
        [`allow ${id}`, `go on with those that ${shellOn(item.machine)} has unchanged, and without the rest`],
        [`allow --env ${id}`, `go on with ${shellOn(item.machine)}'s values, even if they differ`],
        stop,
      ]
    case 'permission':
      return [
        [`allow ${id}`, item.sandbox ? `run it ${item.sandbox} the sandbox` : 'let it go ahead'],
        ...sandboxing(item, owners),
        [`deny ${id}`, 'refuse it'],
      ]
  }
}

function sandboxing(item: Item, { sessions }: Owners): Command[] {
  const can = sessions.find(({ id }) => id === item.sessionId)?.capabilities
  const isOffered = can && canBeSandboxed(item, can) && item.sandbox !== 'inside'
  return isOffered ? [[`allow ${shortId(item.id)} --sandboxed`, 'run it in the sandbox']] : []
}

function waysPastSandbox({ id, grants, sandbox }: Item): Command[] {
  const host: Command = [`allow ${shortId(id)} --session`, 'allow this host, and run it again in the sandbox']
  const outside: Command = [`allow ${shortId(id)}`, 'run it outside the sandbox']
  return [...(grants.length > 0 ? [host] : []), ...(sandbox === 'outside' ? [outside] : [])]
}

async function lacksHook(supervisor: Supervisor, items: Item[]): Promise<boolean> {
  if (!items.some(waitsInTerminalHere)) return false
  // Settings that cannot be changed are no reason to fail a listing.
  const hook = await supervisor.call('terminals.preview', { env: clientEnvironment() }).catch(() => undefined)
  return hook?.connected === false
}

/** On the machine that the command is for. Asking the others about their hooks could hold the listing up. */
function waitsInTerminalHere({ type, machine }: Item): boolean {
  return type === 'terminal' && (!machine || chosenMachine() !== undefined)
}

function handingBack(item: Item): Command[] {
  const at = handBackAt(item)
  if (at === undefined) return []
  const time = new Date(at).toTimeString().slice(0, 8)
  return [[`hand-back ${shortId(item.id)}`, `answer in the terminal, where it goes anyway at ${time}`]]
}

function effectOfResuming(pause: ItemOf<'pause'>): string {
  if (keepsTrying(pause)) return 'try now'
  if (pause.input.cause === 'needs-workspace')
    return `resume with ${shellOn(pause.machine)}'s ANTHROPIC_CUSTOM_HEADERS`
  return lacksKey(pause)
    ? `resume with ${shellOn(pause.machine)}'s ANTHROPIC_API_KEY`
    : 'resume all that the API has paused'
}

function recoveries(item: Item, { sessions, agents }: Owners): Command[] {
  const agent = agents.find(({ id }) => id === item.agentId)
  const retry = `retry ${shortId(item.agentId)}`
  const can = sessions.find(({ id }) => id === item.sessionId)?.capabilities ?? ALL_CAPABILITIES
  const canRetry = agent && canBeRetried(agent, can) && !agents.some(({ retryOf }) => retryOf === agent.id)
  if (!can.message) {
    return canRetry
      ? [[retry, 'run its task in a new Treeline session']]
      : [[`continue ${shortId(item.sessionId)} TEXT`, 'take the session further in Treeline']]
  }
  if (!canBeAllowed(item)) return []
  const again: Command[] = canRetry ? [[retry, 'start the agent again in the foreground']] : []
  if (!can.replay) return again
  const allow: Command = [`allow ${shortId(item.id)}`, 'run this call and resume the agent']
  return item.cause === 'background' ? [...again, allow] : [allow]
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
  if (name !== 'Bash' || typeof input.command !== 'string') return JSON.stringify(input)
  return typeof input.cwd === 'string' ? `In ${input.cwd}:\n${input.command}` : input.command
}

export function diffLines(diff: string): Line[] {
  return diff
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => styled(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', `  ${line}`))
}
