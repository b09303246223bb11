import { expect, type Locator, type Page } from '@playwright/test'
import { dayOf } from '#shared/days'
import { BUILT_IN_MODELS } from '#shared/models'
import { jsonl, reply, user } from '#testing/claude-files'
import { call, calls, say } from '../electron/demo/script'
import { expectAccessible, gate, test } from './fixture'
import { button, pick, row, selectedRow, transcript } from './window'

const DAY = 24 * 60 * 60 * 1000

function agent(prompt: string, input: object = {}): [string, Record<string, unknown>] {
  return ['Agent', { description: prompt.toLowerCase(), prompt, ...input }]
}

function details(page: Page): Locator {
  return page.getByRole('complementary', { name: 'Details' })
}

function found(page: Page, text: string): Locator {
  return transcript(page).locator('.found').filter({ hasText: text })
}

function rowsOf(page: Page, table: string): Locator {
  return page.getByRole('table', { name: table }).locator('tbody tr')
}

test('usage follows spending, never shows an unknown price as zero, and leads to a session', async ({
  page,
  open,
}) => {
  const old = jsonl([user('An old question'), reply('Answer', { output: 50_000 })], {}, Date.now() - 10 * DAY)
  const treeline = await open({
    models: { 'claude-new-9': BUILT_IN_MODELS['claude-sonnet-5-6']! },
    homeFiles: { '.claude/projects/-code-shop/11111111-2222-4333-8444-555555555555.jsonl': old },
    scenes: { Survey: [calls(agent('LOOK', { model: 'claude-new-9' }))] },
  })
  await button(page, 'Usage').click()
  await expect(page.getByText('Nothing was spent in this period')).toBeVisible()
  await treeline.cli(['import'])
  await treeline.run('Survey the code')
  await expect(rowsOf(page, 'By model')).toHaveText([/^Sonnet 5\.6.*\$0\.50\$0\.5\d$/, /^New 9.*–unknown$/])
  await expect(page.getByText(/^At most \$0\.\d\d of \$100\.00$/)).toBeVisible()
  await expect(page.getByRole('main').getByRole('listitem')).toHaveText([
    'Run in Treeline',
    'Imported from Claude Code',
  ])
  await expect(page.getByText('$0.50 of it imported')).toBeVisible()
  await button(page, 'Figures by day').click()
  await expect(rowsOf(page, 'By day')).toHaveText([/\+ unknown$/, /\$0\.50$/])
  await expectAccessible(page)

  const bar = page.getByRole('group', { name: 'By day' }).getByRole('button', { name: /\$0\.50/ })
  await bar.click()
  await expect(rowsOf(page, 'Costliest sessions')).toHaveText([/^An old question/])
  await page.keyboard.press('ArrowRight')
  await page.keyboard.press('Enter')
  await expect(page.getByText('Nothing was spent on this day')).toBeVisible()
  await bar.click()
  await expect(rowsOf(page, 'Costliest sessions')).toHaveCount(1)
  await pick(page.getByLabel('Period'), 'Between dates')
  await expect(page.getByLabel('First day')).toHaveValue(dayOf(Date.now() - 10 * DAY))
  await page.getByLabel('First day').fill(dayOf(Date.now()))
  await expect(page.getByText('The first day is after the last.')).toBeVisible()
  await page.getByLabel('Last day').fill(dayOf(Date.now()))
  await expect(rowsOf(page, 'Costliest sessions')).toHaveText([/^Survey the code/])
  await pick(page.getByLabel('Period'), 'Yesterday')
  await expect(page.getByText('Nothing was spent on this day')).toBeVisible()

  await pick(page.getByLabel('Period'), 'Last 7 days')
  await expect(rowsOf(page, 'Costliest sessions')).toHaveText([/^Survey the code/])
  await pick(page.getByLabel('Period'), 'Last 30 days')
  await pick(page.getByLabel('Spent in'), 'Imported from Claude Code')
  await expect(rowsOf(page, 'By project')).toHaveText([/^shop/])
  await button(page, 'An old question').click()
  await expect(transcript(page)).toContainText('Answer')
  await expect(details(page).getByRole('slider')).toHaveAttribute('aria-valuetext', /^Model · 1 s/)
})

