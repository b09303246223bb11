import { readdir } from 'node:fs/promises'
import { expect, type Locator, type Page } from '@playwright/test'
import { call, calls, say } from '../electron/demo/script'
import { choose } from './archive-fixture'
import { expectAccessible, FOREVER, test } from './fixture'
import {
  button,
  card,
  composer,
  openNewSession,
  pick,
  row,
  selectedRow,
  stateIcon,
  transcript,
} from './window'

const scenes = {
  // A reply that was cut short stays in the transcript, so a resumed agent takes the second step.
  Busy: [
    { text: 'Busy', hold: FOREVER },
    { text: 'Busy again', hold: FOREVER },
  ],
  Touch: [call('Bash', { command: 'touch a' }), say('Touched.')],
  Write: [call('Write', { file_path: 'b', content: '' }), say('Written.')],
  Survey: [
    calls(['Agent', { description: 'Count the oaks', prompt: 'Busy', model: 'haiku' }]),
    { text: 'Waiting', hold: FOREVER },
  ],
}
const SENTENCE = 'please use the staging db'
const EVERY_KEY = 'the quick brown fox jumps over 1 2 3 4 5 6 lazy dogs?'

const toast = (page: Page, title: string) => page.getByRole('group', { name: title })
const made = async (project: string) => (await readdir(project)).filter((name) => name !== '.git')

test('typing goes to the message box, wherever the focus is', async ({ page, open }) => {
  const treeline = await open({ scenes })
  const { id } = await treeline.start('Busy one')
  await treeline.start('Busy two')

  await test.step('after a click on a row, whatever the first key', async () => {
    for (const text of [SENTENCE, EVERY_KEY, '/']) {
      await row(page, 'Busy one').dispatchEvent('click')
      await page.getByRole('tree').focus()
      await page.keyboard.type(text)
      await expect(composer(page)).toHaveValue(text)
      await composer(page).clear()
    }
    const keys = 'abcdefghijklmnopqrstuvwxyz123456'
    for (const key of keys) await page.locator('[role=tree]').press(key)
    await expect(composer(page)).toHaveValue(keys)
  })

  await test.step('with sessions selected, and after what is there', async () => {
    await composer(page).fill('one, ')
    await row(page, 'Busy one').click({ modifiers: ['ControlOrMeta'] })
    await page.keyboard.type('see')
    await expect(composer(page)).toHaveValue('one, see')
    await button(page, 'Clear the selection').click()
  })

  await test.step('after Ctrl+Enter in New session', async () => {
    await openNewSession(page)
    await page.keyboard.type('Busy three')
    await page.keyboard.press('ControlOrMeta+Enter')
    await page.keyboard.type(SENTENCE)
    await expect(selectedRow(page)).toContainText('Busy three')
    await page.keyboard.type(' now')
    await expect(composer(page)).toHaveValue(`${SENTENCE} now`)
  })

  await test.step('and with no message box, a sentence presses no button', async () => {
    await button(page, 'Usage').click()
    await button(page, 'Pause all').focus()
    await page.keyboard.type('go on\n')
    await expect(button(page, 'Usage')).toHaveAttribute('aria-current', 'page')
  })
  expect(await treeline.client.call('sessions.get', { id })).toMatchObject({ running: true, archived: false })
  await expect(page.getByText('3 agents working')).toBeVisible()
  await expect(button(page, 'Pause all')).toBeVisible()

  await test.step('in the inbox it writes the note, and answers nothing', async () => {
    await treeline.run('Touch it')
    await page.keyboard.press('Alt+2')
    await expect(button(page, 'Allow once')).toBeEnabled()
    await page.keyboard.type(`allow ${EVERY_KEY}`)
    await expect(page.getByLabel('Note for the agent')).toHaveValue(`allow ${EVERY_KEY}`)
    expect(await treeline.inbox()).toHaveLength(1)
    expect(await made(treeline.project)).not.toContain('a')
  })
})

