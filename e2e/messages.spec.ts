import { expect, type Page } from '@playwright/test'
import { heard } from '#testing/probes'
import { attempts, call, say } from '../electron/demo/script'
import { expectAccessible, FOREVER, test } from './fixture'
import { button, card, composer, row, send, transcript } from './window'

const options = ['Never retry', 'Retry forever'].map((label) => ({ label, description: '' }))
const ask = call('AskUserQuestion', { questions: [{ question: 'How often?', header: 'Retries', options }] })
const notes = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('Mind the roots') }

const message = (page: Page, text: string) => transcript(page).getByRole('article').filter({ hasText: text })
const attached = (page: Page) => page.getByRole('list', { name: 'Attachments' }).getByRole('listitem')

test('what a card shows is what is sent: a number, a choice with a remark, a note with consent', async ({
  page,
  open,
}) => {
  const plan = call('ExitPlanMode', { plan: 'Dig' })
  const write = call('Write', { file_path: 'a.txt', content: 'a' })
  const treeline = await open({ scenes: { GO: [ask, ask, ask, plan, write] } })
  const { id } = await treeline.start('GO', { permissionMode: 'plan' })
  const own = page.getByLabel('Your own answer')
  const expectHeard = (index: number, text: RegExp) =>
    expect(() => expect(heard(treeline, 'GO', index)).toMatch(text)).toPass()

  await page.getByRole('radio', { name: 'Retry forever' }).check()
  await button(page, 'Clear the choice').click()
  await own.fill('2')
  await button(page, 'Answer').click()
  await expectHeard(1, /\n2$/)

  await expect(transcript(page)).toContainText('Answered: 2')
  await own.fill('but log it')
  await page.getByRole('radio', { name: 'Never retry' }).check()
  await button(page, 'Answer').click()
  await expectHeard(2, /\nNever retry, but log it$/)

  await expect(transcript(page)).toContainText('Answered: Never retry')
  await send(page, 'Three times')
  await expect(message(page, 'Three times')).toContainText('Queued until you answer the agent')
  await expectAccessible(page)
  await button(page, 'Send as the answer').click()
  await expectHeard(3, /^The user answered.\n\nHow often\?\nThree times$/)

  await page.getByLabel('What should change').fill('Keep it small')
  await treeline.client.call('sessions.configure', { id, permissionMode: 'default' })
  await expect(card(page, 'A plan to review')).toContainText('The mode is now “Ask first”')
  await button(page, 'Approve plan').click()
  await expectHeard(4, /approved the plan.*Keep it small/s)

  await page.getByLabel('Note for the agent').fill('No more files')
  await button(page, 'Allow once').click()
  await expectHeard(5, /No more files$/)
})

test('Stop keeps the reply, and a queued message can be edited, withdrawn or sent later', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes: { Muse: [attempts({ text: 'Let me see', hold: FOREVER })] } })
  const { id } = await treeline.start('Muse')
  await expect(transcript(page)).toContainText('Let me see')
  await page.locator('input[type=file]').setInputFiles(notes)
  await expect(attached(page)).toHaveCount(1)
  await expect(button(page, 'Send')).toBeEnabled()
  await send(page, 'Read thsi')
  await expect(message(page, 'Read thsi')).toContainText('notes.txt')
  await expect(attached(page)).toHaveCount(0)
  await send(page, 'Oops')
  await button(message(page, 'Oops'), 'Withdraw').click()
  await expect(message(page, 'Oops')).toBeHidden()

  await composer(page).fill('half a thought')
  await button(message(page, 'Read thsi'), 'Edit').click()
  await expect(composer(page)).toHaveValue('Read thsi\n\nhalf a thought')
  await expect(attached(page)).toContainText(['notes.txt'])
  await expect(button(page, 'Send')).toBeEnabled()
  await send(page, 'Read this')
  await expect(message(page, 'Read this')).toContainText('Queued')

  await button(page, 'Stop').click()
  await expect(message(page, 'Read this')).toContainText('Not sent')
  await page.reload()
  await expect(transcript(page)).toContainText(/Let me see.*This reply was cut short/s)
  await expectAccessible(page)
  await button(page, 'Send now').click()
  await expect(transcript(page)).toContainText('Done.')
  await treeline.settled(id)
  expect(heard(treeline, 'Muse')).toMatch(/Read this.*Mind the roots/s)
  expect(JSON.stringify(treeline.model.requests)).not.toMatch(/Oops|thsi/)
})

