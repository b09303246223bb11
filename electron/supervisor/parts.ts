import { availableParallelism, homedir } from 'node:os'
import type { Logger } from 'pino'
import type { AppInfo } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from '../local/data-folder'
import type { Store } from '../store/store'
import { Calls } from './agents/calls'
import { Delegation } from './agents/delegation'
import { Lifecycle } from './agents/lifecycle'
import { Runs } from './agents/runs'
import { WakeUps } from './agents/wake-ups'
import { Worktrees } from './agents/worktrees'
import { Archive } from './archive/archive'
import { Budgets } from './budgets'
import { Credentials } from './credentials'
import { Environments } from './environments'
import { Facts } from './facts'
import { Feed } from './feed'
import { Inbox } from './inbox'
import { Keychain } from './keychain'
import { Requests } from './requests'
import { Sessions } from './sessions'
import { SettingsFile } from './settings'
import { Mailbox } from './teams/mailbox'
import { TaskBoard } from './teams/task-board'
import { Teams } from './teams/teams'
import { Views } from './views'
import { Watch } from './watch'
import { Dispatcher } from './workers/dispatcher'
import { WorkerPool } from './workers/pool'
import { workerServices } from './workers/services'
import { WorkerProcess } from './workers/worker-process'

const DEFAULT_MAX_WORKERS = Math.max(2, Math.min(4, availableParallelism()))

export interface Parts {
  store: Store
  folder: DataFolder
  log: Logger
  settings: SettingsFile
  environments: Environments
  credentials: Credentials
  runs: Runs
  lifecycle: Lifecycle
  calls: Calls
  requests: Requests
  delegation: Delegation
  wakeUps: WakeUps
  inbox: Inbox
  mailbox: Mailbox
  tasks: TaskBoard
  teams: Teams
  watch: Watch
  sessions: Sessions
  pool: WorkerPool
  dispatcher: Dispatcher
  views: Views
  feed: Feed
  archive: Archive
  app: () => AppInfo
}

/** Wires the supervisor's modules together. Each is given only what is made before it. */
export function assemble(store: Store, folder: DataFolder, env: Environment, log: Logger): Parts {
  const settings = new SettingsFile(folder.settings)
  const environments = new Environments(env)
  const credentials = new Credentials(new Keychain(folder.root), environments)
  const facts = new Facts({ store, folder, environments, settings })
  const watch = new Watch(store)
  const runs = new Runs()
  const lifecycle = new Lifecycle(store)
  const worktrees = new Worktrees(store, environments, log)
  const budgets = new Budgets(store, watch, settings)
  const requests = new Requests({ store, runs, budgets, credentials, environments, settings })
  const pool = new WorkerPool(
    (onExit) => new WorkerProcess(workerServices(parts), env, log, onExit),
    () => settings.current.maxWorkers ?? DEFAULT_MAX_WORKERS,
  )
  const teams = new Teams(store, lifecycle)
  const views = new Views(store, runs)
  const app = (): AppInfo => ({
    keySource: credentials.source,
    demo: env.TREELINE_DEMO === '1',
    home: homedir(),
    models: settings.current.models,
  })
  const sessions = new Sessions({
    store,
    lifecycle,
    teams,
    pool,
    facts,
    worktrees,
    credentials,
    environments,
    settings,
  })
  const parts: Parts = {
    ...{
      store,
      folder,
      log,
      settings,
      environments,
      credentials,
      runs,
      lifecycle,
      requests,
      pool,
      views,
      app,
    },
    calls: new Calls(store, runs, watch, settings),
    delegation: new Delegation({ store, lifecycle, worktrees, environments, settings }),
    watch,
    teams,
    mailbox: new Mailbox(store, lifecycle),
    tasks: new TaskBoard(store, lifecycle),
    wakeUps: new WakeUps(store, lifecycle),
    inbox: new Inbox(store, lifecycle, budgets),
    sessions,
    dispatcher: new Dispatcher({
      store,
      lifecycle,
      runs,
      pool,
      facts,
      requests,
      worktrees,
      credentials,
      log,
    }),
    archive: new Archive({ store, folder, log, settings, environments, runs, lifecycle, sessions, pool }),
    feed: new Feed(store, runs, views, app),
  }
  credentials.on('change', () => {
    parts.feed.appChanged()
  })
  return parts
}
