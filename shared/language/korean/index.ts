import { commands } from './commands'
import { common } from './common'
import { conflicts } from './conflicts'
import { customising } from './customising'
import { desktop } from './desktop'
import { inbox } from './inbox'
import { insights } from './insights'
import { pulls } from './pulls'
import { merging } from './merging'
import { review } from './review'
import { rewind } from './rewind'
import { machines } from './machines'
import { runtimes } from './runtimes'
import { sandbox } from './sandbox'
import { terminals } from './terminals'
import { transcript } from './transcript'
import { unattended } from './unattended'
import { usage } from './usage'
import { workspace } from './workspace'

export const KOREAN = {
  ...commands,
  ...common,
  ...conflicts,
  ...customising,
  ...desktop,
  ...inbox,
  ...insights,
  ...pulls,
  ...merging,
  ...review,
  ...rewind,
  ...machines,
  ...runtimes,
  ...sandbox,
  ...terminals,
  ...transcript,
  ...unattended,
  ...usage,
  ...workspace,
}
