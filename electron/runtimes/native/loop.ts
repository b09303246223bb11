import { coded, type Coded } from '#shared/language/coded'
import { PART_BREAK } from '#shared/provenance'
import { plural } from '#shared/text'
import {
  notice,
  systemMessage,
  type EntryBody,
  type MessageEntry,
  type SegmentEntry,
  type ToolCall,
  type ToolSpec,
} from '#shared/transcript'
import type { AgentRun } from './agent-run'
import { judgeOpening } from './calls/opening'
import type { AllowedCall } from './calls/authorize'
import { runCalls } from './calls/run-calls'
import { Compactor } from './compaction'
import type { Conversation } from './conversation'
import { textFrom } from './hooks/callbacks'
import { startPendingMention } from './mentions'
import { ContextOverflow, ThinkingRefused } from './model/failures'
import { isThinking, toMessages } from './model/messages'
import { MailWaiting, type Reservation } from './model/model-client'
import { interpret } from './model/stop-reasons'
import { leadChoices } from './lead-choices'
import { systemPrompt, type SystemPrompt } from './prompts/system-prompt'
import { renderSkill } from './skills'
import type { Outcome } from '../host'
import type { News, RequestOptions } from '../native-host'
import { readMail } from './mail'
import { acceptedOutput } from './tools/structured-output'
import { Toolbox } from './toolbox'

/** A Stop hook that never relents would otherwise spend money for ever. */
const MAX_STOP_BLOCKS = 8
const MAX_MISSED_OUTPUTS = 5

/** What came with the answer to a step's last write, so that the next step need not ask for it. */
interface Ahead {
  news: News
  /** The calls that started together with their reply. */
  started?: AllowedCall[]
  reservation?: Reservation
}

/** It gives an outcome if the run is over. */
type Step = () => Promise<Outcome | Ahead | undefined> | Outcome

/**
 * The one loop, for every kind of agent. Each pass reads what was committed and takes the one step that the
 * transcript calls for, so a fresh start, a wake-up and a resume after a crash are all the same thing.
 */
export async function runLoop(run: AgentRun, toolbox: Toolbox, first: News): Promise<Outcome> {
  const { conversation, host, model } = run
  const compactor = new Compactor(run)

  for (let ahead: Ahead = { news: first }; ;) {
    await conversation.read(ahead.news)
    const step = await stepBeforeRequest(run, toolbox, compactor, ahead)
    if (step && ahead.reservation) await model.giveBack(ahead.reservation.ticket)
    const taken = await (step ? step() : requestReply(run, toolbox, compactor, ahead))
    if (taken && 'phase' in taken) return taken
    ahead = taken ?? { news: await host.catchUp(conversation.lastSeq) }
  }
}

/** What the transcript calls for, unless that is a request. Choosing must be quick, as a ticket may be waiting. */
async function stepBeforeRequest(
  run: AgentRun,
  toolbox: Toolbox,
  compactor: Compactor,
  { news: { mail }, started = [], reservation }: Ahead,
): Promise<Step | undefined> {
  const { conversation, hooks, definition, host } = run
  const { maxTurns = Infinity, jsonSchema } = run.kind === 'lead' ? run.session.context.options : {}
  const { openCalls, history, turn } = conversation
  const { handoffOutcome } = toolbox
  const { haltReason } = hooks
  const output = jsonSchema && acceptedOutput(history)
  const fail =
    (why: Coded): Step =>
    () => ({ phase: 'failed', why })

  if (openCalls.length > 0) return () => answerCalls(run, toolbox, openCalls, started)
  if (handoffOutcome) return () => handoffOutcome
  if (haltReason !== undefined) return () => ({ phase: 'stopped', why: haltReason })
  if (mail && !conversation.isPaused) return () => readMail(run, compactor, mail)
  if (output || !conversation.awaitsReply) return () => endTurn(run, jsonSchema && { output })
  if (jsonSchema && conversation.missedOutputs.count >= MAX_MISSED_OUTPUTS)
    return fail(coded('failure.noStructuredOutput'))
  if (turn.replies >= maxTurns) return fail(coded('failure.maxTurns', { limit: maxTurns }))
  if (turn.replies >= (definition?.maxTurns ?? Infinity))
    return jsonSchema ? fail(coded('failure.noStructuredOutput')) : () => outOfTurns(conversation)
  if (reservation && toolbox.isStale) return () => toolbox.specs().then(() => undefined)
  const updates = await segmentUpdates(run, toolbox)
  if (updates) return async () => host.append(await updates()).then(() => undefined)
  if (compactor.isDue) return () => compactor.compactNearLimit().then(() => undefined)
  return undefined
}

