import { Option } from 'commander'
import { shortId } from '#shared/ids'
import { word } from '#shared/language/coded'
import { REWIND_PARTS, type RewindPart, type RewindResult, type SkipReason } from '#shared/rewind'
import { parsePath, repeatable } from '../arguments'
import type { Command } from '../command'
import { pathThere } from '../machine'
import { report } from '../output'
import type { Supervisor } from '../supervisor'

const REASONS: Record<SkipReason, string> = {
  others: 'changed by someone else',
  shared: 'another session may have changed it',
  uncovered: 'not covered by checkpoints',
}

const UNSURE = ' (with any edit that you made to it meanwhile)'

interface RewindFlags {
  only?: RewindPart
  dryRun?: true
  keep?: string[]
}

export function addRewindCommands(program: Command, supervisor: Supervisor): void {
  const confirm = (id: string, result: RewindResult): void =>
    report(result, ({ restored, skipped, unsure = [], undo }) => [
      ...restored.map((path) => `reverted  ${path}${unsure.includes(path) ? UNSURE : ''}`),
      ...skipped.map((path) => `skipped   ${path}`),
      ...(unsure.length > 0
        ? [`To get one file back, at any time: treeline revert ${id} --to ${shortId(undo)} FILE`]
        : []),
      `Done. To undo it: treeline rewind ${id} ${shortId(undo)}`,
    ])
  const pathsFor = async (id: string, files: string[]): Promise<string[]> => {
    const machine = await supervisor.machineOf(id)
    return files.map((file) => pathThere(parsePath(file), machine))
  }

  program
    .command('checkpoints <session>')
    .description('list the points that a session can be rewound to')
    .action(async (id: string) => {
      report(await supervisor.call('checkpoints.list', { id }), (checkpoints) =>
        checkpoints.length === 0
          ? ['This session has no checkpoints.']
          : checkpoints.map(
              (each) => `${shortId(each.id)}  ${new Date(each.at).toLocaleString()}  ${each.label}`,
            ),
      )
    })

  program
    .command('rewind <session> <checkpoint>')
    .description('take files and conversation back to before a message')
    .choice('--only <part>', 'leave the other as it is', REWIND_PARTS)
    .option('--keep <path>', 'leave a file or a folder as it is (repeatable)', repeatable(String))
    .addOption(new Option('--dry-run', 'show which files would change, and change nothing').conflicts('keep'))
    .examples('rewind 3f2a 81be --dry-run', 'rewind 3f2a 81be --only files')
    .action(async (id: string, checkpoint: string, { only, dryRun, keep = [] }: RewindFlags) => {
      if (!dryRun) {
        confirm(
          id,
          await supervisor.call('checkpoints.rewind', {
            id,
            checkpoint,
            only,
            keep: await pathsFor(id, keep),
          }),
        )
        return
      }
      const preview = await supervisor.call('checkpoints.preview', { id, checkpoint })
      const keepsFiles = (only ?? preview.only) === 'conversation'
      report(
        keepsFiles ? { ...preview, changes: [], skipped: [] } : preview,
        ({ changes, skipped, faults, stops }) => [
          ...(changes.length === 0 ? ['No file would change.'] : []),
          ...changes.map(
            ({ path, action, isUnsure }) => `${action.padEnd(8)}  ${path}${isUnsure ? UNSURE : ''}`,
          ),
          ...skipped.map(({ path, reason }) => `skip      ${path} (${REASONS[reason]})`),
          ...stops.map((agent) => `stop      agent ${shortId(agent)}`),
          ...faults.map((fault) => word(fault)),
        ],
      )
    })

  program
    .command('revert <session> <file...>')
    .description('put files back as they were when a session began')
    .option('--to <checkpoint>', 'as they were at this checkpoint, such as the one that undoes a rewind')
    .examples('revert 3f2a src/login.ts', 'revert 3f2a --to c07d notes.md')
    .action(async (id: string, files: string[], { to: checkpoint }: { to?: string }) => {
      const paths = await pathsFor(id, files)
      confirm(id, await supervisor.call('checkpoints.revertFiles', { id, paths, checkpoint }))
    })
}
