import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { prepareSandbox } from '#testing/treeline'
import { SCRIPTED_KEY } from '../electron/demo/sandbox'
import { expectAccessible, test } from './fixture'
import { button, pick } from './window'

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true })
const openSettings = (page: Page) => page.getByRole('banner').getByText('Settings', { exact: true }).click()

async function enter(page: Page, label: string, text: string) {
  await field(page, label).fill(text)
  await field(page, label).press('Enter')
}

test('programs, limits and models are saved beside the keys that Treeline does not know', async ({
  page,
  open,
}) => {
  const { dataFolder } = await open({ settings: { mine: true } })
  const path = join(dataFolder, 'settings.json')
  const stored = async () => JSON.parse(await readFile(path, 'utf8'))
  await openSettings(page)
  await enter(page, 'Editor command', 'no-such-editor -n')
  await expect(page.getByRole('img', { name: 'Saved' })).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Open in editor').click()
  await expect(page.getByRole('dialog')).toContainText('Could not find no-such-editor')
  await button(page, 'Open Settings').click()

  await button(page, 'Budgets and limits').click()
  await enter(page, 'Daily budget (USD)', '1,5')
  await expect(field(page, 'Daily budget (USD)')).toHaveAccessibleDescription(/above zero/)
  await expectAccessible(page)
  await field(page, 'Daily budget (USD)').fill('$1,500')

  await button(page, 'Models').click()
  await button(page, 'Add a model').click()
  await field(page, 'Model id').fill('gateway/large')
  await enter(page, 'Input', '3')
  await expect(field(page, 'Output')).toHaveAccessibleDescription(/Give a price/)
  for (const label of ['Output', 'Cache write', 'Cache read']) await field(page, label).fill('15')
  await button(page, 'Save').click()
  await expect(page.getByRole('row', { name: 'gateway/large' })).toContainText('3.00')
  await pick(field(page, 'Default model'), 'gateway/large')
  await expect.poll(stored).toEqual({
    mine: true,
    editorCommand: 'no-such-editor -n',
    dailyBudgetUsd: 1500,
    defaultModel: 'gateway/large',
    models: { 'gateway/large': { price: { input: 3, output: 15, cacheWrite: 15, cacheRead: 15 } } },
  })
  await expectAccessible(page)
  await button(page, 'Edit gateway/large').click()
  await button(page, 'Remove').click()
  await expect(field(page, 'Default model')).toHaveText('As in Claude Code, or sonnet')

  await writeFile(path, '{"mine": true,')
  await page.reload()
  await expect(page.getByText('No session starts until')).toBeVisible()
  await pick(field(page, 'Default model'), 'opus')
  await expect(page.getByRole('alert')).toContainText('It is as it was')
})

test('a gateway is named before the key, which can then be removed', async ({ page, open }) => {
  const gateway = await prepareSandbox()
  const url = gateway.env.ANTHROPIC_BASE_URL!
  try {
    await open({ key: false, env: { ANTHROPIC_BASE_URL: undefined }, settings: { baseUrl: `${url}/old` } })
    await button(page, 'Set the base URL').click()
    await enter(page, 'Base URL', 'gateway')
    await expect(field(page, 'Base URL')).toHaveAccessibleDescription(/whole address/)
    await enter(page, 'Base URL', url)
    await expect(page.getByText(url, { exact: true })).toBeVisible()
    await button(page.getByRole('main'), 'Add a key').click()
    await enter(page, 'Anthropic API key', SCRIPTED_KEY)
    await expect(page.getByText('The key is kept in')).toBeVisible()
    expect(gateway.model.rejections.splice(0)).toEqual([expect.stringContaining('/v1/models')])
    expect(await page.content()).not.toContain(SCRIPTED_KEY)
    await expectAccessible(page)
    await button(page, 'Remove').click()
    await button(page, 'Remove the key').click()
    await expect(page.getByRole('main')).toContainText('There is no API key.')
  } finally {
    await gateway.close()
  }
})

test('the tester follows the rules and the trust as they change', async ({ page, open }) => {
  const permissions = { allow: ['Bash(npm test *)'], deny: ['Read(.env)', 'Bash(rm'] }
  const treeline = await open({ files: { '.claude/settings.json': JSON.stringify({ permissions }) } })
  await treeline.run('Hello')
  await openSettings(page)
  await button(page, 'Permission rules').click()
  const tester = page.getByRole('region', { name: 'What would happen' })
  const shared = page.getByRole('region', { name: 'The project’s, shared' })
  await expect(shared).toContainText('Ignored until the folder is trusted')
  await expect(shared.getByRole('alert')).toHaveCount(1)
  await field(page, 'Call to test').fill('npm test')
  await expect(tester).toContainText('You would be asked.')
  await expectAccessible(page)

  await button(page, 'Trusted folders').click()
  await button(page, 'Trust a folder').click()
  await enter(page, 'Folder', treeline.project)
  await button(page, 'Trust this folder').click()
  await expect(page.getByRole('button', { name: 'Revoke trust in' })).toBeVisible()
  await expectAccessible(page)
  await button(page, 'Permission rules').click()
  await field(page, 'Call to test').fill('npm test')
  await expect(tester).toContainText('It would run.')

  const own = page.getByRole('region', { name: 'Yours, in every project' })
  await pick(own.getByLabel('Kind of rule'), 'Deny')
  await own.getByLabel('New rule').fill('Bash(npm *)')
  await button(own, 'Add rule').click()
  await expect(tester).toContainText('It would be denied.')
  await button(own, 'Remove Bash(npm *)').click()
  await expect(tester).toContainText('It would run.')

  await button(page, 'Trusted folders').click()
  await page.getByRole('button', { name: 'Revoke trust in' }).click()
  await expect(page.getByText('No folder is trusted yet.')).toBeVisible()
})
