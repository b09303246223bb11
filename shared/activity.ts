import { PAUSE_TITLES, type Retry, type RetryCause } from './faults'
import type { Phrase, Translate } from './language/translator'
import { oneLine } from './text'
import { callLabel, callSubject, type Call } from './tool-calls'

const MAX_CHARS = 120

/** What needs no detail to be told. */
const PLAIN = {
  starting: 'Starting',
  thinking: 'Thinking',
  compacting: 'Compacting its context',
  'awaiting-slot': 'Waiting for a request slot',
  'awaiting-wake-up': 'Waiting for its scheduled wake-up',
  'awaiting-upgrade': 'Waiting for an upgrade',
  'disk-full': 'The data folder’s disk is full or failing. Free some space to go on',
  'database-damaged': 'The database is damaged. Shut Treeline down and restore a backup',
  'settings-unreadable': 'Treeline’s settings.json has a fault. Correct it to go on',
  ...PAUSE_TITLES,
  'no-environment': 'Lacks some of its environment variables',
  'has-question': 'Has a question',
  'has-plan': 'Has a plan for you to approve',
  'team-idle': 'The team is idle, with tasks open',
  'reached-limit': 'Reached a limit',
  'paused-at-limit': 'Paused at a limit',
  paused: 'Paused with all sessions',
  retried: 'Retried in the foreground',
  interrupted: 'Interrupted by the user.',
  'stopped-by-user': 'Stopped by the user.',
  'stopped-by-parent': 'Stopped by the agent above it.',
  'stopped-at-budget': 'Stopped at its budget.',
} as const satisfies Record<string, Phrase>

/** What an agent is doing, or how it ended, for a client to word in its own language. */
export type Activity =
  | { kind: keyof typeof PLAIN }
  | { kind: 'calling'; tool: string; subject: string }
  | { kind: 'asking'; tool: string; label: string }
  | { kind: 'denied'; label: string }
  | { kind: 'awaiting-agents'; count: number }
  | { kind: 'awaiting-task'; taskId: string }
  | { kind: 'on-task'; taskId: string; subject: string }
  | { kind: 'idle'; report: string }
  | ({ kind: 'backing-off' } & Retry)
  /** A report, or the cause of a failure. */
  | { kind: 'text'; text: string }

export function calling(call: Call, cwd: string): Activity {
  return { kind: 'calling', tool: call.name, subject: oneLine(callSubject(call, cwd), MAX_CHARS) }
}

export function asking(call: Call, cwd: string): Activity {
  return { kind: 'asking', tool: call.name, label: callLabel(call, cwd) }
}

const PLAIN_KINDS = new Map<string, keyof typeof PLAIN>(
  Object.entries(PLAIN).map(([kind, english]) => [english, kind as keyof typeof PLAIN]),
)

/** Why a run is held or was stopped is kept in English, since a model may read it too. */
export function fromEnglish(text: string): Activity {
  const kind = PLAIN_KINDS.get(text)
  return kind ? { kind } : { kind: 'text', text }
}

const CALLS = new Map<string, Phrase>([
  ['Read', 'Reading {{subject}}'],
  ['Write', 'Writing {{subject}}'],
  ['Edit', 'Editing {{subject}}'],
  ['Bash', 'Running {{subject}}'],
  ['Glob', 'Finding {{subject}}'],
  ['Grep', 'Searching {{subject}}'],
  ['SendMessage', 'Messaging {{subject}}'],
  ['WebFetch', 'Fetching {{subject}}'],
  ['WebSearch', 'Searching the web for {{subject}}'],
])

export const RETRY_CAUSES: Record<RetryCause, Phrase> = {
  'rate-limit': 'Rate limited',
  overloaded: 'API overloaded',
  'server-error': 'API error',
  'broken-stream': 'Reply broke off',
  unreachable: 'API unreachable',
}

/** One line, such as "Editing src/app.ts". */
export function describeActivity(doing: Activity, t: Translate, now = Date.now()): string {
  switch (doing.kind) {
    case 'calling': {
      const { tool, subject } = doing
      return oneLine(t(CALLS.get(tool) ?? 'Using {{tool}} {{subject}}', { tool, subject }), MAX_CHARS)
    }
    case 'asking':
      return t(doing.tool === 'Bash' ? 'Asks to run {{label}}' : 'Asks: {{label}}', { label: doing.label })
    case 'denied':
      return t('Denied: {{label}}', { label: doing.label })
    case 'awaiting-agents':
      return t('Waiting for {{count}} agents', { count: doing.count, one: 'Waiting for 1 agent' })
    case 'awaiting-task':
      return t('Waiting for task {{id}}', { id: doing.taskId })
    case 'on-task':
      return oneLine(t('Task {{id}}: {{subject}}', { id: doing.taskId, subject: doing.subject }), MAX_CHARS)
    case 'idle':
      return doing.report ? t('Idle: {{report}}', { report: doing.report }) : t('Idle')
    case 'backing-off': {
      const cause = t(RETRY_CAUSES[doing.cause])
      const seconds = Math.ceil(((doing.at ?? now) - now) / 1000)
      if (seconds <= 0) return t('{{cause}}, resumes shortly', { cause })
      return seconds < 120
        ? t('{{cause}}, resumes in {{count}} s', { cause, count: seconds })
        : t('{{cause}}, resumes in {{count}} min', { cause, count: Math.ceil(seconds / 60) })
    }
    case 'text':
      return doing.text
    default:
      return t(PLAIN[doing.kind])
  }
}