/** Runs a reply's calls. The last result asks for the next request's ticket. */
async function answerCalls(
  run: AgentRun,
  toolbox: Toolbox,
  calls: ToolCall[],
  started: AllowedCall[],
): Promise<Ahead | undefined> {
  const { host, conversation, model } = run
  let ahead: Ahead | undefined
  await runCalls(run, toolbox, calls, {
    started,
    async finishLast(result) {
      const options = model.routed(requestOptions(run))
      const { news, ticket } = await host.commitResult(conversation.lastSeq, result, options)
      ahead = { news, reservation: ticket && { ticket, options } }
    },
  })
  return ahead
}

/**
 * What makes the entries that the model must get before its next request, if there are any.
 * A segment is a system prompt and a tool list. It is never edited: a new tool list starts another
 * segment, and a new mode is a message.
 */
async function segmentUpdates(
  run: AgentRun,
  toolbox: Toolbox,
): Promise<(() => Promise<EntryBody[]>) | undefined> {
  const { segment, planning, isPaused, settings } = run.conversation
  if (isPaused) return undefined
  // A fork keeps its parent's exact tool list in order to share its cache. Its own limits apply when it calls one.
  const tools = run.kind === 'fork' && segment ? segment.tools : await toolbox.specs()
  const hasNewTools = toolbox.areNew(tools, segment)
  const hasNewMode = planning !== (settings.mode === 'plan')
  if (!hasNewTools && !hasNewMode) return undefined
  return async () => [
    ...(hasNewTools ? [await nextSegment(run, toolbox, tools)] : []),
    ...(hasNewMode ? [planModeMessage(!planning, tools)] : []),
  ]
}

async function nextSegment(run: AgentRun, toolbox: Toolbox, tools: ToolSpec[]): Promise<SegmentEntry> {
  const { conversation, session, kind, definition } = run
  const { segment } = conversation
  const prompt = segment
    ? { system: segment.system, parts: segment.origins?.parts ?? [] }
    : await systemPrompt(run, (skill) => renderSkill(run, skill, ''))
  const { system, parts } = withServerInstructions(prompt, toolbox.serverInstructions(tools))
  const lead =
    segment?.origins?.lead ??
    (kind === 'lead' ? leadChoices(session.context, session.profile, definition) : undefined)
  return { kind: 'segment', system, tools, origins: { parts, lead, ...(await toolbox.origins()) } }
}

/** A late server's instructions can still be added, because its new tools invalidate the cache anyway. */
function withServerInstructions({ system, parts }: SystemPrompt, instructions: string[]): SystemPrompt {
  const added = instructions.filter((text) => !system.some((block) => block.includes(text)))
  if (added.length === 0) return { system, parts }
  return {
    system: [...system, added.join(PART_BREAK)],
    parts: [...parts, ...added.map(({ length }) => ({ kind: 'mcp', length }) as const)],
  }
}

function planModeMessage(planning: boolean, tools: ToolSpec[]): MessageEntry {
  const canExit = tools.some(({ name }) => name === 'ExitPlanMode')
  const whilePlanning = canExit ? 'told.planAndSubmit' : 'told.planAndAnswer'
  return { ...systemMessage(coded(planning ? whilePlanning : 'told.planOver')), planning }
}

function requestOptions({ conversation: { activeSkills }, session }: AgentRun): RequestOptions {
  return {
    model: session.modelId(activeSkills.findLast((skill) => skill.model)?.model),
    effort: activeSkills.findLast((skill) => skill.effort)?.effort,
  }
}

