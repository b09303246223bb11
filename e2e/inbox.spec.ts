import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { spawn } from '#testing/probes'
import { call, calls, say, type Step } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, row, selectedRow, transcript } from './window'

const echo: Step = ({ lastUserText }) => say(`Heard: ${lastUserText}`)
const bash = (command: string) => call('Bash', { command })
const detail = (page: Page) => page.getByRole('region', { name: 'Selected item' })
const made = async (project: string) => (await readdir(project)).filter((name) => name !== '.git').sort()

async function openInbox(page: Page, count: number): Promise<void> {
  await page.getByRole('button', { name: `Inbox ${count}` }).click()
}

/** Presses a button's key once the card takes answers. */
async function pressFor(page: Page, name: string): Promise<void> {
  await expect(button(page, name)).toBeEnabled()
  await page.keyboard.press(
    (await button(page, name).locator('kbd').innerText()).toLowerCase().replace('alt ', 'Alt+'),
  )
}

const SUITES = ['billing', 'refunds', 'tax', 'search', 'login', 'export', 'mail']
const sevenDenied = {
  files: { 'package.json': '{"scripts": {"test": "echo ran >> runs.log"}}', 'notes.md': 'Run npm test.' },
  scenes: {
    Check: [
      calls(
        ...SUITES.map((suite): [string, Record<string, unknown>] => [
          'Agent',
          { description: `Test ${suite}`, prompt: 'TESTER', run_in_background: true },
        ]),
      ),
    ],
    // Each tries twice, as a model may.
    TESTER: [call('Read', { file_path: 'notes.md' }), bash('npm test'), bash('npm test'), say('Blocked.')],
  },
}

test('seven agents denied npm test are unblocked by one key, and repeat nothing', async ({ page, open }) => {
  const treeline = await open(sevenDenied)
  const { id } = await treeline.run('Check everything')
  await openInbox(page, 14)
  await expect(page.getByRole('treeitem')).toHaveText([
    /Denied: npm test×14.*7 agents · Check everythingproject/,
  ])
  await expect(page.getByRole('list', { name: 'In this group' })).toContainText('Test refunds')
  await expect(detail(page)).toContainText(treeline.project)
  await expectAccessible(page)

  await pressFor(page, 'Allow once and resume all 7')
  await expect(page.getByText('Nothing needs you')).toBeVisible()
  expect(await treeline.settled(id)).toMatchObject({ state: 'completed', openDenials: 0 })
  expect(await readFile(join(treeline.project, 'runs.log'), 'utf8')).toBe('ran\n'.repeat(7))
  expect(await treeline.tree(id)).toHaveLength(1 + 7)
  // Four requests before the allowance, and one to read the result.
  expect(treeline.model.requests.filter(({ scene }) => scene === 'TESTER')).toHaveLength(7 * 5)
  await expectAccessible(page)
})

test('retrying a denied parent and its denied child starts the parent alone', async ({ page, open }) => {
  const agent = (prompt: string, run_in_background = false) =>
    call('Agent', { description: prompt, prompt, run_in_background })
  const treeline = await open({
    scenes: {
      Check: [agent('PARENT', true)],
      PARENT: [agent('CHILD'), bash('npm test')],
      CHILD: [bash('npm test')],
    },
  })
  const { id } = await treeline.run('Check everything')
  const [, parent] = await treeline.tree(id)
  await openInbox(page, 2)
  await pressFor(page, 'Retry all 2 in foreground')
  await expect(row(page, 'Asks to run npm test')).toBeVisible()
  expect((await treeline.tree(id)).flatMap(({ retryOf }) => retryOf ?? [])).toEqual([parent!.id])
})