test('the timeline follows a session and leads to its moments, and the inspector says what an agent got', async ({
  page,
  open,
}) => {
  const { hold, release } = gate()
  const methods: string[] = []
  page.on('websocket', (socket) => {
    socket.on('framesent', ({ payload }) => methods.push(JSON.parse(String(payload)).method))
  })
  const treeline = await open({
    files: {
      'CLAUDE.md': 'Use tabs.',
      '.claude/agents/tester.md':
        '---\nname: tester\ndescription: Tests\nmodel: haiku\ntools: Read, Bash\n---\nRun the tests.',
    },
    scenes: {
      Check: [
        calls(agent('SUITE', { subagent_type: 'tester', run_in_background: true })),
        { ...say('All set.'), hold },
      ],
      SUITE: [call('Bash', { command: 'npm test' }), say('Blocked.\n\n'.repeat(80))],
    },
  })
  const { id } = await treeline.start('Check billing')
  const denial = button(details(page), 'tester was denied Bash')
  const leadBar = details(page).getByRole('slider', { name: /^Moments of lead/ })
  await expect(denial).toBeVisible()
  await leadBar.press('End')
  await expect(leadBar).toHaveAttribute('aria-valuetext', /^Model · ([2-9]|\d\d) s/)
  // A refresh for the subagent's ending may still be due.
  await expect(async () => {
    const asked = methods.length
    const before = await leadBar.getAttribute('aria-valuetext')
    await expect(leadBar).not.toHaveAttribute('aria-valuetext', before!)
    expect(methods.slice(asked), 'requests while the bar grew').toEqual([])
  }).toPass()
  release()
  await treeline.settled(id)

  await denial.click()
  await expect(selectedRow(page)).toContainText('tester')
  await expect(found(page, 'npm test')).toBeInViewport()
  await expect(details(page)).toContainText('Haiku 5.5 (definition)')
  await expect(details(page)).toContainText(/Session budget\$0\.\d\d of \$20\.00/)
  await expect(details(page)).toContainText(/Tree’s tokens1\.\d× the lead’s/)
  await expectAccessible(page)

  await button(details(page), 'Inspect').click()
  const inspector = page.getByRole('dialog', { name: 'What tester was given' })
  await inspector.getByRole('button', { name: /^Instructions CLAUDE\.md/ }).click()
  await expect(inspector).toContainText('Use tabs.')
  await expect(inspector).toContainText('Project · .claude/agents/tester.md')
  await expect(inspector).toContainText('Not among its definition’s toolsWrite, Edit')
  await expectAccessible(page)
  await page.keyboard.press('Escape')

  await button(details(page), 'Widen the timeline').click()
  const wide = page.getByRole('dialog', { name: 'Timeline of Check billing' })
  await expectAccessible(page)
  await wide.getByRole('slider', { name: /^Moments of lead/ }).click()
  await expect(wide).toBeHidden()
  await expect(row(page, 'Check billing')).toHaveAttribute('aria-selected', 'true')
  await expect(found(page, 'All set.')).toBeInViewport()
  await leadBar.press('Home')
  await leadBar.press('Enter')
  await expect(found(page, 'suite')).toBeInViewport()
})

test('a wide timeline draws only the rows in sight, down to its last', async ({ page, open }) => {
  const errands = Array.from({ length: 45 }, (_, n) =>
    agent(`Errand ${n}`, { subagent_type: 'general-purpose' }),
  )
  const treeline = await open({
    scenes: { Delegate: [calls(...errands), say('Done.')], Errand: [say('Run.')] },
  })
  await treeline.run('Delegate it all')
  await button(details(page), 'Show all 46').click()
  const wide = page.getByRole('dialog')
  await expect(button(wide, 'lead')).toBeInViewport()
  expect(await wide.getByRole('rowheader').count()).toBeLessThan(40)
  await wide.evaluate((dialog) => dialog.scrollTo(0, dialog.scrollHeight))
  await expect(wide.getByRole('rowheader').last()).toBeInViewport()
  await expect(button(wide, 'lead')).not.toBeAttached()
  await expect(wide.locator('tbody tr').last()).toContainText('errand')
})
