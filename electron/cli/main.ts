import { CommanderError } from 'commander'
import { messageOf, TreelineError, type ErrorCode } from '#shared/errors'
import { aimed } from './machine'
import { EXIT } from './outcome'
import { endQuietlyWhenUnread, printJson, wantsJson, warn } from './output'
import { createProgram, usageMessage, withDefaultCommand } from './program'
import { withRuleFlagsRepeated } from './session-flags'
import { Supervisor } from './supervisor'

const supervisor = new Supervisor()
const program = createProgram(supervisor)

function fail(code: ErrorCode, message: string): void {
  warn(message)
  if (wantsJson()) printJson({ error: { code, message } })
  process.exitCode = code === 'invalid' || code === 'not-found' ? EXIT.usage : EXIT.failed
}

endQuietlyWhenUnread()
program
  .parseAsync(withRuleFlagsRepeated(withDefaultCommand(process.argv.slice(2))), { from: 'user' })
  .catch((error: unknown) => {
    if (error instanceof TreelineError) {
      fail(error.code, aimed(error.message, error.machine))
    } else if (!(error instanceof CommanderError)) {
      fail('internal', messageOf(error))
    } else if (error.exitCode !== 0) {
      fail('invalid', usageMessage(error))
    }
  })
  .finally(() => {
    // The process then ends of itself, which unlike `process.exit` lets a slow pipe take all the output.
    supervisor.disconnect()
  })
