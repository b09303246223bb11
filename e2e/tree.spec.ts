import { expect } from '@playwright/test'
import { call, calls, say } from '../electron/demo/script'
import { expectAccessible, FOREVER, gate, test } from './fixture'
import { button, composer, row, selectedRow, stateIcon, transcript } from './window'

function task(type: string, prompt: string): [string, Record<string, unknown>] {
  return ['Agent', { subagent_type: type, description: prompt, prompt }]
}

const scenes = {
  Survey: [calls(task('general-purpose', 'Map the north'), task('Plan', 'Map the south'))],
  'Map the north': [calls(task('Explore', 'Count the oaks'))],
}

test('the tree is worked by keyboard', async ({ page, open }) => {
  const treeline = await open({ scenes })
  await treeline.run('An older session')
  await treeline.run('Survey the forest')
  await page.reload()
  const tree = page.getByRole('tree')
  await expect(page.getByRole('treeitem')).toHaveCount(2)

  await test.step('the filter keeps what matches, with its ancestors', async () => {
    await page.keyboard.press('Alt+f')
    await page.keyboard.type('OAKS')
    await expect(page.getByRole('treeitem')).toHaveText([/Survey/, /Map the north/, /Explore/])
    await page.keyboard.type(' and more')
    await expect(page.getByText('Nothing matches “OAKS and more”.')).toBeVisible()
    await page.keyboard.press('Escape')
    await expect(row(page, 'An older session')).toBeVisible()
  })

  await tree.press('Home')
  await expect(selectedRow(page)).toContainText('Survey the forest')
  await expect(selectedRow(page)).toHaveAttribute('aria-expanded', 'false')
  await tree.press('ArrowRight')
  await tree.press('ArrowRight')
  await tree.press('ArrowDown')
  await expect(selectedRow(page)).toContainText('Explore')
  await expect(selectedRow(page)).toHaveAttribute('aria-level', '3')
  await expect(tree).toHaveAttribute('aria-activedescendant', (await selectedRow(page).getAttribute('id'))!)
  await expect(transcript(page)).toContainText('Count the oaks')

  await tree.press('ArrowLeft')
  await tree.press('ArrowLeft')
  await expect(row(page, 'Explore')).toBeHidden()
  await tree.press('ArrowDown')
  await expect(selectedRow(page)).toHaveAttribute('aria-posinset', '2')
  await expect(selectedRow(page)).toHaveAttribute('aria-setsize', '2')
  await tree.press('End')
  await expect(selectedRow(page)).toContainText('An older session')
  await tree.press('Enter')
  await expect(composer(page)).toBeFocused()

  await page.keyboard.press('ArrowLeft')
  await expect(tree).toBeFocused()
  await composer(page).fill('Half a thought')
  await page.keyboard.press('ArrowLeft')
  await page.keyboard.type('!')
  await page.keyboard.press('Escape')
  await expect(tree).toBeFocused()
  await expect(composer(page)).toHaveValue('Half a though!t')
})

test('all sessions collapse at once, and a group folds around the selected session', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes })
  await treeline.run('Survey the forest')
  await treeline.run('Survey the moor')
  const tree = page.getByRole('tree')
  await expect(tree).toContainText('Done 2')
  await tree.press('Shift+ArrowRight')
  await expect(page.getByRole('treeitem')).toHaveCount(8)
  await tree.press('End')
  await tree.press('Shift+ArrowLeft')
  await expect(page.getByRole('treeitem')).toHaveText([/the moor/, /the forest/])
  await expect(selectedRow(page)).toContainText('the forest')

  await tree.getByText('Done 2').click()
  await expect(page.getByRole('treeitem')).toHaveText([/the forest/])
  await expectAccessible(page)
  await tree.getByText('Done 2').click()
  await expect(page.getByRole('treeitem')).toHaveCount(2)

  await page.keyboard.press('Alt+f')
  await page.keyboard.type('oaks')
  await expect(row(page, 'Explore'), 'a match below a collapsed row').toHaveCount(2)
  await page.keyboard.press('Enter')
  await expect(selectedRow(page)).toContainText('Explore')

  await page.keyboard.press('Alt+f')
  await page.keyboard.press('Escape')
  await tree.press('Home')
  await tree.press('ArrowDown')
  await tree.press('ArrowLeft')
  await page.keyboard.press('Alt+f')
  await page.keyboard.type('oaks')
  await page.keyboard.press('Escape')
  await expect(row(page, 'Map the north'), 'collapsed again').toHaveAttribute('aria-expanded', 'false')
})

