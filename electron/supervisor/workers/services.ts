import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import { coded } from '#shared/language/coded'
import { systemMessage } from '#shared/transcript'
import type { DataFolder } from '../../client/data-folder'
import type { Mail, RunSettings } from '../../runtimes/host'
import type { RunRef, SupervisorApi } from '../../worker/protocol'
import { blankFile } from './saved-output'
import { retryingStorageErrors } from './until-stored'
import type { Commands } from '../agents/commands'
import type { Run } from '../agents/runs'
import type { Watch } from '../agents/watch'
import type { Denials } from '../inbox/denials'
import type { Brakes } from '../spending/brakes'
import type { Ledger } from '../spending/ledger'
import {
  changeMode,
  finishCall,
  nativeServices,
  runSettings,
  type NativeDependencies,
} from './native-services'

interface Dependencies extends NativeDependencies {
  folder: DataFolder
  log: Logger
  watch: Watch
  denials: Denials
  ledger: Ledger
  brakes: Brakes
  commands: Commands
}

/** The supervisor's side of `Host` and `SessionHost`. `runs.current` rejects a call from a run that is over. */
export function workerServices(deps: Dependencies): SupervisorApi {
  const { store, runs, lifecycle, calls, denials, delegation, dispatcher, brakes, checkpoints } = deps

  /** An outside agent goes on as soon as it has the user's answer. */
  async function whenReleased<T>(ref: RunRef, answer: (run: Run) => Promise<T>): Promise<T> {
    const run = runs.current(ref)
    const given = await answer(run)
    await brakes.released(run)
    return given
  }

  return retryingStorageErrors(runs, {
    ...nativeServices(deps),

    showDrafts(drafts) {
      for (const [{ id, agentId }, delta] of drafts) {
        const run = runs.of(agentId)
        if (run?.ref.id === id) runs.stream(run, delta)
      }
    },

    receive(ref, known, knownMailId) {
      const { agent, signal } = runs.current(ref)
      const news = (): { mail: Mail | undefined; settings: RunSettings } | undefined => {
        const [mail] = store.mail.unread(agent.id, 1)
        const settings = runSettings(deps, agent.id)
        return mail?.id !== knownMailId || !isDeepStrictEqual(settings, known)
          ? { mail, settings }
          : undefined
      }
      return deps.watch.until(agent, signal, news, { blocks: false })
    },
    async deliver(ref, { id, message }, entries) {
      const run = runs.current(ref)
      const { agent } = run
      const isUsers = message.kind === 'message' && message.origin === 'user'
      const moment = isUsers ? checkpoints.prepare(run) : undefined
      // An outside agent acts on a message without asking first.
      if (!store.sessions.get(agent.sessionId).capabilities.modelRequests)
        await checkpoints.beforeActing(run, { isForMessage: isUsers })
      runs.current(ref)
      return store.transaction(() => {
        // The user may have withdrawn it while its hooks ran.
        if (!store.mail.remove(agent, id)) return false
        if (moment) checkpoints.anchor(run, moment, entries)
        store.transcripts.append(agent, entries)
        if (message.kind === 'replay') denials.replayDelivered(agent, message.itemId, entries)
        return true
      })
    },
    offer: (ref, { id }) => store.mail.markOffered(runs.current(ref).agent, id),
    putBack(ref, { id }) {
      store.mail.requeue(runs.current(ref).agent, id)
    },

    append(ref, entries) {
      const run = runs.current(ref)
      store.transaction(() => store.transcripts.append(run.agent, entries))
      if (entries.some(({ kind }) => kind === 'reply')) runs.stream(run, null)
    },
    stream(ref, delta) {
      runs.stream(runs.current(ref), delta)
    },
    async startCall(ref, callId, input, reach) {
      if (reach) await checkpoints.cover(runs.current(ref), reach)
      calls.start(runs.current(ref).agent, callId, input)
    },
    showOutput(ref, callId, patch, awaitsHooks = false) {
      runs.showOutput(runs.current(ref), callId, store.secrets.blankOutput(patch), awaitsHooks)
    },
    finishCall(ref, result) {
      finishCall(deps, runs.current(ref), result)
    },
    abandonCalls(ref, why) {
      store.transaction(() => {
        lifecycle.closeCalls(runs.current(ref).agent, why)
      })
    },

    permissions: (ref) => calls.permissionState(runs.current(ref).agent, null),
    ask: (ref, callId, prompt) => whenReleased(ref, (run) => calls.ask(run, callId, prompt)),
    deny(ref, callId, denial) {
      const { agent, outputs } = runs.current(ref)
      calls.deny(agent, callId, denial)
      outputs.delete(callId)
    },
    consult(ref, callId, request) {
      store.transaction(() => {
        calls.consult(runs.current(ref).agent, callId, request)
        if (request.type === 'plan') deps.teams.planSubmitted(ref.agentId, request.input.plan)
      })
    },
    awaitResult: (ref, callId) => whenReleased(ref, (run) => calls.awaitResult(run, callId)),

    usage({ agentId: id, sessionId }, { contextTokens, total, ...used }) {
      const part = { ...used, cacheWrite1hTokens: 0, webSearches: 0, isFast: false, isUsOnly: false }
      store.transaction(() => {
        deps.ledger.charge({ id, sessionId }, [part], Date.now())
        if (contextTokens !== undefined) store.agents.update({ id, sessionId }, { contextTokens })
        if (total) store.agents.updateBrief(id, { ...store.agents.brief(id), reportedTotal: total })
      })
    },
    child(ref, child, key) {
      dispatcher.follow(delegation.addReported(store.agents.get(runs.current(ref).agent.id), child), key)
    },
    remember(ref, { outsideId, capabilities, offer, settings = {}, contextTokens, background }) {
      const { agent } = runs.current(ref)
      store.transaction(() => {
        if (outsideId) store.agents.update(agent, { outsideId })
        if (settings.modelId) store.agents.update(agent, { model: settings.modelId })
        if (settings.effort !== undefined) store.agents.update(agent, { effort: settings.effort })
        if (settings.mode) changeMode(store, agent.id, settings.mode)
        if (contextTokens !== undefined) store.agents.update(agent, { contextTokens })
        if (background) store.agents.update(agent, { background })
        if (capabilities) store.sessions.update(agent.sessionId, { capabilities })
        if (offer) store.sessions.setOffer(agent.sessionId, offer)
        if (offer?.limits.length)
          deps.ledger.setPlan({ runtime: store.sessions.get(agent.sessionId).runtime, limits: offer.limits })
      })
    },

    entriesAfter: (agentId, seq) => store.transcripts.pageAfter(agentId, seq),
    withhold(_agentId, env) {
      store.secrets.addEnvironment(env)
    },
    outputSaved(_agentId, path) {
      void blankFile(deps, path)
    },
    commandsChanged(agentId, running) {
      dispatcher.commandsChanged(store.agents.get(agentId), running)
    },
    commandProgress(agentId, id, progress) {
      deps.commands.progress(agentId, id, progress)
    },
    blocked(agentId, callId, denial) {
      store.transaction(() =>
        store.items.open(store.agents.get(agentId), { ...denial, type: 'denial', callId, tool: 'Bash' }),
      )
    },
    tell(agentId, text) {
      const agent = store.agents.get(agentId)
      const message = systemMessage(text)
      // An agent that the user interrupted, or that failed, is not started again by a command.
      if (agent.phase === 'stopped' || agent.phase === 'failed') store.mail.post(agent, message)
      else lifecycle.post(agent, message)
    },
    wake(rootId, outsideId) {
      const agent = store.agents.subtree(rootId).find((each) => each.outsideId === outsideId)
      if (!agent || agent.phase === 'stopped' || agent.phase === 'failed') return false
      const isHeld = brakes.holds(agent.sessionId)
      if (!isHeld) lifecycle.wake(agent.id)
      else if (agent.id === rootId && agent.phase !== 'active')
        lifecycle.post(agent, systemMessage(coded('told.goOn')))
      return !isHeld
    },
    note(agentId, entry) {
      const agent = store.agents.get(agentId)
      store.transcripts.append(agent, [entry])
    },
  })
}
