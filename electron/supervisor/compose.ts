import { availableParallelism, homedir } from 'node:os'
import type { Logger } from 'pino'
import type { Build } from '#shared/builds'
import type { AppInfo } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from '../client/data-folder'
import { Delegation } from './sessions/delegation'
import { Commands } from './agents/commands'
import { Lifecycle } from './agents/lifecycle'
import { Runs } from './agents/runs'
import { Sessions } from './sessions/sessions'
import { Views } from './agents/views'
import { WakeUps } from './agents/wake-ups'
import { Watch } from './agents/watch'
import { Archive } from './archive/archive'
import type { Housekeeping } from './archive/housekeeping'
import { Credentials } from './credentials/credentials'
import { Environments } from './credentials/environments'
import { Keychain } from './credentials/keychain'
import { Handover } from './daemon/handover'
import { AllowRules } from './inbox/always-allow'
import { Calls } from './inbox/calls'
import { Denials } from './inbox/denials'
import { Inbox } from './inbox/inbox'
import { notifyHooks } from './inbox/notifications'
import { Holds } from './insights/holds'
import { Inspector } from './insights/inspector'
import { Timelines } from './insights/timelines'
import { Reports } from './reports/reports'
import { Landing } from './landing/landing'
import { MergeQueue } from './landing/merge-queue'
import { Occupants } from './landing/occupants'
import { Publisher } from './landing/pulls/publisher'
import { PullTracker } from './landing/pulls/tracker'
import { Conflicts } from './landing/conflicts/conflicts'
import { Worktrees } from './landing/worktrees'
import { Gateway } from './machines/gateway'
import { Machines } from './machines/machines'
import { Requests } from './requests/requests'
import { Checkpoints } from './rewind/checkpoints'
import { OwnChanges } from './rewind/own-changes'
import { Rewinds } from './rewind/rewinds'
import { Adapters } from './runtimes/adapters'
import { Catalogue } from './runtimes/catalogue'
import { Connection } from './server/connection'
import { Feed } from './server/feed'
import { agentHandlers } from './server/handlers/agents'
import { archiveHandlers } from './server/handlers/archive'
import { commandHandlers } from './server/handlers/commands'
import { checkpointHandlers } from './server/handlers/checkpoints'
import { conflictHandlers } from './server/handlers/conflicts'
import { definitionHandlers } from './server/handlers/definitions'
import { folderHandlers } from './server/handlers/folders'
import { inboxHandlers } from './server/handlers/inbox'
import { keyHandlers } from './server/handlers/key'
import { machineHandlers, peerHandlers } from './server/handlers/machines'
import { mergeHandlers } from './server/handlers/merges'
import { messageHandlers } from './server/handlers/messages'
import { overviewHandlers } from './server/handlers/overview'
import { pullHandlers } from './server/handlers/pulls'
import { runtimeHandlers } from './server/handlers/runtimes'
import { sessionHandlers } from './server/handlers/sessions'
import { settingsHandlers } from './server/handlers/settings'
import { supervisorHandlers } from './server/handlers/supervisor'
import { teamHandlers } from './server/handlers/team'
import { terminalHandlers } from './server/handlers/terminals'
import { transcriptHandlers } from './server/handlers/transcript'
import { resumePicks, tryHandlers } from './server/handlers/tries'
import { usageHandlers } from './server/handlers/usage'
import { worktreeHandlers } from './server/handlers/worktrees'
import { Router } from './server/router'
import { Server } from './server/server'
import { FolderConfiguration } from './server/folder-configuration'
import { SettingsFile } from './settings/settings'
import { Brakes } from './spending/brakes'
import { Budgets } from './spending/budgets'
import { Ledger } from './spending/ledger'
import type { Store } from './store/store'
import { Mailbox } from './teams/mailbox'
import { TaskBoard } from './teams/task-board'
import { Teams } from './teams/teams'
import { Dispatcher } from './workers/dispatcher'
import { WorkerPool, type SpawnWorker } from './workers/pool'
import { workerServices } from './workers/services'
import { WorkerProcess } from './workers/worker-process'
import type { Modules } from './server/modules'
import { HookInstaller } from './terminals/hook-installer'
import { TerminalPrompts } from './terminals/prompts'

const DEFAULT_MAX_WORKERS = Math.max(2, Math.min(4, availableParallelism()))