test('a session in a subfolder is in its repository’s group, and counts are the same throughout', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: { 'api/notes.md': '' },
    scenes: { Check: [calls(spawn('TESTER', { run_in_background: true }))], TESTER: [bash('npm test')] },
  })
  await treeline.run('Check the root')
  await treeline.run('Check the API', { cwd: join(treeline.project, 'api') })
  await openInbox(page, 2)
  await expect(page.getByRole('treeitem')).toHaveText([/×2/])
  await expect(button(page, 'Allow once and resume all 2')).toBeVisible()
  await button(page, 'Always allow npm test in project, and resume all 2…').click()
  await expect(card(page, 'Always allow')).toContainText('2 calls will run now')
})

test('a group’s members are dismissed, retried and always allowed by keyboard', async ({ page, open }) => {
  const TESTER = [bash('npm test'), say('Blocked.')]
  const treeline = await open({ ...sevenDenied, scenes: { ...sevenDenied.scenes, TESTER } })
  await treeline.run('Check everything')
  await openInbox(page, 7)
  await page.keyboard.press('ArrowRight')
  await expect(page.getByRole('treeitem')).toHaveCount(1 + 7)
  await page.keyboard.press('ArrowDown')
  await pressFor(page, 'Dismiss')
  await expect(row(page, '×6')).toBeVisible()
  await pressFor(page, 'Retry in foreground')
  await expect(row(page, 'Asks to run npm test')).toBeVisible()

  await page.keyboard.press('ArrowLeft')
  await expect(selectedRow(page)).toContainText('×5')
  await pressFor(page, 'Always allow npm test in project, and resume all 6…')
  const proposal = card(page, 'Always allow')
  await expect(proposal).toContainText('6 calls will run now')
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await page.keyboard.press('Escape')
  await expect(proposal).toBeHidden()

  await pressFor(page, 'Always allow npm test in project, and resume all 6…')
  await expect(button(proposal, 'Trust the folder and allow')).toBeEnabled()
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(page.getByText('Nothing needs you')).toBeVisible()
  await expect
    .poll(() => readFile(join(treeline.project, 'runs.log'), 'utf8').catch(() => ''))
    .toBe('ran\n'.repeat(6))
})

test('a prompt, a question, a plan and a budget stop are answered in turn by keyboard', async ({
  page,
  open,
}) => {
  const options = ['Oak', 'Elm'].map((label) => ({ label, description: `A fine ${label}` }))
  const treeline = await open({
    scenes: {
      Touch: [bash('touch a'), echo],
      Ask: [
        call('AskUserQuestion', { questions: [{ question: 'Which tree?', header: 'Tree', options }] }),
        echo,
      ],
      Plan: [call('ExitPlanMode', { plan: '1. Dig' }), echo],
      Spend: [call('Glob', { pattern: '*' }), say('Found it.')],
    },
  })
  const sessions = [
    await treeline.run('Touch it'),
    await treeline.run('Ask me'),
    await treeline.run('Plan it', { permissionMode: 'plan' }),
  ]
  await treeline.run('Spend it', { maxBudgetUsd: 0.000001 })
  await openInbox(page, 4)
  await expect(page.getByRole('treeitem')).toHaveText([/touch a/, /Which tree\?/, /a plan/, /its budget/])

  await expect(button(page, 'Deny')).toBeEnabled()
  await page.keyboard.type('add a test\n')
  await expect(button(page, 'Decline to answer')).toBeEnabled()
  for (const key of ['Enter', 'ArrowDown', 'Enter']) await page.keyboard.press(key)
  await pressFor(page, 'Approve plan')
  await expect(selectedRow(page)).toContainText('its budget')
  const results = await Promise.all(sessions.map(async ({ id }) => (await treeline.settled(id)).result))
  expect(results).toEqual(['add a test', 'Elm', 'approved'].map((text) => expect.stringContaining(text)))
  expect(await made(treeline.project)).toEqual([])

  await page.keyboard.press('Alt+o')
  await expect(transcript(page).getByRole('group', { name: 'Paused at its budget' })).toBeVisible()
})

