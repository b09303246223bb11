import { RequestError } from '@agentclientprotocol/sdk/unstable'
import { expect } from '@playwright/test'
import { select, serveScriptedAgent, type ScriptedAgent } from '#testing/agents/scripted'
import { expectAccessible, test } from './fixture'
import { button, card, composer, pick, row, selectedRow, send, transcript } from './window'

let agent: ScriptedAgent
test.afterEach(() => agent.close())

test('an outside session offers what its agent does, and labels a subscription’s cost', async ({
  page,
  open,
}) => {
  agent = await serveScriptedAgent({
    on: { '_session/steering': () => ({ outcome: 'promptRequired' }) },
    configOptions: [
      select('mode', ['default', 'plan']),
      select('model', ['large', 'small']),
      select('thought_level', ['low', 'high']),
    ],
    turns: {
      async 'Try again'(session) {
        await session.update({
          sessionUpdate: 'available_commands_update',
          availableCommands: [{ name: 'review', description: 'Review the branch' }],
        })
        await session.say('Done.')
      },
      async Survey(session) {
        await session.client.notify('_auth/status_update', { authStatus: { kind: 'account' } })
        const resetsAt = new Date(Date.now() + 3_600_000).toISOString()
        const meters = [{ meterId: 'five', label: '5-hour limit', usedPercent: 93, resetsAt }]
        await session.client.notify('quota/status_update', {
          pools: [{ poolId: 'plan', label: 'Plan', state: 'available', meters }],
        })
        await session.cost(1.25)
        const child = await session.child('Count the trees')
        await child.cancelled
        await child.state({ state: 'idle', stopReason: 'cancelled' })
        const call = await session.call('Bash', { command: 'make' })
        await call.ask()
        await call.finish('Refused.', 'failed')
        await session.say('Surveyed.')
      },
    },
  })
  const treeline = await open({ key: false, settings: { runtimes: { scripted: agent.runtime } } })
  await treeline.start('Survey the wood', { runtime: 'scripted', permissionMode: 'dontAsk' })

  await expect(row(page, 'Survey')).toContainText('$1.25 not billed')
  await expect(page.getByRole('contentinfo')).toContainText(/Today \$0\.00 .*\$1\.25 not billed.*93% used/)
  await row(page, 'Survey').click()
  await send(page, 'And the shrubs')
  await expect(transcript(page)).toContainText(/may be after its turn\s*And the shrubs/)
  await button(transcript(page), 'Withdraw').click()
  await row(page, 'Count the trees').last().click()
  await expect(row(page, 'Count the trees').last()).not.toContainText('$')
  await expect(selectedRow(page)).toHaveText(/^Count the trees/)
  await expect(button(page, 'Message the lead')).toBeVisible()
  await expect(composer(page)).toBeHidden()
  await button(page, 'Stop').click()
  await button(page, 'Message the lead').click()
  await expect(composer(page)).toBeFocused()
  await expect(transcript(page)).toContainText('Surveyed.')

  await expect(button(transcript(page), 'Retry in foreground')).toBeVisible()
  await page.keyboard.press('Alt+r')
  await expect(page.getByLabel('Session permission mode')).toHaveText('Ask first')
  await expect(transcript(page)).toContainText('Done.')

  await pick(page.getByLabel('Session model'), 'small')
  await pick(page.getByLabel('Effort'), 'Effort: high')
  await composer(page).fill('/')
  await expect(page.getByRole('option')).toHaveText([/^\/fork/, /^\/model/, /^\/review/])
  await send(page, '/compact now')
  await expect(page.getByRole('alert')).toContainText('cannot do that')
  await send(page, '/review main')
  await expect.poll(() => agent.prompts().at(-1)).toBe('/review main')
  expect([...agent.sessions.values()][0]!.config).toEqual({
    mode: 'default',
    model: 'small',
    thought_level: 'high',
  })
  await expectAccessible(page)
})