test('stopping and archiving say what they did, and can be undone', async ({ page, open }) => {
  const treeline = await open({ scenes })
  const { id } = await treeline.start('Survey the forest')
  const states = async () => (await treeline.tree(id)).map(({ state }) => state)

  await row(page, 'Count the oaks').click()
  await expect(page.locator('.composer')).toContainText('Haiku')
  await expect(page.getByLabel('Session model')).toBeHidden()

  await row(page, 'Survey').click()
  await button(page, 'Stop').click()
  await expect(toast(page, 'Stopped “Survey the forest”')).toBeVisible()
  expect(await states()).toEqual(['stopped', 'stopped'])
  await expect(stateIcon(page.getByRole('tree'), 'Stopped')).toHaveCount(2)
  await expect(button(page, 'Stop')).toBeHidden()
  await page.keyboard.press('Alt+z')
  await expect.poll(states).toEqual(['working', 'working'])

  await treeline.start('Busy too')
  await row(page, 'Busy too').click()
  await page.keyboard.press('ControlOrMeta+a')
  await page.keyboard.press('Alt+s')
  await toast(page, 'Stopped 2 sessions').hover()
  await expectAccessible(page)
  await expect(stateIcon(row(page, 'Busy too'), 'Stopped')).toBeVisible()
  await page.keyboard.press('Alt+e')
  await expect(page.getByRole('treeitem')).toHaveCount(0)
  await button(toast(page, 'Archived 2 sessions'), 'Undo').click()

  await row(page, 'Survey').click()
  await choose(page, 'Archive the session')
  await expect(selectedRow(page)).toContainText('Busy too')
  await button(toast(page, 'Archived “Survey the forest”'), 'Undo').click()
  await expect(selectedRow(page)).toContainText('Survey')
})

test('a choice applies only when confirmed, and bypassing prompts asks', async ({ page, open }) => {
  const treeline = await open({ scenes })
  const { id } = await treeline.run('Write it')
  const mode = page.getByLabel('Session permission mode')
  const question = page.getByRole('dialog', { name: 'Bypass prompts in this session?' })

  await mode.click()
  await expect(page.getByRole('option', { name: 'Ask first' })).toBeFocused()
  await expectAccessible(page)
  for (const key of ['ArrowDown', 'Space', 'ArrowDown', 'Escape']) await page.keyboard.press(key)
  await expect(mode).toBeFocused()
  await page.keyboard.type('before')
  await expect(composer(page)).toHaveValue('before')

  await pick(mode, 'Bypass prompts')
  await expect(button(question, 'Cancel')).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(mode).toHaveText('Ask first')
  expect(await treeline.inbox()).toHaveLength(1)

  const form = await openNewSession(page)
  await form.getByLabel('Permission mode').pressSequentially('accept')
  await pick(form.getByLabel('Permission mode'), 'Bypass prompts')
  await expect(button(question, 'Cancel')).toBeFocused()
  await page.keyboard.press('Escape')
  await expect(form.getByLabel('Permission mode')).toHaveText('From settings')
  await button(form, 'Cancel').click()
  expect(await made(treeline.project)).toEqual([])

  await pick(mode, 'Bypass prompts')
  await button(question, 'Bypass prompts').click()
  await expect(mode).toHaveText('Bypass prompts')
  await expect.poll(() => made(treeline.project)).toEqual(['b'])
  expect(await treeline.settled(id)).toMatchObject({ state: 'completed' })
})

