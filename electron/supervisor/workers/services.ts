import { once } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import type { AgentId } from '#shared/ids'
import { describeModel } from '#shared/models'
import { systemMessage, textOf } from '#shared/transcript'
import type { DataFolder } from '../../client/data-folder'
import type { Mail, RunSettings } from '../../runtimes/host'
import type { SupervisorApi } from '../../worker/protocol'
import type { Delegation } from '../agents/delegation'
import { handOff } from '../agents/handoffs'
import type { Lifecycle } from '../agents/lifecycle'
import { effectiveMode } from '../agents/permission-state'
import type { Runs } from '../agents/runs'
import { blankFile, blankSavedOutput } from '../agents/saved-output'
import { outlastingStorageFaults } from '../agents/until-stored'
import type { WakeUps } from '../agents/wake-ups'
import type { Watch } from '../agents/watch'
import type { Calls } from '../inbox/calls'
import type { Denials } from '../inbox/denials'
import type { Requests } from '../requests/requests'
import type { SettingsFile } from '../settings/settings'
import type { Ledger } from '../spending/ledger'
import type { Store } from '../store/store'
import type { Mailbox } from '../teams/mailbox'
import type { TaskBoard } from '../teams/task-board'
import type { Teams } from '../teams/teams'
import type { Dispatcher } from './dispatcher'
import { teamServices } from './team-services'

interface Dependencies {
  store: Store
  folder: DataFolder
  log: Logger
  settings: SettingsFile
  runs: Runs
  watch: Watch
  ledger: Ledger
  lifecycle: Lifecycle
  calls: Calls
  denials: Denials
  requests: Requests
  delegation: Delegation
  wakeUps: WakeUps
  dispatcher: Dispatcher
  mailbox: Mailbox
  tasks: TaskBoard
  teams: Teams
}

