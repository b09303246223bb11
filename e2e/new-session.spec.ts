import { join } from 'node:path'
import { expect } from '@playwright/test'
import { expectAccessible, test } from './fixture'
import { button, openNewSession, pick, selectedRow, send, startSession, stateIcon } from './window'

test('a first session’s bad input is explained at its field, nothing typed is lost, and its folder is browsed for', async ({
  page,
  open,
}) => {
  const treeline = await open({ homeFiles: { 'code/가게/README.md': '' } })
  await expect(page.getByText('Start your first session')).toBeVisible()
  await expect(page.getByLabel('Anthropic API key')).toHaveCount(0)
  await expectAccessible(page)

  await page.keyboard.press('Alt+n')
  const form = page.getByRole('dialog', { name: 'New session' })
  const prompt = form.getByLabel('Prompt')
  const folder = form.getByLabel('Folder')
  await expect(prompt).toBeFocused()
  await expect(prompt).toHaveValue('')

  await button(form, 'Start session').click()
  await expect(prompt).toHaveAccessibleDescription(/The prompt is empty/)
  await expect(folder).toHaveAccessibleDescription('Choose a folder to work in.')
  await expectAccessible(page)

  await prompt.fill('로그인 오류를 고쳐 줘')
  await folder.fill('project')
  await expect(folder).toHaveAccessibleDescription(/full path/)
  await folder.fill('~/missing')
  await button(form, 'Start session').click()
  await expect(folder).toHaveAccessibleDescription(new RegExp(join(treeline.home, 'missing')))
  expect(await treeline.client.call('sessions.list', {})).toEqual([])

  await page.keyboard.press('Escape')
  await page.reload()
  await openNewSession(page)
  await expect(prompt).toHaveValue('로그인 오류를 고쳐 줘')
  await folder.clear()
  await button(form, 'Browse').click()
  await button(form, 'code').click()
  await button(form, '가게').click()
  await expect(form).toContainText('No folders inside.')
  await button(form, 'Use this folder').click()
  await expect(folder).toHaveValue('~/code/가게')
  await prompt.press('Control+Enter')
  await expect(selectedRow(page)).toContainText('로그인 오류를 고쳐 줘')
  await expect(selectedRow(page)).toContainText('가게')
  expect(await treeline.client.call('sessions.list', {})).toMatchObject([
    { cwd: join(treeline.home, 'code/가게') },
  ])
})

test('options left alone follow the settings, and those chosen later or in the form win', async ({
  page,
  open,
}) => {
  const settings = JSON.stringify({ model: 'haiku', permissions: { defaultMode: 'acceptEdits' } })
  const treeline = await open({ homeFiles: { '.claude/settings.json': settings } })
  await startSession(page, 'First', treeline.project)
  await expect(page.getByLabel('Session model')).toHaveText('Haiku 5.5')
  await expect(page.getByLabel('Session permission mode')).toHaveText('Accept edits')
  await expect(stateIcon(selectedRow(page), 'Completed')).toBeVisible()
  await pick(page.getByLabel('Session model'), 'Opus 5.6')
  await expect(page.getByLabel('Session model')).toHaveText('Opus 5.6')
  await pick(page.getByLabel('Session permission mode'), 'Plan only')
  await send(page, 'Now')
  await expect.poll(() => treeline.model.requests.at(-1)?.model).toBe('claude-opus-5-6')

  const form = await openNewSession(page)
  await expect(form.getByLabel('Folder')).toHaveValue(treeline.project)
  await form.getByLabel('Prompt').fill('Second')
  await form.getByLabel('Name').fill('A name of my own')
  await pick(form.getByLabel('Model'), 'Opus 5.6')
  await pick(form.getByLabel('Permission mode'), 'Deny unless allowed')
  await pick(form.getByLabel('Effort'), 'low')
  await button(form, 'Start session').dblclick()

  await expect(selectedRow(page)).toContainText('A name of my own')
  await expect(stateIcon(selectedRow(page), 'Completed')).toBeVisible()
  expect(await treeline.client.call('sessions.list', {})).toMatchObject([
    { model: 'claude-opus-5-6', permissionMode: 'dontAsk', effort: 'low' },
    { title: 'First', permissionMode: 'plan' },
  ])
})

test('a folder’s faults are shown with file and line, and it can be trusted', async ({ page, open }) => {
  const treeline = await open({
    files: {
      '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(npm test *)'] } }),
      '.claude/agents/helper.md': '---\nname: helper\ndescription: Helps\nallowedTools: Read\n---\nHelp.\n',
    },
  })
  await startSession(page, 'Look around', treeline.project)
  await expect(page.getByText('This folder is not trusted.')).toBeVisible()
  await page.getByText('1 fault in this folder’s configuration').click()
  await expect(page.getByText('.claude/agents/helper.md:4')).toBeVisible()

  const form = await openNewSession(page)
  await expect(form.getByText('.claude/agents/helper.md:4')).toBeVisible()
  await pick(form.getByLabel('Lead agent'), 'helper')
  await expectAccessible(page)
  await button(form, 'Review and trust…').click()
  await button(page, 'Trust this folder').click()
  await expect(page.getByText('This folder is not trusted.')).toHaveCount(0)
  const report = await treeline.client.call('config.inspect', { options: { cwd: treeline.project } })
  expect(report.trusted).toBe(true)
})

test('a budget is checked and kept, and a refusal shows without scrolling', async ({ page, open }) => {
  const treeline = await open()
  await page.setViewportSize({ width: 900, height: 560 })
  const form = await openNewSession(page)
  await form.getByLabel('Prompt').fill('Tidy up')
  await form.getByLabel('Folder').fill(treeline.home)
  await form.getByLabel('Budget (USD)').fill('1,5')
  await form.getByLabel('Prompt').press('ControlOrMeta+Enter')
  await expect(form.getByLabel('Budget (USD)')).toBeFocused()
  await form.getByRole('alert').click({ trial: true })

  await form.getByLabel('Budget (USD)').fill('$2.50')
  await form.getByLabel('Work in a new git worktree').check()
  await form.getByLabel('Prompt').press('ControlOrMeta+Enter')
  await expect(form.getByRole('alert')).toContainText('git')
  await expect(form.getByRole('alert')).toBeInViewport({ ratio: 1 })

  await form.getByLabel('Work in a new git worktree').uncheck()
  await button(form, 'Start session').click()
  await expect(form).toBeHidden()
  await button(page, 'Details').click()
  await expect(page.getByRole('dialog', { name: 'Details' })).toContainText('of $2.50')
})
