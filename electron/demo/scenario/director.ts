import { setTimeout as delay } from 'node:timers/promises'
import { textIn, type MessagesRequest } from '../api/request'
import { sceneKey, type Reply, type Script } from '../script'
import { History } from './history'
import { agentCall, type Beat, type Lead, type Part, type Subagent, type Teammate } from './part'

const MS_PER_WORD = 45

const ASIDE =
  'Your message arrived, but the model in this demo is a script, so it cannot act on what you wrote.'

const NO_PART = `This is the demo, so there is no real model to take this on: the replies here come from a script, and the script has no answer for what you wrote. Nothing was read or changed.

Everything else is real. To see it at work, open **Move billing to v2 API**, find the denied \`test-runner\` and choose **Retry in foreground**.

For a real answer, start Treeline without \`--demo\` and give it an API key.`

const FORK_OPENING = '[Treeline] You are a fork'

/** A part as it is played: only a lead has a team. */
type Role = Omit<Part, 'task'> & Pick<Lead, 'team'>
type Line = Pick<Beat, 'thinking' | 'text' | 'dwell' | 'calls'>

/**
 * Plays each conversation's part. The next line follows from the results so far and not from a count of
 * turns, so a refusal, a retry, a stop or a visitor's message never leads to a claim that is untrue.
 */
export function direct(leads: Lead[], speed: number): Script {
  const teammates = leads.flatMap(({ team = [] }) => team)
  const cast = [...leads, ...[...leads, ...teammates].flatMap(subagentsBelow)]
  const parts = new Map(cast.map((part) => [part.task, part]))
  const instant = new Set<Role | undefined>(leads.filter((lead) => lead.instant))

  return ({ request: whole, signal }): Reply => {
    const request = sinceFork(whole) ?? whole
    const teammate = request === whole ? teammateIn(request, teammates) : undefined
    const part = teammate ?? parts.get(sceneKey([...parts.keys()], request) ?? '')
    const { dwell = 0, ...line } = part ? nextLine(part, new History(request.messages)) : { text: NO_PART }
    if (instant.has(part)) return line
    const hold = delay((dwell * 1000) / speed, undefined, { signal }).catch(() => undefined)
    return { ...line, hold, pace: Math.floor(MS_PER_WORD / speed) }
  }
}

function subagentsBelow({ beats }: Role): Subagent[] {
  return beats.flatMap(({ subagents = [] }) =>
    subagents.flatMap((child) => [child, ...subagentsBelow(child)]),
  )
}

/** A fork's request opens as its parent's does. Its own part starts at the directive. */
function sinceFork(request: MessagesRequest): MessagesRequest | undefined {
  for (const [index, { role, content }] of request.messages.entries()) {
    const start = content.findIndex(
      (block) => block.type === 'text' && textIn([block]).startsWith(FORK_OPENING),
    )
    if (start === -1) continue
    return {
      ...request,
      messages: [{ role, content: content.slice(start) }, ...request.messages.slice(index + 1)],
    }
  }
  return undefined
}

function teammateIn({ system }: MessagesRequest, teammates: Teammate[]): Teammate | undefined {
  return teammates.find(({ name }) => textIn(system).includes(`You are ${name}, a teammate`))
}

function nextLine(part: Role, history: History): Line {
  const line = advance(part, history)
  if (!history.visitorSpoke) return line
  const isNews = line.text !== undefined && !history.said(line.text)
  return { ...line, text: paragraphs(part.aside ?? ASIDE, isNews && line.text) }
}

function advance(part: Role, history: History): Line {
  const started: Subagent[] = []
  let output = ''
  for (const { cue, subagents = [], calls = [], ...words } of part.beats) {
    if (cue?.words.some((each) => !history.heard(each))) return { text: cue.meanwhile }
    const planned = [...calls, ...subagents.map(agentCall)]
    const results = planned.map((call) => history.resultOf(call))
    if (results.every((result) => !result)) return { ...words, calls: planned }

    // A subagent whose own call failed may still have been resumed, and have reported since.
    const reported = (index: number): boolean => {
      const subagent = subagents[index - calls.length]
      return subagent !== undefined && history.heard(subagent.finding)
    }
    const failed = planned.filter((_, index) => results[index]?.isError !== false && !reported(index))
    // A message is the visitor's way to have a refused or interrupted call tried again.
    if (failed.length > 0) return history.visitorSpoke ? { calls: failed } : { text: part.setback }

    started.push(...subagents)
    const blocking = started.filter(({ background }) => !background)
    const waiting = waitingLine(part, blocking, history)
    if (waiting) return waiting
    output = results.at(-1)?.text ?? ''
  }
  const details = typeof part.details === 'function' ? part.details(output) : part.details
  const team = (part.team ?? []).map((member) => ({ ...member, description: member.name }))
  return waitingLine(part, [...started, ...team], history) ?? { text: paragraphs(part.finding, details) }
}

/** What to say while any of those below has yet to report success. */
function waitingLine(
  part: Role,
  below: Pick<Subagent, 'description' | 'finding' | 'setback'>[],
  history: History,
): Line | undefined {
  const missing = below.filter(({ finding }) => !history.heard(finding))
  if (missing.length === 0) return undefined
  const silent = missing.filter(({ setback }) => !history.heard(setback))
  const names = new Intl.ListFormat('en').format(silent.map(({ description }) => `“${description}”`))
  return {
    text: paragraphs(silent.length < missing.length && part.setback, names && `No result yet from ${names}.`),
  }
}

function paragraphs(...texts: (string | false | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n')
}