/** What workers may ask of the supervisor. Every call on behalf of a run first passes that run's fence. */
export function workerServices(deps: Dependencies): SupervisorApi {
  const { store, runs, lifecycle, calls, denials, requests, delegation, wakeUps, dispatcher } = deps

  function settingsOf(id: AgentId): RunSettings {
    const { model: modelId, effort } = store.agents.get(id)
    const { contextTokens: contextLimit } = describeModel(modelId, deps.settings.current.models)
    return { mode: effectiveMode(store.agents.lineage(id)), modelId, effort, contextLimit }
  }

  return outlastingStorageFaults(runs, {
    ...teamServices(deps),
    catchUp(ref, seq) {
      const { id } = runs.current(ref).agent
      return {
        entries: store.transcripts.after(id, seq),
        mail: store.mail.unread(id, 1)[0],
        now: settingsOf(id),
      }
    },
    receive(ref, known) {
      const { agent, signal } = runs.current(ref)
      const news = (): { mail: Mail | undefined; settings: RunSettings } | undefined => {
        const [mail] = store.mail.unread(agent.id, 1)
        const settings = settingsOf(agent.id)
        return mail || !isDeepStrictEqual(settings, known) ? { mail, settings } : undefined
      }
      return deps.watch.until(agent, signal, news, { blocks: false })
    },
    usage({ agentId: id, sessionId }, { contextTokens, ...used }) {
      const part = { ...used, cacheWrite1hTokens: 0, webSearches: 0, isFast: false, isUsOnly: false }
      store.transaction(() => {
        deps.ledger.charge({ id, sessionId }, [part], Date.now())
        if (contextTokens !== undefined) store.agents.update({ id, sessionId }, { contextTokens })
      })
    },
    child(ref, child, key) {
      dispatcher.follow(delegation.addReported(store.agents.get(runs.current(ref).agent.id), child), key)
    },
    remember(ref, { outsideId, capabilities }) {
      const { agent } = runs.current(ref)
      store.transaction(() => {
        if (outsideId) store.agents.update(agent, { outsideId })
        if (capabilities) store.sessions.update(agent.sessionId, { capabilities })
      })
    },
    deliver(ref, { id, letter }, entries) {
      const { agent } = runs.current(ref)
      store.transaction(() => {
        // The user may have withdrawn it while its hooks ran.
        if (!store.mail.remove(agent, id)) return
        store.transcripts.append(agent, entries)
        if (letter.kind === 'replay') denials.replayDelivered(agent, letter.itemId, entries)
      })
    },
    append(ref, entries) {
      const { agent } = runs.current(ref)
      store.transaction(() => {
        store.transcripts.append(agent, entries)
      })
    },
    expectsWakeUp: (ref) => lifecycle.expectsWakeUp(runs.current(ref).agent.id),

    beginRequest: (ref, wish) => requests.begin(runs.current(ref), wish),
    responded(_ref, ticketId) {
      requests.responded(ticketId)
    },
    stream(ref, delta) {
      runs.stream(runs.current(ref), delta)
    },
    endRequest(_ref, ticketId, report) {
      requests.end(ticketId, report)
    },

    permissionState: (ref, callId) => calls.permissionState(runs.current(ref).agent, callId),
    ask: (ref, callId, prompt) => calls.ask(runs.current(ref), callId, prompt),
    deny(ref, callId, denial) {
      calls.deny(runs.current(ref).agent, callId, denial)
    },
    startCall(ref, callId) {
      calls.start(runs.current(ref).agent, callId)
    },
    finishCall(ref, result) {
      calls.finish(runs.current(ref).agent, result)
      blankSavedOutput(deps, ref.sessionId, textOf(result.content))
    },
    awaitResult: (ref, callId) => calls.awaitResult(runs.current(ref), callId),

    delegate: (ref, callId, assignment) => delegation.start(runs.current(ref), callId, assignment),
    consult(ref, callId, request) {
      store.transaction(() => {
        calls.consult(runs.current(ref).agent, callId, request)
        if (request.type === 'plan') deps.teams.planSubmitted(ref.agentId, request.input.plan)
      })
    },
    handOff(ref, { definition, model }, entries) {
      const agent = store.agents.get(runs.current(ref).agent.id)
      handOff(store, agent, { definition, model: model ?? agent.model }, entries)
    },
    async stopAgent(ref, id) {
      const { agent, signal } = runs.current(ref)
      const outcome = delegation.stopDescendant(agent.id, id)
      // If the caller is stopped meanwhile, its own ending is part of what it would be waiting for.
      if (!signal.aborted) await Promise.race([dispatcher.quiet(ref.sessionId), once(signal, 'abort')])
      return outcome
    },
    enterPlanMode(ref) {
      const agent = store.agents.get(runs.current(ref).agent.id)
      if (agent.permissionMode === 'plan') return
      store.agents.update(agent, { permissionMode: 'plan', modeBeforePlan: agent.permissionMode })
    },
    scheduleWakeUp(ref, at, text) {
      wakeUps.schedule(runs.current(ref).agent, systemMessage(text), at)
    },

    entriesAfter: (agentId, seq) => store.transcripts.after(agentId, seq),
    withhold(_agentId, env) {
      store.secrets.addEnvironment(env)
    },
    outputSaved(_agentId, path) {
      void blankFile(deps, path)
    },
    commandsChanged(agentId, running) {
      dispatcher.commandsChanged(store.agents.get(agentId), running)
    },
    tell(agentId, text) {
      const agent = store.agents.get(agentId)
      blankSavedOutput(deps, agent.sessionId, text)
      const letter = systemMessage(text)
      // An agent that the user interrupted, or that failed, is not started again by a command.
      if (agent.phase === 'stopped' || agent.phase === 'failed') store.mail.post(agent, letter)
      else lifecycle.post(agent, letter)
    },
    note(agentId, entry) {
      const agent = store.agents.get(agentId)
      store.transcripts.append(agent, [entry])
    },
  })
}
