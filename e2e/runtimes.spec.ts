import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { serveScriptedAgent, type ScriptedAgent } from '#testing/agents/scripted'
import { deniedSession, importFiles, listed, showArchive } from './archive-fixture'
import { expectAccessible, test } from './fixture'
import { button, card, openNewSession, pick, row, startSession, transcript } from './window'

/** The window finds only the programs in ~/bin. */
const BARE_MACHINE = {
  git: false,
  env: { PATH: '/missing' },
  homeFiles: { '.bash_profile': 'PATH=$HOME/bin' },
}

let agent: ScriptedAgent
test.beforeEach(async () => {
  agent = await serveScriptedAgent({ turns: { Greet: (session) => session.say('Hello there.') } })
})
test.afterEach(() => agent.close())

async function installPrograms(home: string, programs: Record<string, string>) {
  await mkdir(join(home, 'bin'), { recursive: true })
  for (const [name, script] of Object.entries(programs))
    await writeFile(join(home, 'bin', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
}

/** Stands in for npm, which the supervisor's own tests run against a registry. */
function npmThatInstalls({ runtime: { command } }: ScriptedAgent): string {
  const folder = 'node_modules/@agentclientprotocol/claude-agent-acp/dist'
  const script = `process.argv[2] = '${command[2]}'; import('${command[1]}')`
  return `/bin/mkdir -p ${folder}; echo "${script}" > ${folder}/index.js`
}

test('with no key, first run names the installed agents and starts one', async ({ page, open }) => {
  const treeline = await open({
    key: false,
    ...BARE_MACHINE,
    files: { '.claude/settings.json': '{"apiKeyHelper": "./key.sh"}' },
  })
  await expect(page.getByText('Prefer another agent?')).toBeVisible()
  await installPrograms(treeline.home, { claude: 'echo 2.1.358', gemini: 'echo 0.72.0' })
  await page.reload()
  await expect(page.getByRole('listitem')).toContainText(['Claude Code 2.1.358', 'Gemini CLI 0.72.0'])
  await expectAccessible(page)

  await button(page, 'Install the adapter for Claude Code').click()
  await expect(page.getByRole('alert')).toContainText('npm, which is not on your PATH')
  await installPrograms(treeline.home, { npm: npmThatInstalls(agent) })
  await button(page, 'Install the adapter for Claude Code').click()
  await button(page, 'Start a session on Claude Code').click()

  const form = page.getByRole('dialog', { name: 'New session' })
  await expect(form.getByLabel('Runtime', { exact: true })).toHaveText('Claude Code')
  await form.getByLabel('Prompt').fill('Greet me')
  await form.getByLabel('Folder').fill(treeline.project)
  await expect(form).toContainText('Claude Code would act on .claude/settings.json')
  await expectAccessible(page)
  await button(form, 'Start session').click()
  await expect(form.getByRole('alert')).toContainText('not trusted')
  await button(form, 'Review and trust…').click()
  await expect(page.getByRole('dialog', { name: 'Trust this folder?' })).toContainText('./key.sh')
  await button(page, 'Trust this folder').click()
  await expect(form).not.toContainText('not trusted')
  await button(form, 'Start session').click()

  await expect(transcript(page)).toContainText('Hello there.')
  await expect(row(page, 'Greet me')).toContainText('Claude Code')
  await expect(button(page, 'Add a key')).toHaveCount(0)
  await page.reload()
  await expect((await openNewSession(page)).getByLabel('Runtime', { exact: true })).toHaveText('Claude Code')
})

test('with no key, the banner says what is missing, and an import is retried once that is there', async ({
  page,
  open,
}) => {
  const treeline = await open({ key: false, ...BARE_MACHINE })
  await importFiles(treeline, deniedSession(1, { cwd: treeline.project }))
  await page.reload()
  const banner = page.locator('.app > .banner')
  await expect(banner).toContainText('No other agent was found')

  await installPrograms(treeline.home, { claude: 'echo 2.1.358' })
  await page.evaluate('dispatchEvent(new Event("focus"))')
  await expect(banner).toContainText('Claude Code is one step from ready')
  await button(banner, 'Install the adapter for Claude Code').click()
  await expect(banner).toContainText('npm, which is not on your PATH')

  await showArchive(page)
  await listed(page).click()
  await expect(page.getByLabel('Runtime', { exact: true })).toHaveText('Claude Code (needs its adapter)')
  await expectAccessible(page)
  await button(row(page, /^Mark it/), 'Retry in foreground').click()
  const dialog = page.getByRole('dialog', { name: 'Retry in a new session' })
  await installPrograms(treeline.home, { npm: npmThatInstalls(agent) })
  await button(dialog, 'Install the adapter for Claude Code').click()
  await button(dialog, 'Retry in foreground').click()
  await expect(transcript(page)).toContainText('Done.')
  expect(agent.prompts()).toEqual(['MARK the release'])
  await expect(banner).toHaveCount(0)
})

test('an import is retried on the runtime chosen beside Continue, once its folder is trusted', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: { '.codex/config.toml': 'notify = ["./tell.sh"]' },
    settings: { runtimes: { 'claude-code': agent.runtime, codex: agent.runtime } },
  })
  await importFiles(treeline, deniedSession(1, { cwd: treeline.project }))
  await showArchive(page)
  await listed(page).click()
  await expect(page.getByLabel('Give Claude Code the ANTHROPIC_API_KEY')).toBeChecked()
  await pick(page.getByLabel('Runtime', { exact: true }), 'Codex')
  await page.getByLabel('Next message').fill('Go on')
  await button(page, 'Continue in Treeline').click()
  await expect(button(page, 'Review and trust…')).toBeVisible()

  await row(page, /^Mark it/).click()
  await card(page, /Denied/)
    .getByRole('button', { name: /^Retry in foreground/ })
    .click()
  const dialog = page.getByRole('dialog', { name: 'Retry in a new session' })
  await button(dialog, 'Review and trust…').click()
  await button(page, 'Trust this folder').click()
  await expect(dialog).not.toContainText('not trusted')
  await button(dialog, 'Retry in foreground').click()
  await expect(transcript(page)).toContainText('Done.')
  expect(await treeline.client.call('sessions.list', {})).toMatchObject([{ runtime: 'codex' }])
})

