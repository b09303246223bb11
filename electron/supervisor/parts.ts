import { availableParallelism, homedir } from 'node:os'
import type { Logger } from 'pino'
import type { Build } from '#shared/builds'
import type { AppInfo } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from '../client/data-folder'
import type { Store } from './store/store'
import { Calls } from './inbox/calls'
import { Delegation } from './agents/delegation'
import { Lifecycle } from './agents/lifecycle'
import { Runs } from './agents/runs'
import { WakeUps } from './agents/wake-ups'
import { Worktrees } from './landing/worktrees'
import { AlwaysAllowing } from './inbox/always-allow'
import { Archive } from './archive/archive'
import { Credentials } from './credentials/credentials'
import { Environments } from './credentials/environments'
import { Contexts } from './agents/contexts'
import { Feed } from './server/feed'
import { Inbox } from './inbox/inbox'
import { Keychain } from './credentials/keychain'
import { Requests } from './requests/requests'
import { Sessions } from './agents/sessions'
import { SettingsFile } from './settings/settings'
import { Budgets } from './spending/budgets'
import { Ledger } from './spending/ledger'
import { Mailbox } from './teams/mailbox'
import { TaskBoard } from './teams/task-board'
import { Teams } from './teams/teams'
import { Handover } from './daemon/handover'
import { Views } from './agents/views'
import { Watch } from './agents/watch'
import { Dispatcher } from './workers/dispatcher'
import { WorkerPool } from './workers/pool'
import { workerServices } from './workers/services'
import { WorkerProcess } from './workers/worker-process'

const DEFAULT_MAX_WORKERS = Math.max(2, Math.min(4, availableParallelism()))

/** Every module of the supervisor, for the two that face outward: the server and the workers' services. */
export interface Parts {
  store: Store
  folder: DataFolder
  log: Logger
  build: Build
  handover: Handover
  settings: SettingsFile
  environments: Environments
  credentials: Credentials
  contexts: Contexts
  watch: Watch
  runs: Runs
  lifecycle: Lifecycle
  worktrees: Worktrees
  ledger: Ledger
  budgets: Budgets
  requests: Requests
  pool: WorkerPool
  teams: Teams
  inbox: Inbox
  sessions: Sessions
  views: Views
  app: () => AppInfo
  calls: Calls
  delegation: Delegation
  wakeUps: WakeUps
  mailbox: Mailbox
  tasks: TaskBoard
  alwaysAllowing: AlwaysAllowing
  dispatcher: Dispatcher
  archive: Archive
  feed: Feed
}

/** Wires the supervisor's modules together. Each declares what it needs, which must be made before it. */
export function assemble(
  store: Store,
  folder: DataFolder,
  env: Environment,
  log: Logger,
  build: Build,
): Parts {
  const settings = new SettingsFile(folder.settings)
  const environments = new Environments(env, store)
  const credentials = new Credentials(new Keychain(folder.root), environments, store)
  const basics = { store, folder, log, build, settings, environments, credentials }

  const runs = new Runs()
  const watch = new Watch(store)
  const lifecycle = new Lifecycle(store, runs)
  const ledger = new Ledger(store, settings)
  const budgets = new Budgets({ store, runs, watch, ledger, settings })
  const handover = new Handover({ runs, watch, lifecycle })
  const core = {
    ...basics,
    runs,
    watch,
    lifecycle,
    ledger,
    budgets,
    handover,
    contexts: new Contexts(basics),
    views: new Views(store, runs),
    teams: new Teams(store, lifecycle),
    inbox: new Inbox(store, lifecycle, budgets),
    worktrees: new Worktrees(basics),
    requests: new Requests({ ...basics, runs, budgets, ledger, handover }),
    pool: new WorkerPool(
      (onExit) => new WorkerProcess(workerServices(parts), basics, onExit),
      () => settings.current.maxWorkers ?? DEFAULT_MAX_WORKERS,
    ),
  }

  const app = (): AppInfo => ({
    keySource: credentials.source,
    demo: env.TREELINE_DEMO === '1',
    home: homedir(),
    models: settings.current.models,
    spending: budgets.spending,
  })
  const sessions = new Sessions(core)
  const parts: Parts = {
    ...core,
    app,
    sessions,
    calls: new Calls(store, runs, watch, settings),
    delegation: new Delegation(core),
    wakeUps: new WakeUps(store, lifecycle),
    mailbox: new Mailbox(store, lifecycle),
    tasks: new TaskBoard(store, lifecycle),
    alwaysAllowing: new AlwaysAllowing(core),
    dispatcher: new Dispatcher(core),
    archive: new Archive({ ...core, sessions }),
    feed: new Feed(store, runs, core.views, app),
  }
  const announceApp = (): void => {
    parts.feed.appChanged()
  }
  credentials.on('change', announceApp)
  ledger.on('change', announceApp)
  budgets.on('change', announceApp)
  return parts
}
