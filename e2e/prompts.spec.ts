import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { call, say, type Step } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, row, stateIcon, transcript } from './window'

const echo: Step = ({ lastUserText }) => say(`Heard: ${lastUserText}`)

test('an edit is shown as a diff, and is made only once allowed', async ({ page, open }) => {
  const treeline = await open({
    files: { 'trees.txt': 'oak\nelm\nash\n' },
    scenes: {
      Replace: [
        call('Read', { file_path: 'trees.txt' }),
        call('Edit', { file_path: 'trees.txt', old_string: 'elm', new_string: 'yew' }),
        say('Replaced.'),
      ],
    },
  })
  const content = () => readFile(join(treeline.project, 'trees.txt'), 'utf8')
  await treeline.start('Replace the elm')
  const prompt = card(page, 'Asks to edit a file')
  await expect(prompt.getByRole('figure')).toContainText(/trees\.txt.*oak.*−elm.*\+yew.*ash/)
  expect(await content()).toBe('oak\nelm\nash\n')
  await expectAccessible(page)

  await button(prompt, 'Allow once').click()
  await expect(transcript(page)).toContainText('Replaced.')
  expect(await content()).toBe('oak\nyew\nash\n')
  await transcript(page)
    .getByRole('button', { name: /Edit trees\.txt/ })
    .click()
  await expect(transcript(page).getByRole('figure')).toContainText('+yew')
})

test('a session grant spares the same call, hidden characters are spelled out, and a refusal carries its note', async ({
  page,
  open,
}) => {
  const run = call('Bash', { command: 'node tick.mjs' })
  const treeline = await open({
    files: { 'tick.mjs': '' },
    scenes: { Tick: [run, run, call('Bash', { command: 'touch a\u202Etxt.b\u200B' }), echo] },
  })
  await treeline.start('Tick')
  const grant = button(page, 'Allow for this session')
  await expect(grant).toHaveAccessibleDescription(/Bash\(node tick\.mjs/)
  await grant.click()

  await expect(card(page, 'Asks to run a command').locator('pre')).toHaveText('touch aU+202Etxt.bU+200B')
  await page.getByLabel('Note for the agent').fill('Use b instead')
  await button(page, 'Deny').click()
  await expect(transcript(page)).toContainText(/Heard: .*Use b instead/s)
  await expect(card(page, 'Denied by you')).toContainText('Use b instead')
  expect(await readdir(treeline.project)).toEqual(['.git', 'tick.mjs'])
})

test('questions are answered by choice, by several choices and in free text', async ({ page, open }) => {
  const options = ['Oak', 'Elm', 'Ash'].map((label) => ({ label, description: `A fine ${label}` }))
  const questions = [
    { question: 'Which first?', header: 'First', options, multiSelect: false },
    { question: 'Which later?', header: 'Later', options, multiSelect: true },
  ]
  const treeline = await open({ scenes: { Plant: [call('AskUserQuestion', { questions }), echo] } })
  await treeline.start('Plant trees')
  await card(page, 'Which first?').getByRole('radio', { name: 'Elm' }).check()
  await expect(button(page, 'Answer')).toBeDisabled()
  const later = card(page, 'Which later?')
  await later.getByRole('checkbox', { name: 'Ash' }).check()
  await later.getByRole('checkbox', { name: 'Oak' }).check()
  await later.getByLabel('Your own answer').fill('a yew')
  await expectAccessible(page)

  await page.reload()
  await button(page, 'Answer').click()
  await expect(transcript(page)).toContainText(/Heard: .*Elm.*Oak, Ash, a yew/s)
})

test('a plan is sent back with changes, then approved', async ({ page, open }) => {
  const propose = (step: string) => call('ExitPlanMode', { plan: `## Steps\n\n1. ${step}` })
  const treeline = await open({
    scenes: {
      Plant: [
        propose('Dig'),
        ({ lastUserText }) => propose(lastUserText.includes('Water first') ? 'Water' : 'Dig'),
        say('Planting.'),
      ],
    },
  })
  await treeline.start('Plant trees', { permissionMode: 'plan' })
  await expect(card(page, 'A plan to review').getByRole('heading', { name: 'Steps' })).toBeVisible()
  await expectAccessible(page)
  await page.getByLabel('What should change').fill('Water first')
  await button(page, 'Ask for changes').click()

  await expect(card(page, 'A plan to review').getByRole('listitem')).toHaveText(['Dig', 'Water'])
  await button(page, 'Approve plan').click()
  await expect(transcript(page)).toContainText('Planting.')
  await expect(page.getByLabel('Session permission mode')).not.toHaveText('Plan only')
})

test('a session at its budget is stopped from its transcript or the inbox, brought back, and given leave to go on', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes: { Search: [call('Glob', { pattern: '*' }), say('Found it.')] } })
  await treeline.start('Search', { maxBudgetUsd: 0.000001 })
  const pause = card(page, 'Paused at its budget')
  const undo = button(page.getByRole('group', { name: 'Stopped “Search”' }), 'Undo')
  await button(transcript(page), 'Stop the session').click()
  await expect(stateIcon(row(page, 'Search'), 'Stopped')).toBeVisible()
  await undo.click()

  await page.getByRole('button', { name: 'Inbox 1' }).click()
  await button(pause, 'Stop the session').click()
  await expect(page.getByText('Nothing needs you')).toBeVisible()
  await undo.click()

  await button(page, 'Agents').click()
  await button(pause, 'Allow more').click()
  await expect(transcript(page)).toContainText('Found it.')
})
