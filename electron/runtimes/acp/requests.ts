// What an agent asks of the user: permission, approval of a plan, and answers.
import { randomUUID } from 'node:crypto'
import type {
  CreateElicitationResponse,
  ElicitationFormMode,
  PermissionOptionKind,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable'
import { codedOf } from '#shared/errors'
import { coded, word, type Coded } from '#shared/language/coded'
import { callLabel } from '#shared/tool-calls'
import { textOf, textResult, type ResultEntry } from '#shared/transcript'
import type { Consultation } from '../host'
import { callOf, contentOf, previewOf } from './calls'
import type { Connection } from './connection'
import { refusalMayEndTurn } from './extensions'
import { contentFor, fieldsOf } from './questions'
import type { OpenCall, Recorder, Run } from './recorder'
import { decideRequest, type Judge } from './rules'

export interface RequestContext {
  connection: Connection
  judge: Judge
  recorderOf: (sessionId: string) => Promise<Recorder | undefined>
  /** The protocol's answers hold no words, so the user's note goes to the lead as a message. */
  tell: (note: Coded) => Promise<void>
  /** A refusal is about to be sent that may end the turn. If it does end the lead's, the lead is told `goOn`. */
  refusing: (recorder: Recorder, goOn?: Coded) => void
  /** A request is over, and with no prompt open the agent may say nothing more. */
  answered: (recorder: Recorder) => void
}

interface Asking {
  recorder: Recorder
  run: Run
  call: OpenCall
  isApart: boolean
}

const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } }

export async function requestPermission(
  context: RequestContext,
  { sessionId, toolCall, options }: RequestPermissionRequest,
  withdrawn: AbortSignal,
): Promise<RequestPermissionResponse> {
  // The options that last are never chosen: they may change the agent's mode or its settings files.
  const choose = (kind: PermissionOptionKind): RequestPermissionResponse => {
    const option = options.find((each) => each.kind === kind)
    return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED
  }
  const isAllowed = await answer(context, sessionId, toolCall, withdrawn, async (asking) => {
    const { report, id } = asking.call
    const once = options.find(({ kind }) => kind === 'allow_once')
    if (!once) {
      const why = coded('acp.onlyAlways', { agent: context.judge.title })
      const { input } = callOf(report, context.judge.agent.cwd)
      await asking.run.host.deny(id, { input, cause: 'mode', why })
      return false
    }
    const { plan } = report.input
    const isPlan =
      report.name === 'ExitPlanMode' || (report.kind === 'switch_mode' && typeof plan === 'string')
    if (!isPlan) return permit(context, asking, once.name, refusalMayEndTurn(options))
    const input = { plan: typeof plan === 'string' ? plan : textOf(report.content.map(contentOf)) }
    const { status, note } = await consult(asking, { type: 'plan', input })
    if (status !== 'ok') context.refusing(asking.recorder)
    if (note) await context.tell(coded(status === 'ok' ? 'acp.planApproved' : 'acp.planRefused', { note }))
    return status === 'ok'
  })
  return isAllowed === undefined ? CANCELLED : choose(isAllowed ? 'allow_once' : 'reject_once')
}

export async function askQuestions(
  context: RequestContext,
  form: ElicitationFormMode & { message: string },
  withdrawn: AbortSignal,
): Promise<CreateElicitationResponse> {
  if (!('sessionId' in form)) return { action: 'decline' }
  const fields = fieldsOf(form.message, form.requestedSchema)
  const input = { questions: fields.map(({ question }) => question) }
  const call = {
    toolCallId: form.toolCallId ?? randomUUID(),
    name: 'AskUserQuestion',
    kind: 'other',
    rawInput: input,
  } as const
  const response = await answer(
    context,
    form.sessionId,
    call,
    withdrawn,
    async (asking): Promise<CreateElicitationResponse> => {
      const { answers, note } = await consult(asking, { type: 'question', input })
      if (note) await context.tell(coded('acp.notAnswered', { note }))
      const content = answers && contentFor(fields, answers)
      return content ? { action: 'accept', content } : { action: 'decline' }
    },
  )
  return response ?? { action: 'cancel' }
}

