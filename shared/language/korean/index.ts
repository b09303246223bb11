import { common } from './common'
import { composer } from './composer'
import { connection } from './connection'
import { controls } from './controls'
import { customising } from './customising'
import { desktop } from './desktop'
import { environments } from './environments'
import { faults } from './faults'
import { inbox } from './inbox'
import { insights } from './insights'
import { runtimes } from './runtimes'
import { transcript } from './transcript'
import { unread } from './unread'
import { usage } from './usage'
import { workspace } from './workspace'
import { worktrees } from './worktrees'

export const KOREAN = {
  ...common,
  ...composer,
  ...connection,
  ...controls,
  ...customising,
  ...desktop,
  ...environments,
  ...faults,
  ...inbox,
  ...insights,
  ...runtimes,
  ...transcript,
  ...unread,
  ...usage,
  ...workspace,
  ...worktrees,
}
