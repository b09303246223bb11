import { expect } from '@playwright/test'
import { SCRIPTED_KEY } from '../electron/demo/sandbox'
import { say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, row, startSession, stateIcon, transcript } from './window'

const WRONG_KEY = 'sk-ant-not-the-right-key'
/** Like a gateway, the scripted server lacks the route on which a key is checked. */
const KEY_CHECK = expect.stringContaining('/v1/models')

test('a rejected key stays in the form, and a good one leads to a working session', async ({
  page,
  open,
}) => {
  const treeline = await open({ key: false, scenes: { Greet: [say('Hello there.')] } })
  const key = page.getByLabel('Anthropic API key')
  await button(page, 'Save key').click()
  await expect(key).toHaveAccessibleDescription('The key is empty.')

  await key.fill(WRONG_KEY)
  await key.press('Enter')
  await expect(key).toHaveAccessibleDescription(/rejected/)
  await expect(key).toHaveValue(WRONG_KEY)
  expect(treeline.model.rejections.splice(0)).toEqual(['invalid API key'])
  await expectAccessible(page)

  await key.fill(` ${SCRIPTED_KEY} `)
  await key.press('Enter')
  await startSession(page, 'Greet me', treeline.project)
  expect(treeline.model.rejections.splice(0)).toEqual([KEY_CHECK])
  await expect(transcript(page)).toContainText('Hello there.')
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain('sk-ant')
  // The sandbox has no session bus, and so no keychain, only on Linux.
  if (process.platform === 'linux')
    await expect(page.getByText('The keychain was unavailable.')).toBeVisible()
})

test('a session that paused on its key leads to the key form, and then resumes', async ({ page, open }) => {
  const treeline = await open({
    env: { ANTHROPIC_API_KEY: WRONG_KEY },
    scenes: { Greet: [say('Hello there.')] },
  })
  await startSession(page, 'Greet me', treeline.project)
  await expect(stateIcon(row(page, 'Greet me'), 'Needs input')).toBeVisible()
  expect(treeline.model.rejections.splice(0)).toEqual(['invalid API key'])

  await button(page, 'Use another key').first().click()
  await page.getByLabel('Anthropic API key').fill(SCRIPTED_KEY)
  await button(page, 'Save key').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  await expect(transcript(page)).toContainText('Hello there.')
})

test('with sessions but no key, transcripts can be read and a banner asks for one', async ({
  page,
  open,
}) => {
  const treeline = await open({ key: false, scenes: { Greet: [say('Hello there.')] } })
  await treeline.cli(['run', 'Greet me'], { env: { ANTHROPIC_API_KEY: SCRIPTED_KEY } })
  await treeline.restart()

  await expect(transcript(page)).toContainText('Hello there.')
  await button(page, 'Add a key').click()
  await expect(page.getByRole('dialog', { name: 'Add an API key' })).toBeVisible()
})

test.describe('as built processes', () => {
  test.use({ spawned: true })

  test('first run offers the demo, which is labelled and can be left', async ({ page, open }) => {
    await open({ key: false, env: { TREELINE_DEMO_SPEED: '10' } })
    await button(page, 'Try the demo').click()
    await expect(page.getByText('Demo: scripted model')).toBeVisible()
    await expect(button(row(page, 'test-runner'), 'Retry in foreground')).toBeVisible()
    await expectAccessible(page)

    await button(page, 'Leave demo').click()
    await expect(page.getByText('Welcome to Treeline')).toBeVisible()
  })
})
