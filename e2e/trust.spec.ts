import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { call } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card } from './window'

const SETTINGS = '.claude/settings.json'
const withHook = (command: string) =>
  JSON.stringify({ hooks: { PreCompact: [{ hooks: [{ type: 'command', command }] }] } })

test('trust shows its commands and its real folder, and is given only for what was shown', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: { [SETTINGS]: withHook('echo first'), 'docs/index.md': '' },
    scenes: { Test: [call('Bash', { command: 'npm test' })] },
  })
  const trusted = () => treeline.client.call('trust.list', {})
  const changeHook = (command: string) => writeFile(join(treeline.project, SETTINGS), withHook(command))

  await test.step('on a card', async () => {
    await treeline.run('Test it')
    await button(page, 'Always allow…').click()
    const proposal = card(page, 'Always allow')
    await expect(proposal).toContainText('PreCompact: echo first')
    await expect(button(proposal, 'Trust the folder and allow')).toBeEnabled()
    await page.keyboard.press('Enter')
    await changeHook('echo second')
    await button(proposal, 'Trust the folder and allow').click()
    await expect(proposal).toContainText('PreCompact: echo second')
    await expect(proposal.getByRole('alert')).toContainText('it was not trusted')
    expect(await trusted()).toEqual([])
    expect(await treeline.inbox()).toHaveLength(1)
  })

  await test.step('in Settings', async () => {
    await button(page, 'Settings').click()
    await button(page, 'Trusted folders').click()
    await button(page, 'Trust a folder').click()
    await page.getByRole('dialog').getByLabel('Folder', { exact: true }).fill(join(treeline.project, 'docs'))
    await page.keyboard.press('Enter')
    const dialog = page.getByRole('dialog', { name: 'Trust this folder?' })
    await expect(dialog).toContainText(/That is the whole repository, not only \S*docs/)
    await expect(dialog).toContainText('PreCompact: echo second')
    await page.keyboard.press('Enter')
    await expectAccessible(page)

    await changeHook('echo third')
    await button(dialog, 'Trust this folder').click()
    await expect(dialog).toContainText('PreCompact: echo third')
    expect(await trusted()).toEqual([])
    await button(dialog, 'Trust this folder').click()
    await expect.poll(trusted).toEqual([treeline.project])
  })
})
