import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { expectAccessible, test } from './fixture'
import {
  BILLING,
  retryAndAllow,
  seeDenial,
  seeEveryTranscript,
  seeWorkFinished,
  startSessions,
  story,
} from './story'
import { button, card, row, selectedRow, stateIcon } from './window'

test('a denied background command is retried in the foreground, and every transcript is kept', async ({
  page,
  context,
  open,
}) => {
  const treeline = await open(story)
  await startSessions(page, treeline.project)
  await seeDenial(page)
  expect(
    await selectedRow(page)
      .getByText('Denied:')
      .evaluate((line) => {
        const command = document.createRange()
        command.selectNode(line.firstChild!)
        return Math.max(0, command.getBoundingClientRect().width - line.clientWidth)
      }),
    'pixels of the denied command that are cut off',
  ).toBe(0)
  await expectAccessible(page)
  await retryAndAllow(page)
  await seeWorkFinished(page, treeline.project)

  await page.close()
  await treeline.restart()
  const reopened = await context.newPage()
  await reopened.goto(treeline.url)
  await seeEveryTranscript(reopened)
})

test('a denial is allowed from the inbox, and the same agent goes on', async ({ page, open }) => {
  const treeline = await open(story)
  await treeline.start(BILLING)
  await seeDenial(page)

  await page.getByRole('button', { name: 'Inbox 1' }).click()
  await expect(page.getByRole('list', { name: 'Place in the tree' }).getByRole('listitem')).toHaveText([
    'Move billing to the new API',
    'migrator',
    'test-runner',
  ])
  await expectAccessible(page)
  await button(card(page, 'Denied automatically'), 'Allow once and resume').click()
  await expect(page.getByText('Nothing needs you')).toBeVisible()

  await button(page, 'Agents').click()
  await seeWorkFinished(page, treeline.project)
  await expect(row(page, 'test-runner')).toHaveCount(1)
})

test('a lead points to the descendant that needs the user, whose denial can be dismissed', async ({
  page,
  open,
}) => {
  const treeline = await open(story)
  await treeline.start(BILLING)
  await button(page.getByRole('status').filter({ hasText: 'test-runner needs you' }), 'Show').click()
  await expect(selectedRow(page)).toContainText('test-runner')

  await button(card(page, 'Denied automatically'), 'Dismiss').click()
  await expect(card(page, 'Denied automatically')).toContainText('Dismissed.')
  await expect(stateIcon(selectedRow(page), '1 resolved denial')).toBeVisible()
  await expect(button(page, 'Retry in foreground')).toHaveCount(0)
  await expect(readFile(join(treeline.project, 'runs.log'))).rejects.toThrow('ENOENT')
})

test('a double click on retry starts one agent', async ({ page, open }) => {
  const treeline = await open(story)
  await treeline.start(BILLING)
  await seeDenial(page)
  await button(card(page, 'Denied automatically'), 'Retry in foreground').dblclick()
  await expect(card(page, 'Asks to run a command')).toBeVisible()
  await expect(row(page, 'test-runner')).toHaveCount(2)
})
