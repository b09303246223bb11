import type { Command } from 'commander'
import type { Finding } from '../doctor/finding'
import { checkMachine } from '../doctor/machine'
import { checkSetUp } from '../doctor/set-up'
import { EXIT } from '../exit-status'
import { table } from '../format/table'
import { report, styled, type Span } from '../output'
import type { Supervisor } from '../supervisor'
import { absolute } from '../values'

const STYLES = { ok: 'green', warning: 'yellow', problem: 'red' } as const

export function addDoctorCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('doctor')
    .summary('check the set-up, and say how to mend it')
    .description('Check the set-up, and say how to mend it. It tries the key, but calls no model.')
    .option('--cwd <dir>', 'the folder whose configuration is checked (default: this one)', absolute)
    .action(async ({ cwd = process.cwd() }: { cwd?: string }) => {
      const checks = [...(await checkMachine()), ...(await checkSetUp(supervisor, cwd))]
      const ok = checks.every(({ status }) => status !== 'problem')
      report(program, { ok, checks }, () => table(['STATUS', 'CHECK', 'DETAIL'], checks.flatMap(rowsOf)))
      process.exitCode = ok ? EXIT.done : EXIT.failed
    })
}

function rowsOf({ check, status, detail, remedy }: Finding): Span[][] {
  const row = [styled(STYLES[status], status), check, detail]
  return remedy ? [row, ['', '', styled('bold', `→ ${remedy}`)]] : [row]
}