test('a signed-out agent gives its command, and its prompt is sent once that has been run', async ({
  page,
  open,
}) => {
  let isSignedIn = false
  agent = await serveScriptedAgent({
    on: {
      'session/new': (_params, { usual }) =>
        isSignedIn ? usual() : Promise.reject(RequestError.authRequired()),
    },
  })
  const treeline = await open({ key: false, settings: { runtimes: { codex: agent.runtime } } })
  await treeline.start('Survey the wood', { runtime: 'codex' })
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
  await button(page, 'Copy the sign-in command').click()
  await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toBe('codex login')
  await expectAccessible(page)

  isSignedIn = true
  await button(page, 'Send now').click()
  await expect(transcript(page)).toContainText('Done.')
  expect(agent.prompts()).toEqual(['Survey the wood'])
})

test('Always allow on an outside denial promises no resume, though it would answer a prompt', async ({
  page,
  open,
}) => {
  agent = await serveScriptedAgent({
    turns: {
      async Build(session) {
        const call = await session.call('Bash', { command: 'make' })
        await call.ask()
        await call.finish('Refused.', 'failed')
      },
    },
  })
  const treeline = await open({ key: false, settings: { runtimes: { scripted: agent.runtime } } })
  await treeline.start('Build and ask', { runtime: 'scripted' })
  await treeline.run('Build unasked', { runtime: 'scripted', permissionMode: 'dontAsk' })
  await expect.poll(() => treeline.inbox()).toHaveLength(2)
  await row(page, 'Build unasked').click()
  const denial = card(page, /Denied/)
  const always = denial.getByRole('button', { name: /^Always allow/ })
  await always.click()
  await expect(denial).toContainText(/1 call will run now.*This call is not run again/)
  await expect(always).toHaveText(/in project…$/)
})

test('a session that reports no cost is shown neither as free nor as under a budget', async ({
  page,
  open,
}) => {
  agent = await serveScriptedAgent({})
  const treeline = await open({ key: false, settings: { runtimes: { scripted: agent.runtime } } })
  await treeline.run('Survey the wood', { runtime: 'scripted' })
  await expect(page.locator('.status-bar')).toContainText('An unknown cost is outside the budget')

  await row(page, 'Survey').click()
  await expect(row(page, 'Survey').first()).not.toContainText('$')
  await page.getByRole('tab', { name: 'Details' }).click()
  await expect(page.getByText('None while its cost is unknown')).toBeVisible()

  await button(page, 'Usage').click()
  await expect(page.locator('.usage-headlines')).toContainText(
    /outside the budget.*in this periodunknownTokens/i,
  )

  // The narrowest window that shows the spending.
  await page.setViewportSize({ width: 800, height: 900 })
  await expect(button(page.getByRole('contentinfo'), /^Shortcuts/)).toBeInViewport({ ratio: 1 })
})

test('an agent’s default model goes by the name of the one that answered', async ({ page, open }) => {
  agent = await serveScriptedAgent({
    configOptions: [select('model', ['default', 'haiku'])],
    turns: {
      async Survey(session) {
        await (await session.child('Count the trees')).report('Nine.')
        await session.update({
          sessionUpdate: 'usage_update',
          used: 1000,
          size: 200_000,
          cost: { amount: 0.5, currency: 'USD' },
          _meta: { '_claude/model': 'claude-opus-5-6' },
        })
      },
    },
  })
  const treeline = await open({ settings: { runtimes: { scripted: agent.runtime } } })
  await treeline.run('Fell the oak')
  const session = await treeline.run('Survey the wood', { runtime: 'scripted' })
  expect(session).toMatchObject({ model: 'default', lastModel: 'claude-opus-5-6' })
  await row(page, 'Survey').click()
  await expect(page.getByLabel('Session model')).toHaveText('Default (last: Opus 5.6)')

  await button(page.getByRole('navigation'), 'Archive').click()
  await expect(page.getByRole('main')).toContainText('Fell the oak')
  await page.getByLabel('Model', { exact: true }).click()
  await expect(page.getByRole('listbox', { name: 'Choices' }).getByRole('option')).toHaveText([
    /^Any/,
    /^Opus/,
    /^Sonnet/,
  ])
  await page.getByRole('option', { name: /^Opus 5\.6/ }).click()
  await expect(page.getByRole('main')).toContainText(/1 session.*Survey the wood.*Opus 5\.6/)
})
