import { shortId } from '#shared/ids'
import type { Params } from '#shared/methods'
import type { Command } from '../command'
import { searchResults } from '../format/archive'
import { countUpTo } from '../arguments'
import { report, warn } from '../output'
import type { Supervisor } from '../supervisor'
import { confirm } from '../terminal/confirm'

const FLAG_COMMANDS = [
  ['pin', 'keep a session first in the archive, and safe from clean-ups', { pinned: true }, 'Pinned'],
  ['unpin', 'undo pin', { pinned: false }, 'Unpinned'],
  ['archive', 'take a session out of the live view', { archived: true }, 'Archived'],
  ['restore', 'bring a session back into the live view', { archived: false }, 'Restored'],
] as const

export function addArchiveCommands(program: Command, supervisor: Supervisor): void {
  async function update(change: Params<'sessions.update'>, done: string): Promise<void> {
    report(await supervisor.call('sessions.update', change), ({ id, title }) => [
      `${done} ${shortId(id)} (${title}).`,
    ])
  }

  program
    .command('search')
    .description('search every title and transcript, newest first')
    .argument('<query...>', 'words, and "phrases" in double quotes')
    .option('--limit <count>', 'the most results to show, up to 1000', countUpTo(1000), 50)
    .examples('search rate limit', `search '"connection reset" retry.ts'`)
    .action(async (words: string[], { limit }: { limit: number }) => {
      const hits = await supervisor.call('archive.search', { query: words.join(' '), limit })
      report(hits, searchResults)
      if (hits.length === limit) warn(`There may be more than these ${limit}. Add a word, or raise --limit.`)
    })

  program
    .command('rename <session> <title>')
    .description('give a session another title')
    .action((id: string, title: string) => update({ id, title }, 'Renamed'))

  for (const [name, description, change, done] of FLAG_COMMANDS) {
    program
      .command(name)
      .description(description)
      .argument('<session>')
      .action((id: string) => update({ id, ...change }, done))
  }

  program
    .command('delete <session>')
    .description('delete a session and its transcripts for good')
    .option('--yes', 'do not ask first')
    .action(async (typed: string, { yes }: { yes?: true }) => {
      const session = await supervisor.call('sessions.get', { id: typed })
      const also = session.imported ? '' : ', with its checkpoints and any ignored files that were set aside'
      if (!yes) await confirm(`Delete ${shortId(session.id)} (${session.title}) for good${also}?`, 'delete')
      await supervisor.call('sessions.delete', { id: session.id })
      report(session, ({ id, title }) => [`Deleted ${shortId(id)} (${title}).`])
    })
}
