import { expect } from '@playwright/test'
import { PRIVATE_HOST, startPrivateNetwork } from '#testing/network'
import { fileIn, spawn } from '#testing/probes'
import { SCRIPTED_KEY } from '../electron/demo/sandbox'
import { call, calls, say, scenes } from '../electron/demo/script'
import { startScriptedServer } from '../electron/demo/server'
import { expectAccessible, test } from './fixture'
import { button, card, row, startSession, stateIcon, transcript } from './window'

const WORKSPACE = 'wrkspc_01Team'

test('a denied subagent is retried and allowed behind a proxy, with a key that needs a workspace', async ({
  page,
  open,
}) => {
  const model = await startScriptedServer({
    apiKey: SCRIPTED_KEY,
    workspace: WORKSPACE,
    script: scenes({
      Release: [calls(spawn('BUILDER', { description: 'Build it', run_in_background: true }))],
      BUILDER: [
        call('Bash', { command: 'echo built >> build.log' }),
        ({ results }) => say(results[0]?.isError ? 'I was not allowed to build.' : 'The build is done.'),
      ],
    }),
  })
  const network = await startPrivateNetwork(model.url)
  try {
    const treeline = await open({ key: false, env: { ANTHROPIC_BASE_URL: network.url, ...network.env } })
    const key = page.getByLabel('Anthropic API key')
    const workspace = page.getByLabel('Workspace ID')

    network.setUp(false)
    await key.fill(SCRIPTED_KEY)
    await key.press('Enter')
    await expect(page.getByText(/could not be checked, so it was not saved.*502/)).toBeVisible()
    await expect(button(page, 'Save without checking')).toBeVisible()

    network.setUp(true)
    await key.press('Enter')
    await expect(workspace).toBeFocused()
    await page.keyboard.type('wrkspc_other\n')
    await expect(workspace).toHaveAccessibleDescription(/not found/)
    await expectAccessible(page)
    await workspace.fill(` ${WORKSPACE} `)
    await workspace.press('Enter')

    await startSession(page, 'Release the app', treeline.project)
    const builder = page.getByRole('treeitem', { level: 2 }).filter({ hasText: 'Build it' })
    await expect(stateIcon(builder, 'Denied')).toBeVisible()
    expect(fileIn({ ...treeline, model }, 'build.log')).toBeUndefined()
    await builder.click()
    await button(card(page, 'Denied automatically'), 'Retry in foreground').click()
    await card(page, /^Asks to run/)
      .getByRole('button', { name: /^Allow once/ })
      .click()
    await expect(transcript(page)).toContainText('The build is done.')
    await expect(stateIcon(row(page, 'Release the app'), 'Completed')).toBeVisible()

    expect(fileIn(treeline, 'build.log')).toBe('built\n')
    expect(new Set(network.asked)).toEqual(new Set([`${PRIVATE_HOST}:443`]))
    expect(model.rejections).toEqual(
      [/workspace-id/, /not found/, /v1\/models/].map((why) => expect.stringMatching(why)),
    )
  } finally {
    network.close()
    await model.close()
  }
})

test("the environment's key is given its workspace without being typed again", async ({ page, open }) => {
  const treeline = await open({ workspace: WORKSPACE, scenes: { Greet: [say('Hello there.')] } })
  await startSession(page, 'Greet me', treeline.project)
  await button(page, 'Give the workspace').first().click()
  await expect(page.getByLabel('Workspace ID')).toBeFocused()
  await page.keyboard.type(`${WORKSPACE}\n`)
  await expect(page.getByRole('dialog')).toBeHidden()
  await expect(transcript(page)).toContainText('Hello there.')

  await page.getByRole('banner').getByText('Settings', { exact: true }).click()
  await button(page, 'API access').click()
  const setting = page.getByLabel('Workspace ID')
  await expect(setting).toHaveValue(WORKSPACE)
  await setting.fill('wrkspc_other')
  await setting.press('Enter')
  await expect(setting).toHaveAccessibleDescription(/not found/)
  expect(treeline.model.rejections.splice(0)).toHaveLength(2)
})
