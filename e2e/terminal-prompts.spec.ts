import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { reply, toolUse, user } from '#testing/claude-files'
import { suggesting, terminalSession } from '#testing/terminal-hook'
import { expectAccessible, test } from './fixture'
import { button, card } from './window'

const SETTINGS = '{\n  "model": "opus"\n}\n'

test('Claude Code is connected after a look at the change, and its prompts are answered', async ({
  page,
  open,
}) => {
  const treeline = await open({ homeFiles: { '.claude/settings.json': SETTINGS } })
  const settings = () => readFile(join(treeline.home, '.claude/settings.json'), 'utf8')
  await button(page, 'Settings').click()
  await button(page, 'Other agents').click()
  await button(page, 'Connect Claude Code…').click()
  await expect(page.getByRole('dialog')).toContainText('"PermissionRequest"')
  await expectAccessible(page)
  expect(await settings()).toBe(SETTINGS)
  await button(page, 'Add the hook').click()
  await expect(button(page, 'Disconnect Claude Code…')).toBeVisible()

  const terminal = terminalSession(treeline)
  const make = { command: 'make release' }
  await terminal.write([user('Ship the release'), reply(toolUse('make', 'Bash', make))])
  await page.getByRole('button', { name: /^Inbox/ }).click()
  const prompt = card(page, 'Asks to run a command')
  const always = terminal.ask('Bash', make, suggesting('make *'))
  await expect(prompt).toContainText('asks this in its terminal too')
  await prompt.getByRole('button', { name: 'Always allow…' }).click()
  await expect(prompt.getByLabel('Rule to save')).toHaveValue('Bash(make *)')
  await expect(prompt).toContainText(join(treeline.project, '.claude/settings.local.json'))
  await prompt.getByRole('button', { name: 'Save the rule and allow' }).click()
  expect((await always).updatedPermissions).toMatchObject([{ rules: [{ ruleContent: 'make *' }] }])

  const unseen = terminal.ask('Bash', { command: 'make docs' }, { agent_id: 'a1', agent_type: 'writer' })
  await expect(prompt).toContainText(/It goes back there in \d/)
  await expectAccessible(page)
  await button(prompt, 'Answer in the terminal').click()
  expect(await unseen).toBeUndefined()
  await expect(prompt).toBeHidden()

  await button(page, 'Watching Claude Code').click()
  await button(page, 'Disconnect Claude Code…').click()
  await button(page, 'Remove the hook').click()
  await expect(button(page, 'Connect Claude Code…')).toBeVisible()
  expect(await settings()).toBe(SETTINGS)
})
