import type { Build } from '#shared/builds'
import type { AppInfo } from '#shared/protocol'
import type { DataFolder } from '../../client/data-folder'
import type { Commands } from '../agents/commands'
import type { Lifecycle } from '../agents/lifecycle'
import type { Runs } from '../agents/runs'
import type { Views } from '../agents/views'
import type { Watch } from '../agents/watch'
import type { Archive } from '../archive/archive'
import type { Credentials } from '../credentials/credentials'
import type { Environments } from '../credentials/environments'
import type { Handover } from '../daemon/handover'
import type { AllowRules } from '../inbox/always-allow'
import type { Denials } from '../inbox/denials'
import type { Inbox } from '../inbox/inbox'
import type { Inspector } from '../insights/inspector'
import type { Timelines } from '../insights/timelines'
import type { Reports } from '../reports/reports'
import type { Landing } from '../landing/landing'
import type { MergeQueue } from '../landing/merge-queue'
import type { Publisher } from '../landing/pulls/publisher'
import type { PullTracker } from '../landing/pulls/tracker'
import type { Conflicts } from '../landing/conflicts/conflicts'
import type { Worktrees } from '../landing/worktrees'
import type { Checkpoints } from '../rewind/checkpoints'
import type { OwnChanges } from '../rewind/own-changes'
import type { Rewinds } from '../rewind/rewinds'
import type { Machines } from '../machines/machines'
import type { Delegation } from '../sessions/delegation'
import type { Catalogue } from '../runtimes/catalogue'
import type { Sessions } from '../sessions/sessions'
import type { SettingsFile } from '../settings/settings'
import type { Budgets } from '../spending/budgets'
import type { Store } from '../store/store'
import type { Mailbox } from '../teams/mailbox'
import type { TaskBoard } from '../teams/task-board'
import type { Teams } from '../teams/teams'
import type { HookInstaller } from '../terminals/hook-installer'
import type { TerminalPrompts } from '../terminals/prompts'
import type { Dispatcher } from '../workers/dispatcher'
import type { WorkerPool } from '../workers/pool'
import type { Feed } from './feed'
import type { FolderConfiguration } from './folder-configuration'

/** What the protocol's handlers call. Only they see the whole of it: each module is given just what it needs. */
export interface Modules {
  allowRules: AllowRules
  app: () => AppInfo
  archive: Archive
  budgets: Budgets
  build: Build
  catalogue: Catalogue
  commands: Commands
  checkpoints: Checkpoints
  configuration: FolderConfiguration
  conflicts: Conflicts
  credentials: Credentials
  delegation: Delegation
  denials: Denials
  dispatcher: Dispatcher
  environments: Environments
  feed: Feed
  folder: DataFolder
  handover: Handover
  hookInstaller: HookInstaller
  inbox: Inbox
  inspector: Inspector
  landing: Landing
  lifecycle: Lifecycle
  machines: Machines
  mailbox: Mailbox
  merges: MergeQueue
  ownChanges: OwnChanges
  pool: WorkerPool
  reports: Reports
  rewinds: Rewinds
  publisher: Publisher
  pullTracker: PullTracker
  runs: Runs
  sessions: Sessions
  settings: SettingsFile
  stop: () => void
  store: Store
  tasks: TaskBoard
  teams: Teams
  terminalPrompts: TerminalPrompts
  timelines: Timelines
  url: () => string
  views: Views
  watch: Watch
  worktrees: Worktrees
}