interface Inputs {
  store: Store
  folder: DataFolder
  programs: string
  env: Environment
  log: Logger
  build: Build
  /** Called when a client asks the supervisor to shut down. */
  stop: () => void
  spawnWorker?: SpawnWorker
}

/** What the supervisor's start, handover and shutdown need of its modules. */
interface Composed {
  environments: Environments
  credentials: Credentials
  handover: Handover
  housekeeping: Housekeeping
  server: Server
  /** Applies Treeline's settings, now and whenever they change. */
  followSettings: () => void
  /** Resumes what the last supervisor left unfinished, and starts the background work. */
  resume: () => void
  /** Ends every run in the tick of the call. */
  close: (how: { forGood: boolean }) => Promise<void>
}

/** The composition root: the one place that makes the supervisor's modules and hands each what it needs. */
export function compose({ store, folder, programs, env, log, build, stop, spawnWorker }: Inputs): Composed {
  const settings = new SettingsFile(folder.settings)
  const environments = new Environments(env, store)
  const credentials = new Credentials(new Keychain(folder.root), environments, store)
  const commands = new Commands(store.secrets)
  const checkpoints = new Checkpoints({ store, folder, environments, env, log })
  const reports = new Reports({ store, folder, programs })
  const base = {
    store,
    reports,
    checkpoints,
    commands,
    folder,
    programs,
    log,
    settings,
    environments,
    credentials,
  }

  const runs = new Runs()
  const watch = new Watch(store)
  const lifecycle = new Lifecycle(store, runs)
  const ledger = new Ledger(store, settings)
  const budgets = new Budgets({ store, runs, watch, ledger, settings })
  const brakes = new Brakes({ store, runs, lifecycle, budgets, ledger })
  const handover = new Handover({ runs, watch, lifecycle })
  const views = new Views(store, runs)
  const teams = new Teams(store, lifecycle)
  const denials = new Denials(store, lifecycle)
  const inbox = new Inbox(store, lifecycle, budgets, denials)
  const worktrees = new Worktrees({ store, folder, environments, settings, log })
  const pullTracker = new PullTracker({ store, worktrees, environments, log })
  lifecycle.on('entering', ({ id }, phase) => {
    if (phase !== 'active') pullTracker.afterTurn(id)
  })
  const conflicts = new Conflicts(base)
  const requests = new Requests({ ...base, runs, budgets, ledger, handover })
  const pool = new WorkerPool(
    spawnWorker ?? ((services, onExit) => new WorkerProcess(services, { folder, environments, log }, onExit)),
    () => settings.current.maxWorkers ?? DEFAULT_MAX_WORKERS,
  )
  const adapters = new Adapters(folder.adapters)
  const catalogue = new Catalogue(settings, adapters, store.sessions)
  const sessions = new Sessions({ ...base, catalogue, lifecycle, teams, pool, worktrees })
  const configuration = new FolderConfiguration(store, sessions, pool)
  const calls = new Calls(store, runs, watch, settings, denials)
  const delegation = new Delegation({ store, lifecycle, worktrees, budgets, environments })
  const wakeUps = new WakeUps(store, lifecycle)
  const mailbox = new Mailbox(store, lifecycle)
  const tasks = new TaskBoard(store, lifecycle)
  const allowRules = new AllowRules({ store, pool, sessions, denials })
  const dispatcher = new Dispatcher({
    ...base,
    lifecycle,
    runs,
    watch,
    pool,
    sessions,
    requests,
    brakes,
    worktrees,
  })
  const ownChanges = new OwnChanges(store, checkpoints, reports)
  const rewinds = new Rewinds({ ...base, lifecycle, dispatcher })
  // Calls go both ways: the dispatcher calls workers through the pool, and workers call these services.
  pool.connect(
    workerServices({
      ...base,
      watch,
      ledger,
      brakes,
      runs,
      lifecycle,
      calls,
      denials,
      requests,
      delegation,
      wakeUps,
      dispatcher,
      mailbox,
      tasks,
      teams,
    }),
  )

  notifyHooks({ ...base, lifecycle, sessions, pool })
  const occupants = new Occupants({ store, commands, dispatcher, terminals: worktrees.terminals })
  const landing = new Landing({ ...base, worktrees, occupants, sessions, pool })
  const publisher = new Publisher({ store, worktrees, landing, tracker: pullTracker })
  const merges = new MergeQueue({ ...base, lifecycle, watch, worktrees, landing, dispatcher })

  const archive = new Archive({ ...base, pullTracker, worktrees, catalogue, runs, lifecycle, sessions, pool })
  const hookInstaller = new HookInstaller(folder, programs, log)
  const terminalPrompts = new TerminalPrompts(store, settings, log)
  archive.watcher.on('state', (id, state) => terminalPrompts.followState(id, state))
  const timelines = new Timelines({ store, views, reports, holds: new Holds(store, runs) })
  const inspector = new Inspector({ store, ledger, budgets, reports })

  const machines = new Machines({ ...base, build })
  const app = (): AppInfo => ({
    keySource: credentials.source,
    demo: env.TREELINE_DEMO === '1',
    home: homedir(),
    models: settings.current.models,
    spending: budgets.spending,
    machines: machines.list(),
  })
  const feed = new Feed(store, runs, views, app)
  const announceApp = (): void => feed.appChanged()
  credentials.on('change', announceApp)
  ledger.on('change', announceApp)
  budgets.on('change', announceApp)
  machines.on('status', announceApp).on('rows', (change) => feed.relay(change))

  const server = new Server()
  const modules: Modules = {
    ...base,
    ...{ build, stop, app, url: () => server.url, handover, pool, dispatcher, feed, views, watch, runs },
    ...{ rewinds, sessions, configuration, lifecycle, delegation, worktrees, teams, tasks, mailbox },
    ...{ ownChanges, publisher, pullTracker, landing, merges, conflicts, machines, catalogue },
    ...{ inbox, denials, allowRules, budgets, archive, inspector, timelines, hookInstaller, terminalPrompts },
  }
  const router = new Router(
    { store, feed, log, gateway: new Gateway(store, machines) },
    {
      ...agentHandlers(modules),
      ...archiveHandlers(modules),
      ...commandHandlers(modules),
      ...checkpointHandlers(modules),
      ...conflictHandlers(modules),
      ...definitionHandlers(modules),
      ...folderHandlers(modules),
      ...inboxHandlers(modules),
      ...keyHandlers(modules),
      ...machineHandlers(modules),
      ...mergeHandlers(modules),
      ...messageHandlers(modules),
      ...overviewHandlers(modules),
      ...peerHandlers(modules),
      ...pullHandlers(modules),
      ...runtimeHandlers(modules),
      ...sessionHandlers(modules),
      ...settingsHandlers(modules),
      ...supervisorHandlers(modules),
      ...teamHandlers(modules),
      ...terminalHandlers(modules),
      ...transcriptHandlers(modules),
      ...tryHandlers(modules),
      ...usageHandlers(modules),
      ...worktreeHandlers(modules),
    },
  )
  server.on(
    'client',
    (socket) => new Connection(socket, { store, runs, commands, views, feed, archive, log }, router),
  )
  handover.isServing = () => router.isBusy || merges.isBusy

  settings.follow((error) => {
    // The fault is shown when a session starts. Running sessions can still be watched and stopped.
    log.warn({ err: error }, 'kept the settings as they were')
  })

  return {
    environments,
    credentials,
    handover,
    housekeeping: archive.housekeeping,
    server,
    followSettings() {
      credentials.storedBaseUrl = settings.current.baseUrl
      // The defaults that replace a faulty file must not release a session that the user's own limits hold.
      if (settings.inspect().fault === null) budgets.applySettings()
      settings.on('change', () => {
        credentials.storedBaseUrl = settings.current.baseUrl
        budgets.applySettings()
        brakes.review()
        announceApp()
      })
    },
    resume() {
      rewinds.recover()
      dispatcher.resume()
      void landing.recover()
      merges.resume()
      resumePicks(modules).catch((error: unknown) => log.warn({ err: error }, 'could not finish a pick'))
      wakeUps.tick()
      terminalPrompts.cancelLeftovers()
      hookInstaller.start()
      archive.start()
      conflicts.start()
      machines.start()
      adapters.clearLeftovers()
      pool.warm()
    },
    async close(how) {
      handover.stop()
      wakeUps.stop()
      brakes.stop()
      terminalPrompts.handBackAll()
      archive.stop()
      pullTracker.close()
      settings.stopFollowing()
      await Promise.all([
        server.close(how),
        checkpoints.close(),
        merges.close(),
        landing.close(),
        dispatcher.close(),
        adapters.close(),
        conflicts.close(),
        reports.forget(),
        machines.close(),
      ])
      feed.flush()
    },
  }
}
