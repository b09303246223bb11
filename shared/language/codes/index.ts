import * as acp from './acp'
import * as commands from './commands'
import * as config from './config'
import * as conflicts from './conflicts'
import * as errors from './errors'
import * as landing from './landing'
import * as merging from './merging'
import * as machines from './machines'
import * as notices from './notices'
import * as pulls from './pulls'
import * as reasons from './reasons'
import * as rewind from './rewind'
import * as runtimes from './runtimes'
import * as sandbox from './sandbox'
import * as starting from './starting'
import * as terminals from './terminals'
import * as unattended from './unattended'
import * as watching from './watching'

// With a prototype, V8 gives an object a new shape for each key, which would add 6 ms to every program's start.
export const ENGLISH_CODES = {
  __proto__: null as never,
  text: '{{text}}',
  ...acp.EN,
  ...commands.EN,
  ...config.EN,
  ...conflicts.EN,
  ...errors.EN,
  ...landing.EN,
  ...merging.EN,
  ...machines.EN,
  ...notices.EN,
  ...pulls.EN,
  ...reasons.EN,
  ...rewind.EN,
  ...runtimes.EN,
  ...sandbox.EN,
  ...starting.EN,
  ...terminals.EN,
  ...unattended.EN,
  ...watching.EN,
} as const

export const KOREAN_CODES = {
  __proto__: null as never,
  ...acp.KO,
  ...commands.KO,
  ...config.KO,
  ...conflicts.KO,
  ...errors.KO,
  ...landing.KO,
  ...merging.KO,
  ...machines.KO,
  ...notices.KO,
  ...pulls.KO,
  ...reasons.KO,
  ...unattended.KO,
  ...watching.KO,
  ...rewind.KO,
  ...runtimes.KO,
  ...sandbox.KO,
  ...starting.KO,
  ...terminals.KO,
}
