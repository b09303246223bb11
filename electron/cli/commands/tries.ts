import { shortId } from '#shared/ids'
import { word } from '#shared/language/coded'
import { describeOutcome } from '#shared/merging'
import { oneLine, plural } from '#shared/text'
import { canBeChecked, type ComparedTry, type PickResult } from '#shared/tries'
import { describeCost } from '#shared/usage'
import type { Command } from '../command'
import { stateLabel } from '../format/sessions'
import { aimed } from '../machine'
import { EXIT } from '../outcome'
import { indent, refusal, report, styled, table, warn, type Line, type Span } from '../output'
import { clientEnvironment, type Supervisor } from '../supervisor'
import { confirm } from '../terminal/confirm'
import { addMergeFlags, mergeChoicesOf, type MergeFlags } from './landing'

export function addTryCommands(program: Command, supervisor: Supervisor): void {
  program
    .command('compare <session>')
    .description("set the tries of a session's group side by side")
    .option('--check [command]', "first run this, or the project's check, on each finished try")
    .examples('compare 3f2a --check "npm test"')
    .action(async (id: string, { check }: { check?: true | string }) => {
      const finished =
        check === undefined ? [] : (await supervisor.call('tries.compare', { id })).filter(canBeChecked)
      // They take turns, since tests often need the same port.
      for (const { session } of finished) {
        warn(`Checking try ${session.try?.number}…`)
        const params = { id: session.id, check: check === true ? undefined : check }
        if (!(await supervisor.call('worktrees.check', params)))
          throw refusal('invalid', 'The project has no check. Give one: --check COMMAND')
      }
      report(await supervisor.call('tries.compare', { id }), comparison)
    })

  addMergeFlags(program.command('pick <session>'))
    .description('land this try, and then discard the others of its group')
    .option('--yes', 'do not ask first, even if other tries must be stopped')
    .action(async (id: string, { yes, ...flags }: MergeFlags & { yes?: true }) => {
      const stopOthers = yes ?? (await askToPick(supervisor, id))
      const choices = mergeChoicesOf(flags)
      const machine = await supervisor.machineOf(id)
      const result = await supervisor.call('tries.pick', {
        id,
        ...choices,
        stopOthers,
        env: clientEnvironment(),
      })
      report(result, () => pickLines({ ...result, detail: aimed(result.detail, machine) }))
      if (result.outcome !== 'merged' || result.left.length > 0) process.exitCode = EXIT.needsUser
    })
}

/** Says whether the user has also agreed to stop the tries that still run. */
async function askToPick(supervisor: Supervisor, id: string): Promise<boolean> {
  const chosen = await supervisor.call('sessions.get', { id })
  const others = (await supervisor.call('tries.compare', { id })).filter(
    ({ session }) => session.id !== chosen.id,
  )
  const busy = others.filter(({ isBusy }) => isBusy).map(({ session }) => session.try?.number)
  const stopping = busy.length > 0 ? ` Still running, and stopped first: try ${busy.join(', ')}.` : ''
  await confirm(`Land try ${chosen.try?.number}, and discard the others?${stopping}`, 'land')
  return busy.length > 0
}

function comparison(tries: ComparedTry[]): Line[] {
  const facts = table(
    ['TRY', 'ID', 'STATE', 'RUNTIME', 'MODEL', 'COST', 'TIME', 'CHECK', 'CHANGES'],
    tries.map((each) => {
      const { session, workMs } = each
      return [
        String(session.try?.number),
        shortId(session.id),
        stateLabel(session.state),
        oneLine(session.runtime, 24),
        oneLine(session.lastModel ?? session.model, 30),
        describeCost(session.usage),
        `${Math.round(workMs / 1000)} s`,
        checkOf(each),
        changesOf(each),
      ]
    }),
  )
  const paths = [...new Set(tries.flatMap(({ files }) => files.map(({ path }) => path)))].sort()
  const byFile = table(
    [...tries.map(({ session }) => `TRY ${session.try?.number}`), 'FILE'],
    paths.map((path) => [...tries.map((each) => linesIn(each, path)), path]),
  )
  const failures = tries.flatMap(({ session, check }) =>
    check?.why ? ['', `Try ${session.try?.number}: ${word(check.why)}`, indent(lastLines(check.output))] : [],
  )
  return [...facts, ...(paths.length > 0 ? ['', ...byFile] : []), ...failures]
}

function checkOf({ check }: ComparedTry): Span {
  if (!check) return styled('dim', 'not run')
  return check.passed ? styled('green', 'passed') : styled('red', 'failed')
}

function changesOf({ work, outcome, fault }: ComparedTry): string {
  if (fault) return oneLine(word(fault), 200)
  if (work) return `+${work.added} -${work.removed} in ${plural(work.files, 'file')}`
  return outcome ? word(describeOutcome(outcome)) : 'none'
}

function linesIn({ files }: ComparedTry, path: string): string {
  const file = files.find((each) => each.path === path)
  if (!file) return ''
  return file.lines ? `+${file.lines.added} -${file.lines.removed}` : file.status
}

function lastLines(output: string): string {
  return output.trimEnd().split('\n').slice(-10).join('\n')
}

function pickLines({ outcome, detail, discarded, left }: PickResult): Line[] {
  return [
    detail,
    ...(outcome === 'merged' ? [] : ['No try was discarded.']),
    ...discarded.map(({ sessionId, ref }) => `Discarded ${shortId(sessionId)}. Its work is saved as ${ref}`),
    ...left.map(({ reason }) => reason),
  ]
}
