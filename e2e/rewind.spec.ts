import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { call, say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, composer, send, transcript } from './window'

test('a rewind shows what will change, folds the turns, returns the message, and is undone', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: { 'notes.txt': 'oak\n', [`src/${'long_'.repeat(20)}.ts`]: 'old\n' },
    scenes: {
      Plant: [
        call('Write', { file_path: 'plan.md', content: 'Dig.\n' }),
        say('Planned.'),
        call('Bash', { command: 'echo elm | tee notes.txt plan.md mine.txt new.txt; rm src/*.ts' }),
        say('Replanted.'),
      ],
    },
  })
  const read = (name: string) => readFileSync(join(treeline.project, name), 'utf8')
  const { id } = await treeline.run('Plant an oak', { permissionMode: 'bypassPermissions' })
  await send(page, 'Make it an elm')
  await expect(transcript(page)).toContainText('Replanted.')
  await treeline.settled(id)

  await button(transcript(page), 'Rewind to here').last().click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('listitem').filter({ hasText: 'mine.txt' })).toContainText('Will be deleted')
  writeFileSync(join(treeline.project, 'mine.txt'), 'mine')
  await button(dialog, 'Rewind').click()
  await expect(dialog).toContainText('changed since the preview')
  await expect(dialog.getByRole('listitem').filter({ hasText: 'mine.txt' })).toContainText('someone else')
  await dialog.getByRole('button', { name: /notes\.txt/ }).click()
  await expect(dialog.getByRole('figure')).toContainText(/−elm.*\+oak/)
  await expect(dialog.getByRole('listitem').filter({ hasText: 'new.txt' })).toContainText(
    'May hold your edits',
  )
  await expect(dialog.getByText('Will be brought back')).toBeInViewport()
  await dialog.getByRole('checkbox', { name: 'Restore new.txt' }).uncheck()
  await expectAccessible(page)
  await button(dialog, 'Rewind').press('Enter')

  await expect(composer(page)).toHaveValue('Make it an elm')
  await expect(composer(page)).toBeFocused()
  expect(['notes.txt', 'mine.txt', 'new.txt'].map(read)).toEqual(['oak\n', 'mine', 'elm\n'])
  await page.reload()
  await expect(transcript(page)).toContainText('Rewound the conversation and 3 files.')
  await expect(transcript(page)).not.toContainText('Replanted.')
  await transcript(page)
    .getByRole('button', { name: /Abandoned turns/ })
    .click()
  await expect(transcript(page)).toContainText('Replanted.')

  await transcript(page)
    .getByRole('button', { name: /Write.*plan\.md/ })
    .click()
  await button(transcript(page), 'Revert this edit').click()
  await expect(transcript(page)).toContainText('Restored one file.')
  expect(() => read('plan.md')).toThrow('ENOENT')

  await button(transcript(page), 'Undo').first().click()
  await expect(dialog).toContainText('notes.txt')
  await button(dialog, 'Undo').click()
  await expect(transcript(page)).toContainText('Undid a rewind.')
  await expect.poll(() => read('notes.txt')).toBe('elm\n')
  await expect(transcript(page).getByRole('button', { name: /Abandoned turns.*elm/ })).toBeHidden()
  await expect(transcript(page)).toContainText('Replanted.')
})
