import type { Command } from '../command'
import { conflictNote } from '../format/conflicts'
import { printBytes, printJson, wantsJson, warn } from '../output'
import type { Supervisor } from '../supervisor'

export function addDiffCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('diff <session>')
    .description("print a session's or an agent's work as a patch, and name its conflicts")
    .examples('diff 3f2a | git apply', 'diff --json 3f2a | jq .conflicts')
    .action(async (id: string) => {
      const { base64, ...summary } = await supervisor.call('patch.get', { id })
      if (wantsJson()) {
        printJson(summary)
        return
      }
      printBytes(Buffer.from(base64, 'base64'))
      warn(summary.conflicts.map((conflict) => conflictNote(conflict, Infinity)))
    })
}
