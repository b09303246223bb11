import { expect, type Page } from '@playwright/test'
import { call, calls } from '../electron/demo/script'
import { expectAccessible, FOREVER, test } from './fixture'
import { button, composer, row, selectedRow, stateIcon } from './window'

const scenes = {
  Busy: [{ text: 'Busy', hold: FOREVER }],
  Ask: [call('Bash', { command: 'touch a' })],
  Survey: [calls(['Agent', { subagent_type: 'Explore', description: 'Count the oaks', prompt: 'Count' }])],
  'Add CSV': [call('Write', { file_path: 'export.csv', content: 'id\nname\n' })],
  Break: [{ error: { status: 400 } }],
  Limited: [{ error: { status: 429, type: 'rate_limit_error', retryAfter: 100 } }],
}

async function jump(page: Page, typed: string, expected: string | RegExp): Promise<void> {
  await page.keyboard.press('ControlOrMeta+k')
  await page.keyboard.type(typed)
  await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toContainText(expected)
  await page.keyboard.press('Enter')
}

test('the palette and the keys lead everywhere, and the window remembers its looks', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes })
  for (const prompt of ['Survey the forest', '로그인 오류 수정', 'Ask first']) await treeline.run(prompt)
  await expect(row(page, 'Ask first')).toBeVisible()
  const currentView = page.getByRole('navigation', { name: 'Views' }).locator('[aria-current]')

  await button(page, 'Jump to anything').click()
  await expect(page.getByRole('dialog').getByRole('option').first()).toContainText('Ask first')
  await expectAccessible(page)
  await page.keyboard.press('Escape')
  await jump(page, 'OAKS forest', 'Explore: Count the oaks')
  await expect(selectedRow(page)).toContainText('Explore')
  await treeline.run('Break down')
  await expect(page.getByRole('tree')).toContainText('Needs you 2')
  for (const title of ['Ask first', 'Break down', 'Ask first']) {
    await page.keyboard.press('Alt+u')
    await expect(selectedRow(page)).toContainText(title)
  }
  await composer(page).focus()
  await jump(page, 'ㄹㄱㅇ', '로그인 오류 수정')
  await jump(page, 'rename', 'Rename…')
  await expect(page.getByRole('textbox', { name: 'Title' })).toHaveValue('로그인 오류 수정')
  await page.keyboard.press('Escape')
  await jump(page, '사용량', 'Usage')
  await expect(currentView).toHaveText('Usage')
  for (const [key, view] of [
    ['5', 'Definitions'],
    ['6', 'Settings'],
    ['1', 'Agents'],
  ] as const) {
    await page.keyboard.press(`Alt+${key}`)
    await expect(currentView).toHaveText(view)
  }
  await page.keyboard.press('?')
  await expect(page.getByRole('dialog')).toContainText('Allow for this session')
  await expectAccessible(page)
  await page.keyboard.press('Escape')

  const treeWidth = async () => Math.round((await page.getByRole('tree').boundingBox())!.width)
  const before = await treeWidth()
  await page.getByRole('separator', { name: 'Resize the tree' }).press('ArrowLeft')
  await expect.poll(treeWidth).toBeLessThan(before)
  const narrowed = await treeWidth()
  await jump(page, 'dark', 'Theme: Dark')
  await page.reload()
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark')
  await expect.poll(treeWidth).toBe(narrowed)

  await jump(page, 'touch', 'Search every transcript for “touch”')
  await expect(page.getByRole('list', { name: 'Search results' })).toContainText('Ask first')
  await jump(page, '한국어', 'Language: 한국어')
  await expect(button(page, '새 세션')).toBeVisible()
})

