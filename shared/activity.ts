import { dayOf } from './days'
import type { PauseCause, Retry } from './faults'
import { coded, isCode, verbatim, type Coded } from './language/coded'
import { oneLine } from './text'
import { callLabel, callSubject, type Call } from './tool-calls'

const MAX_SUBJECT_CHARS = 110
const TOOLS_WITH_VERBS = [
  'Read',
  'Write',
  'Edit',
  'Bash',
  'Glob',
  'Grep',
  'SendMessage',
  'WebFetch',
  'WebSearch',
] as const

type PlainKind =
  | 'starting'
  | 'thinking'
  | 'compacting'
  | 'awaiting-slot'
  | 'awaiting-wake-up'
  | 'awaiting-upgrade'
  | 'disk-full'
  | 'database-damaged'
  | 'settings-unreadable'
  | 'no-environment'
  | 'has-question'
  | 'has-plan'
  | 'in-terminal'
  | 'team-idle'
  | 'reached-limit'
  | 'paused-at-limit'
  | 'paused'
  | 'retried'

/** The usual ways to be stopped, each of which has a kind of its own. */
const STOPS = {
  interrupted: 'stop.interrupted',
  'stopped-by-user': 'stop.byUser',
  'stopped-by-parent': 'stop.byParent',
  'stopped-at-budget': 'stop.atBudget',
} as const

/** What an agent is doing, or how it ended. */
export type Activity =
  | { kind: PlainKind | PauseCause }
  | { kind: keyof typeof STOPS; why: Coded }
  | { kind: 'calling'; tool: string; subject: string }
  | { kind: 'asking'; tool: string; label: string }
  | { kind: 'denied'; label: string }
  | { kind: 'awaiting-agents'; count: number }
  | { kind: 'awaiting-task'; taskId: string }
  | { kind: 'on-task'; taskId: string; subject: string }
  | { kind: 'idle'; report: string }
  /** Its machine is not connected. */
  | { kind: 'last-seen'; at: number }
  | ({ kind: 'backing-off' } & Retry)
  /** The start of its report, or of why it failed or was stopped. `why` is set where those are Treeline's words. */
  | { kind: 'text'; text: string; why?: Coded }

export function calling(call: Call, cwd: string): Activity {
  return { kind: 'calling', tool: call.name, subject: oneLine(callSubject(call, cwd), MAX_SUBJECT_CHARS) }
}

export function asking(call: Call, cwd: string): Activity {
  return { kind: 'asking', tool: call.name, label: callLabel(call, cwd) }
}

/** How an agent ended. `why` is its result as a code, where Treeline wrote that. */
export function ended(text: string, why: Coded | undefined): Activity {
  const kind = (Object.keys(STOPS) as (keyof typeof STOPS)[]).find((each) => STOPS[each] === why?.code)
  return kind && why ? { kind, why } : { kind: 'text', text, why }
}

/** Such as "Editing src/app.ts". */
export function describeActivity(activity: Activity, now = Date.now()): Coded {
  switch (activity.kind) {
    case 'calling': {
      const { tool, subject } = activity
      const known = TOOLS_WITH_VERBS.find((name) => name === tool)
      return known ? coded(`calling.${known}`, { subject }) : coded('activity.calling', { tool, subject })
    }
    case 'asking':
      return coded(activity.tool === 'Bash' ? 'activity.askingToRun' : 'activity.asking', activity)
    case 'denied':
    case 'awaiting-agents':
    case 'awaiting-task':
    case 'on-task':
      return { code: `activity.${activity.kind}`, values: activity }
    case 'idle':
      return activity.report
        ? coded('activity.idleAfter', { report: activity.report })
        : coded('activity.idle')
    case 'last-seen': {
      const [day, time] = [dayOf(activity.at), new Date(activity.at).toTimeString().slice(0, 5)]
      return coded('activity.last-seen', { time: day === dayOf(now) ? time : `${day} ${time}` })
    }
    case 'backing-off':
      return countdown(activity, now)
    case 'text':
      return activity.why ?? verbatim(activity.text)
    default:
      if ('why' in activity) return activity.why
      return coded(isPause(activity.kind) ? `pause.${activity.kind}` : `activity.${activity.kind}`)
  }
}

function isPause(kind: string): kind is PauseCause {
  return isCode(`pause.${kind}`)
}

function countdown(retry: Retry, now: number): Coded {
  const cause = coded(`retry.${retry.cause}`)
  const seconds = Math.ceil(((retry.at ?? now) - now) / 1000)
  if (seconds <= 0) return coded('retry.shortly', { cause })
  return seconds < 120
    ? coded('retry.inSeconds', { cause, count: seconds })
    : coded('retry.inMinutes', { cause, count: Math.ceil(seconds / 60) })
}