test('the details drawer takes the focus and Escape, and covers no button', async ({ page, open }) => {
  const treeline = await open({ scenes })
  await treeline.run('Touch it')
  const drawer = page.getByRole('dialog', { name: 'Details' })
  await row(page, 'Touch it').click()
  await composer(page).fill('A draft')

  for (const width of [700, 900, 1100]) {
    await page.setViewportSize({ width, height: 800 })
    await expect(page.getByRole('tab')).toHaveCount(0)
    await button(page, 'Details').click()
    await expect(drawer.getByRole('tab', { name: 'Details' })).toBeFocused()
    const { x, width: own } = (await drawer.boundingBox())!
    expect(Math.round(x + own)).toBe(width)
    for (const name of ['Stop', 'Send', 'Allow once', 'Deny']) await button(page, name).click({ trial: true })
    await drawer.getByRole('tab', { name: 'Details' }).press('Escape')
    await expect(button(page, 'Details')).toBeFocused()
    await page.keyboard.press('Escape')
  }

  await button(page, 'Details').click()
  await expect(drawer.getByRole('tab', { name: 'Details' })).toBeFocused()
  await expectAccessible(page)
  await composer(page).focus()
  // The second comes on the heels of the first, as it does from someone who is closing things.
  await Promise.all([page.keyboard.press('Escape'), page.keyboard.press('Escape')])
  await expect(drawer).toBeHidden()
  await expect(page.getByRole('tree')).toBeVisible()
  await expect(button(card(page, 'Asks to run a command'), 'Allow once')).toBeEnabled()
  expect(await treeline.inbox()).toHaveLength(1)
})

test('a sentence chooses nothing in an open menu, and words reach the box that was meant', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes })
  const { id } = await treeline.run('Write it')
  const mode = page.getByLabel('Session permission mode')

  await test.step('in an open select or menu', async () => {
    await mode.click()
    await expect(page.getByRole('option', { name: 'Ask first' })).toBeFocused()
    await page.keyboard.type('accept only tests\n')
    await expect(page.getByRole('listbox', { name: 'Choices' })).toBeVisible()
    await page.keyboard.press('Escape')
    await page.locator('.agent-pane .menu-anchor').click()
    await expect(page.getByRole('menu')).toBeFocused()
    await page.keyboard.type('stop using mocks\n')
    await expect(page.getByRole('menu')).toBeVisible()
    await page.keyboard.press('Escape')
    expect(await treeline.inbox()).toHaveLength(1)
  })

  await test.step('pasted after a click on a row', async () => {
    await composer(page).fill('pasted')
    await page.keyboard.press('ControlOrMeta+a')
    await page.keyboard.press('ControlOrMeta+x')
    await row(page, 'Write it').click()
    await expect(page.getByRole('tree')).toBeFocused()
    await page.keyboard.press('ControlOrMeta+v')
    await expect(composer(page)).toHaveValue('pasted')
    await composer(page).clear()
  })

  await test.step('with an input method, which needs the focus before the first key', async () => {
    const browser = await page.context().newCDPSession(page)
    await browser.send('Input.imeSetComposition', { text: '한', selectionStart: 1, selectionEnd: 1 })
    await page.keyboard.insertText('한')
    await row(page, 'Write it').click()
    await expect(composer(page)).toBeFocused()
  })

  await test.step('on a card that closes unanswered', async () => {
    await page.getByLabel('Note for the agent').fill('Keep it short')
    await treeline.client.call('sessions.configure', { id, permissionMode: 'acceptEdits' })
    await expect(composer(page)).toHaveValue('한\n\nKeep it short')
  })
})

test('neither the jump buttons nor the Undo notice covers anything', async ({ page, open }) => {
  const long = { ...call('Bash', { command: 'touch a' }), text: 'A line.\n\n'.repeat(60) }
  const treeline = await open({ scenes: { Long: [long] } })
  await page.setViewportSize({ width: 900, height: 700 })
  await treeline.run('Long one')
  const box = async (part: Locator) => (await part.boundingBox())!
  const bottomOf = (part: Locator) => box(part).then(({ y, height }) => y + height)

  await expect(button(page, 'Allow once')).toBeEnabled()
  await transcript(page).evaluate((scroller) => scroller.scrollBy(0, -60))
  expect((await box(button(page, 'Latest'))).y).toBeGreaterThanOrEqual(await bottomOf(transcript(page)))

  await button(page, 'Stop').click()
  const notice = toast(page, 'Stopped “Long one”')
  expect((await box(notice)).y).toBeGreaterThanOrEqual(await bottomOf(page.getByRole('main')))
  await expect(button(notice, 'Undo')).toBeInViewport({ ratio: 1 })
})