test('denied siblings are told apart by their tasks, and have their definition’s colour', async ({
  page,
  open,
}) => {
  const tester = (description: string): [string, Record<string, unknown>] => [
    'Agent',
    { subagent_type: 'tester', description, prompt: 'TESTER', run_in_background: true },
  ]
  const treeline = await open({
    files: { '.claude/agents/tester.md': '---\nname: tester\ndescription: Tests\ncolor: Purple\n---\nTest.' },
    scenes: {
      Check: [calls(tester('Test tax'), tester('Test mail'))],
      TESTER: [call('Bash', { command: 'npm test' })],
    },
  })
  await treeline.run('Check it')
  await expect(row(page, 'tester')).toHaveText([
    /Denied: npm test · Test tax/,
    /Denied: npm test · Test mail/,
  ])
  await expect(row(page, 'Test tax').locator('.color-mark')).toHaveCSS('color', 'rgb(128, 0, 128)')
})

test('sessions are grouped by what they need, and only one that is not watched folds when done', async ({
  page,
  open,
}) => {
  const { hold, release } = gate()
  const treeline = await open({
    scenes: {
      Ask: [call('Bash', { command: 'touch a' })],
      Busy: [{ text: 'Busy', hold: FOREVER }],
      Lead: [calls(task('Explore', 'Look about'))],
      'Look about': [{ ...say('Looking'), hold }],
    },
  })
  await treeline.run('Ask first')
  await expect(selectedRow(page)).toContainText('Ask first')
  for (const prompt of ['Lead, watched', 'Lead, unwatched', 'Busy for ever']) await treeline.start(prompt)
  await expect(row(page, 'Explore')).toHaveCount(2)
  await row(page, 'Lead, watched').click()
  release()

  await expect(stateIcon(row(page, 'Lead, watched'), 'Completed')).toBeVisible()
  await expect(row(page, 'Lead, unwatched')).toHaveAttribute('aria-expanded', 'false')
  await expect(row(page, 'Lead, watched')).toHaveAttribute('aria-expanded', 'true')
  await expect(page.getByRole('tree')).toContainText(
    /Needs you 1.*Ask first.*Working 1.*Busy for ever.*Done 2/,
  )
})

test('of hundreds of sessions only those in sight are in the page', async ({ page, open }) => {
  const treeline = await open()
  const sessions = Array.from({ length: 200 }, (_, index) => ({
    prompt: `Job ${index}`,
    cwd: treeline.project,
  }))
  const created = await treeline.client.call('sessions.create', { sessions, env: treeline.env })
  await treeline.client.call('sessions.wait', { ids: created.map(({ id }) => id) })
  await expect(page.getByText('0 agents working')).toBeVisible()

  await page.getByRole('tree').press('End')
  await expect(selectedRow(page)).toHaveAttribute('aria-posinset', '200')
  await expect(selectedRow(page)).toBeInViewport()
  expect(await page.getByRole('treeitem').count()).toBeLessThan(60)
  await page.getByRole('tree').evaluate((tree) => tree.scrollTo(0, 0))
  await expect(page.locator('[role=treeitem][aria-posinset="1"]')).toBeInViewport()
  await expect(selectedRow(page)).toBeAttached()
})

test('a narrow window shows the tree or an agent, and goes between them', async ({ page, open }) => {
  await page.setViewportSize({ width: 480, height: 700 })
  const treeline = await open({ scenes: { Ask: [call('Bash', { command: 'touch a' })] } })
  await treeline.run('Ask first')
  await row(page, 'Ask first').click()
  await expect(page.getByRole('tree')).toBeHidden()
  await expect(button(page, 'Deny')).toBeInViewport({ ratio: 1 })
  await expect(button(page, 'Send')).toBeInViewport({ ratio: 1 })
  await expectAccessible(page)
  await button(page, 'Back to the tree').click()
  await expect(row(page, 'Ask first')).toBeInViewport({ ratio: 1 })
})