/** Asks the model for its next reply and commits it. It gives an outcome only if the agent cannot go on. */
async function requestReply(
  run: AgentRun,
  toolbox: Toolbox,
  compactor: Compactor,
  { news: { permissions }, reservation }: Ahead,
): Promise<Outcome | Ahead | undefined> {
  const { conversation, model, session, host, signal } = run
  const { segment, history, segmentStart, turn, uncachedPrefix } = conversation
  let ahead: Ahead | undefined
  if (!segment) throw new Error('The conversation has no system prompt.')
  const onResponse = uncachedPrefix ? await session.cacheWarming.takeTurn(uncachedPrefix, signal) : undefined
  try {
    const { failure, isInvalid, overflowed } = await model.request({
      options: requestOptions(run),
      reservation,
      yieldsToMail: !conversation.isPaused,
      build: (ticket) => model.encoder.encode(segment, history, segmentStart, ticket),
      settle: (answer, ticket) => interpret(answer, ticket.modelId, turn.invalidReplies),
      async commit(ticketId, report) {
        const { allowed, opening } = await judgeOpening(run, toolbox, report.entries, permissions)
        const { news, hasStarted } = await host.commitReply(conversation.lastSeq, ticketId, report, opening)
        ahead = { news, started: hasStarted ? allowed : [] }
      },
      onResponse,
    })
    if (overflowed) throw new ContextOverflow()
    turn.invalidReplies = isInvalid ? turn.invalidReplies + 1 : 0
    return failure === undefined ? ahead : { phase: 'failed', why: failure }
  } catch (error) {
    if (error instanceof MailWaiting) return undefined
    if (error instanceof ContextOverflow) return await compactor.compactAfterOverflow()
    const hasThinking = history
      .slice(segmentStart)
      .some((entry) => entry.kind === 'reply' && entry.content.some(isThinking))
    if (!(error instanceof ThinkingRefused && hasThinking)) throw error
    // Thinking from before a segment is not sent, so starting the same segment again drops it.
    await host.append([
      notice('info', coded('reply.thinkingDropped')),
      { kind: 'segment', system: segment.system, tools: segment.tools, origins: segment.origins },
    ])
    return undefined
  } finally {
    onResponse?.()
  }
}

/** Gives the outcome of a finished turn, unless a mention, a missing result or a Stop hook leaves more to do. */
async function endTurn(
  run: AgentRun,
  structured?: { output: string | undefined },
): Promise<Outcome | undefined> {
  const { host, conversation, hooks } = run
  const mention = startPendingMention(conversation)
  if (mention) {
    await host.append(mention)
    return undefined
  }
  if (await host.expectsWakeUp())
    return { phase: 'completed', result: structured?.output ?? conversation.report }
  if (structured && !structured.output) {
    await host.append([systemMessage(coded('told.giveStructuredOutput'))])
    return undefined
  }

  if (hooks.matching('Stop', undefined).length > 0) await host.awaitCheckpoint(false)
  const objection = await askStopHooks(run)
  if (objection !== undefined && hooks.haltReason === undefined) {
    if (conversation.turn.stopBlocks++ < MAX_STOP_BLOCKS) {
      await host.append([systemMessage(coded('told.hookObjects', { why: objection }))])
      return undefined
    }
    await host.append([notice('warning', coded('hook.overridden', { count: MAX_STOP_BLOCKS }))])
  }
  return { phase: 'completed', result: structured?.output ?? (await outputOf(run)) }
}

function outOfTurns(conversation: Conversation): Outcome {
  const note = `[It reached its limit of ${plural(conversation.turn.replies, 'turn')} (maxTurns), so this result is partial. A message resumes it.]`
  return { phase: 'completed', result: `${conversation.report}\n\n${note}`.trim() }
}

async function askStopHooks({ conversation, hooks, kind, depth }: AgentRun): Promise<Coded | undefined> {
  const { turn, report } = conversation
  const payload = { stop_hook_active: turn.stopBlocks > 0, last_assistant_message: report }
  if (depth > 0) return (await hooks.fire('SubagentStop', { match: hooks.agentType, payload })).blocked
  const { blocked } = await hooks.fire('Stop', { payload })
  return (
    blocked ?? (kind === 'teammate' ? (await hooks.fire('TeammateIdle', { payload })).blocked : undefined)
  )
}

function outputOf({ conversation, hooks, kind, definition }: AgentRun): Promise<string> | string {
  const { report, history } = conversation
  const extractor = kind === 'tool' ? definition?.outputExtractor : undefined
  if (!extractor) return report
  const payload = { output: report, history: toMessages(history, history.length) }
  return textFrom(hooks, { ...extractor, option: 'outputExtractor' }, 'output', payload)
}