test('sessions are stopped and archived in bulk, and those that could not be are named', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes })
  for (const prompt of ['First', 'Second', 'Third', 'Fourth']) await treeline.run(prompt)
  for (const prompt of ['Busy one', 'Busy two']) await treeline.start(prompt)
  const bar = page.getByRole('group', { name: 'Selected sessions' })

  await row(page, 'Busy two').click()
  await page.keyboard.press('ControlOrMeta+a')
  await expect(bar).toContainText('6 selected · 2 running')
  await page.keyboard.press('Escape')
  await expect(bar).toBeHidden()
  await page.keyboard.press('Shift+ArrowDown')
  await row(page, 'Third').click({ modifiers: ['Shift'] })
  await row(page, 'Fourth').click({ modifiers: ['ControlOrMeta'] })
  await expect(page.getByRole('treeitem', { checked: true })).toHaveText([/Busy two/, /Busy one/, /Third/])

  await page.keyboard.press('Alt+e')
  await expect(bar.getByRole('alert')).toHaveText('2 of 3 did not change.')
  await expect(bar.getByRole('listitem')).toHaveText([/Busy two/, /Busy one/])
  await expect(row(page, 'Third')).toBeHidden()
  await expectAccessible(page)
  await button(bar, 'Stop').click()
  await expect(stateIcon(page.getByRole('tree'), 'Stopped')).toHaveCount(2)
  await button(bar, 'Move to archive').click()
  await expect(page.getByRole('treeitem')).toHaveText([/Fourth/, /Second/, /First/])

  await row(page, 'Second').click()
  await page.keyboard.press('Alt+x')
  await page.keyboard.press('Alt+e')
  await expect(selectedRow(page)).toContainText('First')

  await page.keyboard.press('Alt+3')
  await page.getByRole('checkbox', { name: 'Select First' }).check()
  await page.getByRole('button', { name: 'Fourth' }).press('Alt+x')
  const gone = await treeline.run('Fifth')
  await page.getByRole('checkbox', { name: 'Select Fifth' }).check()
  await expect(bar).toContainText('3 selected')
  await treeline.client.call('sessions.delete', { id: gone.id })
  await expect(bar).toContainText('2 selected')
  await button(bar, 'Move to archive').click()
  await expect(bar).toBeHidden()
  expect(await treeline.client.call('sessions.list', {})).toEqual([])

  await treeline.run('Sixth')
  await page.getByRole('checkbox', { name: 'Select Sixth' }).click()
  await page.keyboard.press('Alt+e')
  await expect.poll(() => treeline.client.call('sessions.list', {})).toEqual([])
})

test('a session is ready to review while its worktree holds work, and putting that away leads to the next', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes })
  await treeline.run('Only look', { worktree: true })
  const options = { worktree: true, permissionMode: 'acceptEdits' } as const
  const { leadId } = await treeline.run('Add CSV import', options)
  await treeline.run('Add CSV export', options)
  const tree = page.getByRole('tree')
  await expect(tree).toContainText(/Ready to review 2.*Add CSV export.*\+2 −0 in 1 file.*Done 1.*Only look/)

  await button(row(page, 'Add CSV export'), 'Review').click()
  await expect(page.getByRole('dialog', { name: 'Review: Add CSV export' })).toContainText('export.csv')
  await expectAccessible(page)
  await button(page, 'Merge…').click()
  await button(page, 'Merge').click()
  await expect(button(page, 'Review the next')).toBeFocused()
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog', { name: 'Review: Add CSV import' })).toContainText('export.csv')
  await expect(button(page, 'Review the next')).toBeHidden()

  await page.keyboard.press('Escape')
  await treeline.client.call('worktrees.finish', { id: leadId, action: 'keep' })
  await expect(tree).toContainText('Done 3')
})

test.describe('on a Korean system', () => {
  test.use({ locale: 'ko-KR' })

  test('the window speaks Korean, down to what agents are doing, and scripts still get English', async ({
    page,
    open,
  }) => {
    const treeline = await open({ scenes })
    const busy = await treeline.start('Busy')
    await expect(row(page, 'Busy')).toContainText('생각 중')
    await treeline.start('Limited')
    await expect(row(page, 'Limited')).toContainText(/요청 한도 초과, \d+초 후 재개/)
    await expect(page.getByRole('tree')).toContainText('작업 중 2')
    expect(await treeline.tree(busy.id)).toMatchObject([
      { activity: 'Thinking', doing: { kind: 'thinking' } },
    ])
    await jump(page, 'usage', '사용량')

    await page.setViewportSize({ width: 400, height: 700 })
    const tabs = await page.getByRole('navigation', { name: '화면' }).getByRole('button').all()
    expect(tabs).toHaveLength(6)
    for (const tab of tabs) await expect(tab).toBeInViewport({ ratio: 1 })
  })
})