test('drafts and their files are the same in every tab, and after a reload', async ({
  page,
  context,
  open,
}) => {
  const treeline = await open()
  const first = await treeline.run('First')
  await treeline.run('Second')
  await page.evaluate((id) => {
    localStorage.setItem(
      'drafts',
      JSON.stringify({ state: { texts: { [id]: 'From the last release' } }, version: 0 }),
    )
  }, first.leadId)
  await page.reload()
  const other = await context.newPage()
  await other.goto(treeline.url)
  await row(other, 'Second').click()

  await row(page, 'First').click()
  await expect(composer(page)).toHaveValue('From the last release')
  await composer(page).fill('For the first')
  await page.locator('input[type=file]').setInputFiles(notes)
  await expect(attached(page)).toHaveCount(1)
  await composer(other).fill('For the second')
  await row(other, 'First').click()
  await expect(composer(other)).toHaveValue('For the first')
  await expect(attached(other)).toContainText(['notes.txt'])

  await page.reload()
  await expect(composer(page)).toHaveValue('For the first')
  await expect(attached(page)).toContainText(['notes.txt'])
  await button(page, 'Send').click()
  await expect.poll(() => JSON.stringify(treeline.model.requests.at(-1))).toContain('Mind the roots')
  await expect(composer(other)).toHaveValue('')
  await expect(attached(other)).toHaveCount(0)
  await row(page, 'Second').click()
  await expect(composer(page)).toHaveValue('For the second')
})

test('the composer completes files, recalls messages, and answers for its commands', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: { 'src/cart.ts': 'export const total = 42', 'docs/my notes.md': 'Plant in spring' },
    scenes: { Afresh: [say('Who are you?')] },
  })
  const { id } = await treeline.run('First\nof two lines')
  const box = composer(page)
  const list = page.getByRole('listbox', { name: 'Suggestions' }).getByRole('option')

  await box.pressSequentially('See @CAR')
  await expect(list).toHaveText(['cart.tssrc/'])
  await box.press('Enter')
  await box.pressSequentially('and @"my n')
  await expect(list).toHaveText(['my notes.mddocs/'])
  await box.press('Tab')
  await box.pressSequentially('and @cart')
  await box.press('Escape')
  await box.press('Enter')
  await expect
    .poll(() => JSON.stringify(treeline.model.requests.at(-1)))
    .toMatch(/total = 42.*Plant in spring/)

  const last = 'See @src/cart.ts and @"docs/my notes.md" and @cart'
  await box.press('ArrowUp')
  await expect(box).toHaveValue(last)
  await box.press('ArrowUp')
  await expect(box).toHaveValue('First\nof two lines')
  await box.press('ArrowDown')
  await expect(box).toHaveValue(last)
  await box.pressSequentially(' again')
  await box.press('ArrowUp')
  await treeline.settled(id)
  await expect(box).toHaveValue(`${last} again`)

  await box.fill('/model')
  await box.press('Enter')
  await expect(list.first()).toContainText('sonnet')
  await box.pressSequentially('opus')
  await box.press('Enter')
  await expect(box).toHaveValue('')
  await send(page, '/model gpt')
  await expect(page.getByRole('alert')).toContainText('gpt')
  await send(page, '/Clear ')
  await expect(transcript(page)).toContainText('Cleared')

  await send(page, '/배포 Afresh')
  await expect(page.getByRole('alert')).toContainText(
    'There is no command or skill /배포, so nothing was sent.',
  )
  await expectAccessible(page)
  expect(treeline.model.requests).toHaveLength(2)
  await button(page, 'Send as a message').click()
  await expect(transcript(page)).toContainText('Who are you?')
  expect(treeline.model.requests.at(-1)).toMatchObject({
    model: 'claude-opus-5-6',
    messages: [{ content: [{ text: '/배포 Afresh' }] }],
  })
})