/** Stores the call, and waits for `work` without holding up other messages. Undefined if nobody is to answer. */
async function answer<T>(
  { connection, recorderOf, answered }: RequestContext,
  sessionId: string,
  toolCall: ToolCallUpdate,
  withdrawn: AbortSignal,
  work: (asking: Asking) => Promise<T>,
): Promise<T | undefined> {
  const asking = await connection.inOrder(async () => {
    const recorder = await recorderOf(sessionId)
    return recorder?.write(async (run) => ({
      recorder,
      run,
      ...(await recorder.callAskedAbout(run.host, toolCall)),
    }))
  })
  if (!asking) return undefined
  const { run, call, recorder, isApart } = asking
  const withdraw = (): void => {
    if (!recorder.isOpen(call)) return
    recorder.forget(call)
    run.host
      .finishCall(textResult(call.id, 'interrupted', word(coded('acp.withdrawn'))))
      .catch(() => undefined)
  }
  withdrawn.addEventListener('abort', withdraw)
  try {
    withdrawn.throwIfAborted()
    return await work(asking)
  } catch (error) {
    if (withdrawn.aborted) withdraw()
    // An error is to be expected only if the call has been closed meanwhile.
    if (!run.signal.aborted && recorder.isOpen(call)) connection.fail(codedOf(error))
    return undefined
  } finally {
    withdrawn.removeEventListener('abort', withdraw)
    // Only a call that was allowed to run is still waiting for its result.
    if (isApart || call.stage !== 'started') recorder.forget(call)
    answered(recorder)
  }
}

async function permit(
  context: RequestContext,
  asking: Asking,
  option: string,
  mayEndTurn: boolean,
): Promise<boolean> {
  const { call: open, run, recorder, isApart } = asking
  const { host } = run
  const { report, id } = open
  const { cwd } = context.judge.agent
  const call = callOf(report, cwd)
  const refuse = async (note?: string): Promise<false> => {
    const label = callLabel(call, cwd)
    if (mayEndTurn) context.refusing(recorder, note ? undefined : coded('acp.goOnWithout', { call: label }))
    if (note) await context.tell(coded('acp.callRefused', { call: label, note }))
    return false
  }
  for (;;) {
    const decision = await decideRequest({ call, report, option }, await host.permissions(), context.judge)
    // A file that a rule protects is not read even for a preview.
    const isProtected = decision.decision === 'deny' && decision.cause === 'rule'
    const diff = (open.preview = isProtected ? undefined : await previewOf(report, cwd))
    if (decision.decision === 'allow') break
    const { why, grants = [] } = decision
    const prompt = { input: call.input, why, grants, diff }
    if (decision.decision === 'deny') {
      await host.deny(id, { ...prompt, cause: decision.cause })
      return refuse()
    }
    const verdict = await host.ask(id, prompt)
    if (verdict === 'allowed') break
    if (verdict !== 'reconsider') return refuse((await host.awaitResult(id)).note)
  }
  await recorder.start(host, open)
  if (isApart) await host.finishCall(textResult(id, 'ok', word(coded('acp.allowed'))))
  return true
}

/** In `dontAsk` nobody is there to answer, so the call is denied. */
async function consult({ run, call }: Asking, request: Consultation): Promise<ResultEntry> {
  if ((await run.host.permissions()).mode === 'dontAsk') {
    const tool = request.type === 'plan' ? 'ExitPlanMode' : 'AskUserQuestion'
    const why = coded('gate.dontAsk', { why: coded('gate.needsAnswer', { tool }) })
    await run.host.deny(call.id, { input: request.input, cause: 'mode', why })
  } else {
    await run.host.consult(call.id, request)
  }
  return run.host.awaitResult(call.id)
}
