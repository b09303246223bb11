import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { call, say, type Step } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, transcript } from './window'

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

test('a session grant says what it allows, and the same call is not asked again', async ({ page, open }) => {
  const run = call('Bash', { command: 'node tick.mjs' })
  const treeline = await open({
    files: { 'tick.mjs': '' },
    scenes: { Tick: [run, run, say('Ticked twice.')] },
  })
  await treeline.start('Tick')
  const grant = button(page, 'Allow for this session')
  await expect(grant).toHaveAccessibleDescription(/Bash\(node tick\.mjs/)
  await grant.click()
  await expect(transcript(page)).toContainText('Ticked twice.')
})

test('characters that would hide part of a command are spelled out, and a refusal carries its note to the model', async ({
  page,
  open,
}) => {
  const command = 'touch a\u202Etxt.b\u200B'
  const treeline = await open({ scenes: { Touch: [call('Bash', { command }), echo] } })
  await treeline.start('Touch it')
  await expect(card(page, 'Asks to run a command').locator('pre')).toHaveText('touch aU+202Etxt.bU+200B')
  await page.getByLabel('Note for the agent').fill('Use b instead')
  await button(page, 'Deny').click()
  await expect(transcript(page)).toContainText(/Heard: .*Use b instead/s)
  await expect(card(page, 'Denied by you')).toContainText('Use b instead')
  expect(await readdir(treeline.project)).toEqual(['.git'])
})

test('the second half of a double click does not answer the next prompt', async ({ page, open }) => {
  const treeline = await open({
    scenes: {
      Touch: [call('Bash', { command: 'touch a' }), call('Bash', { command: 'touch b' }), say('Over.')],
    },
  })
  await treeline.start('Touch both')
  await button(page, 'Allow once').click()
  await expect(card(page, 'Asks to run a command')).toContainText('touch b')
  await button(page, 'Allow once').hover()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })

  await button(page, 'Deny').click()
  await expect(transcript(page)).toContainText('Over.')
  expect((await readdir(treeline.project)).sort()).toEqual(['.git', 'a'])
})

test('a denial by a rule names the rule and cannot be allowed', async ({ page, open }) => {
  const treeline = await open({ scenes: { Touch: [call('Bash', { command: 'touch a' })] } })
  await treeline.start('Touch it', { disallowedTools: ['Bash(touch *)'] })
  const denial = card(page, 'Denied by a rule')
  await expect(denial).toContainText('Bash(touch *)')
  await expect(denial.getByRole('button')).toHaveText(['Dismiss'])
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

test('a session that reaches its budget waits for leave to go on', async ({ page, open }) => {
  const treeline = await open({ scenes: { Search: [call('Glob', { pattern: '*' }), say('Found it.')] } })
  await treeline.start('Search', { maxBudgetUsd: 0.000001 })
  await button(card(page, 'Paused at its budget'), 'Allow more').click()
  await expect(transcript(page)).toContainText('Found it.')
})