test('the form fits the runtime, and says which key it gets', async ({ page, open }) => {
  const treeline = await open({
    settings: { runtimes: { 'claude-code': agent.runtime, codex: agent.runtime } },
  })
  await startSession(page, 'My own', treeline.project)
  const form = await openNewSession(page)
  await form.getByLabel('Prompt').fill('Greet me')
  await form.getByLabel('Budget (USD)').fill('3')
  await pick(form.getByLabel('Model'), 'Opus 5.6')
  await button(form, 'Add teammate').click()

  await pick(form.getByLabel('Runtime', { exact: true }), 'Codex')
  await expect(form.getByLabel(/Budget|Lead agent|teammate/)).toHaveCount(0)
  await form.getByLabel('Model').fill('small')
  await button(form, 'Start session').click()
  await expect(row(page, 'Greet me')).toContainText('Codex')
  await expect(row(page, 'My own')).toContainText('Treeline')
  await expect(transcript(page)).toContainText('Hello there.')

  await openNewSession(page)
  await pick(form.getByLabel('Model'), 'large')
  await pick(form.getByLabel('Runtime', { exact: true }), 'Claude Code')
  await expect(form.getByLabel('Model')).toHaveText('Agent’s choice')
  const passesKey = form.getByLabel('Give Claude Code the ANTHROPIC_API_KEY')
  await expect(passesKey).toBeChecked()
  await form.getByLabel('Prompt').fill('Without the key')
  await passesKey.click()
  await form.getByLabel('Prompt').press('Control+Enter')
  await expect.poll(() => agent.prompts()).toContain('Without the key')
  expect(agent.processes.at(-1)!.env).not.toHaveProperty('ANTHROPIC_API_KEY')
})

test('Settings lists the agents, and adds and removes a command', async ({ page, open }) => {
  const treeline = await open(BARE_MACHINE)
  await page.getByRole('button', { name: 'Settings' }).click()
  await button(page, 'Other agents').click()
  await expect(page.getByText('npm install -g @openai/codex')).toBeVisible()

  await page.getByLabel('Name').fill('mine')
  await page.getByLabel('Command that starts it').fill(`"${process.execPath}" --title='my agent'`)
  await button(page, 'Add').click()
  await expect(page.getByRole('listitem').filter({ hasText: 'mine' })).toContainText(process.execPath)
  const runtimes = async () => (await treeline.client.call('settings.get', {})).values.runtimes
  expect(await runtimes()).toEqual({ mine: { command: [process.execPath, '--title=my agent'] } })
  await expectAccessible(page)
  await button(page, 'Remove the command of mine').click()
  await expect.poll(runtimes).toEqual({})
})