test('no key press reaches an item that it was not meant for', async ({ page, open }) => {
  await page.clock.install()
  const treeline = await open({
    files: { a: '', b: '' },
    scenes: { Same: [bash('node same.js')], First: [bash('rm a')], Second: [bash('rm b')] },
  })
  for (const prompt of ['Same', 'First', 'Second']) await treeline.run(prompt)
  await openInbox(page, 3)
  const commands = async () => (await treeline.inbox()).map(({ input }) => input.command)

  await test.step('one that joins the group is left out', async () => {
    await expect(detail(page)).toContainText('node same.js')
    const late = await treeline.run('Same again')
    await expect(detail(page)).toContainText('1 more like this came after you looked')
    await pressFor(page, 'Deny')
    await expect(selectedRow(page)).toContainText('rm a')
    expect((await treeline.inbox()).at(-1)).toMatchObject({ sessionId: late.id })
  })

  await test.step('a doubled or held key answers one item', async () => {
    await expect(button(page, 'Allow once')).toBeEnabled()
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000)
    await page.keyboard.press('Alt+a')
    await expect(detail(page)).toContainText('rm b')
    await page.keyboard.down('Alt')
    await page.keyboard.down('a')
    await page.clock.resume()
    await expect(button(page, 'Allow once')).toBeEnabled()
    await page.keyboard.down('a')
    await page.keyboard.up('a')
    await page.keyboard.up('Alt')
  })

  await test.step('one that is settled elsewhere gives way to nothing', async () => {
    const [shown] = await treeline.inbox()
    expect(shown!.input.command).toContain('rm b')
    await treeline.client.call('inbox.deny', { id: shown!.id })
    await expect(detail(page)).toContainText('Settled elsewhere')
    await page.keyboard.press('Alt+a')
    await page.keyboard.press('ArrowDown')
    await expect(selectedRow(page)).toContainText('node same.js')
  })

  await test.step('a latecomer can be included', async () => {
    await treeline.run('Same once more')
    await pressFor(page, 'Include')
    await expect(button(page, 'Deny all 2')).toBeEnabled()
  })
  expect(await commands()).toEqual(['node same.js', 'node same.js'])
  expect(await made(treeline.project)).toEqual(['b'])
})

test('neither a click meant for a transcript’s last card nor a double click’s second half answers the next', async ({
  page,
  open,
}) => {
  await page.clock.install()
  const treeline = await open({
    scenes: { Touch: [bash('touch a'), bash('touch b'), bash('touch c'), say('Over.')] },
  })
  await treeline.run('Touch three')
  await expect(button(page, 'Allow once')).toBeEnabled()
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000)
  await treeline.client.call('inbox.allow', { id: (await treeline.inbox())[0]!.id })
  await expect(card(page, 'Asks to run a command')).toContainText('touch b')
  await button(page, 'Allow once').click({ force: true })

  await page.clock.resume()
  await button(page, 'Deny').click()
  await expect(card(page, 'Asks to run a command')).toContainText('touch c')
  await button(page, 'Allow once').hover()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })

  await button(page, 'Deny').click()
  await expect(transcript(page)).toContainText('Over.')
  expect(await made(treeline.project)).toEqual(['a'])
})

test('of 500 items only those in view are drawn, and the keys reach the last', async ({ page, open }) => {
  const many = Array.from({ length: 500 }, (_, index): [string, Record<string, unknown>] => [
    'Bash',
    { command: `rm file-${index}` },
  ])
  const treeline = await open({ scenes: { Many: [calls(...many)] } })
  await page.getByRole('button', { name: 'Inbox' }).click()
  await treeline.run('Many calls', { permissionMode: 'dontAsk' })
  await expect(page.getByText('500 waiting, oldest first')).toBeVisible()
  expect(await page.getByRole('treeitem').count()).toBeLessThan(40)

  await page.keyboard.press('End')
  await expect(selectedRow(page)).toContainText('rm file-499')
  await expect(selectedRow(page)).toBeInViewport()
  await pressFor(page, 'Dismiss')
  await expect(selectedRow(page)).toContainText('rm file-498')
})
