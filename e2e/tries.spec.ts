import { expect } from '@playwright/test'
import { sh } from '#testing/worktrees'
import { call, say, type Turn } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, openNewSession, pick, row } from './window'

const isHaiku = ({ request }: Turn) => request.model.includes('haiku')

test('tries start in New session, stand together, are compared, and one lands', async ({ page, open }) => {
  const treeline = await open({
    files: { 'limit.js': 'export const limit = 1\n' },
    scenes: {
      'Raise the limit': [
        (turn) =>
          call('Bash', {
            command: `echo 'export const limit = ${isHaiku(turn) ? 20 : 10}' > limit.js${isHaiku(turn) ? '; echo Raised. > NOTES.md' : ''}`,
          }),
        say('The limit is **raised**.'),
      ],
    },
    homeFiles: { 'allow.json': '{"permissions": {"defaultMode": "bypassPermissions"}}' },
  })
  await openNewSession(page)
  const form = page.getByRole('dialog', { name: 'New session' })
  await form.getByLabel('Prompt', { exact: true }).fill('Raise the limit')
  await form.getByLabel('Folder').fill(treeline.project)
  await button(form, 'More options').click()
  await form.getByLabel('Settings file').fill('~/allow.json')
  await form.getByLabel('Add to the system prompt').fill('Be brief.')
  await form.getByLabel('Limit of turns').fill('1.5')
  await button(form, 'Add a try').click()
  await pick(form.getByLabel('Model of try 2'), 'Haiku 5.5')
  await button(form, 'Start 2 tries').click()
  await expect(form.getByLabel('Limit of turns')).toBeFocused()
  await form.getByLabel('Limit of turns').fill('9')
  await expectAccessible(page)
  await button(form, 'Start 2 tries').click()

  await expect(row(page, 'Try 1 · Sonnet')).toContainText('in 1 file')
  await expect(row(page, 'Try 2 · Haiku')).toContainText('in 2 files')
  expect(JSON.stringify(treeline.model.requests[0]!.system)).toContain('Be brief.')
  await page.getByText('Compare', { exact: true }).click()
  const compare = page.getByRole('dialog', { name: 'Compare: Raise the limit' })
  await expect(
    compare
      .getByRole('row', { name: /limit\.js/ })
      .last()
      .getByRole('cell'),
  ).toContainText([/limit = 10/, /limit = 20/])
  await compare.getByLabel('Command for the check').fill('grep 20 limit.js')
  await page.keyboard.press('Enter')
  await expect(compare.getByRole('row', { name: /^Check/ }).getByRole('cell')).toContainText([
    'Did not pass',
    'Passed',
  ])
  await expectAccessible(page)

  await button(compare, 'Land this one').last().click()
  await button(page.getByRole('dialog', { name: 'Land try 2?' }), 'Land and discard the others').click()
  await expect(compare.getByRole('row', { name: /^Changes/ }).getByRole('cell')).toContainText([
    /refs\//,
    /Merged/,
  ])
  await expect(button(compare, 'Land this one')).toHaveCount(0)
  expect(await sh(treeline, 'cat limit.js')).toBe('export const limit = 20')
  await page.keyboard.press('Escape')
  await expect(page.getByRole('treeitem')).toHaveCount(1)
})
