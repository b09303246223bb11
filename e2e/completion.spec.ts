import { expect } from '@playwright/test'
import { agentFile } from '#testing/probes'
import { expectAccessible, FOREVER, test } from './fixture'
import { composer, openNewSession, selectedRow, stateIcon, transcript } from './window'

const homeFiles = {
  ...agentFile('reviewer'),
  ...agentFile('검토자'),
  '.claude/skills/release/SKILL.md':
    '---\ndescription: Cuts a release\nargument-hint: <version>\n---\nRelease $ARGUMENTS.\n',
}

test('commands and agents are completed from the keyboard', async ({ page, open }) => {
  const treeline = await open({ homeFiles, scenes: { Muse: [{ text: 'Let me see', hold: FOREVER }] } })
  await treeline.start('Muse')
  await expect(transcript(page)).toContainText('Let me see')
  const options = page.getByRole('listbox', { name: 'Suggestions' }).getByRole('option')

  await composer(page).pressSequentially('/')
  await expect(options).toContainText([
    '/fork',
    '/compact',
    '/clear',
    '/model',
    '/agents',
    '/release<version>Cuts a release',
  ])
  await expectAccessible(page)
  await page.keyboard.press('ArrowUp')
  await expect(composer(page)).toHaveAttribute(
    'aria-activedescendant',
    (await options.last().getAttribute('id'))!,
  )
  await page.keyboard.press('Enter')
  await page.keyboard.type('2 with @rev')
  await page.keyboard.press('Tab')
  await expect(composer(page)).toHaveValue('/release 2 with @reviewer ')

  await page.keyboard.type('@')
  await expect(options.first()).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(options).toHaveCount(0)
  await page.keyboard.press('Enter')
  await expect(transcript(page)).toContainText('Queued')
  await expect(stateIcon(selectedRow(page), 'Working')).toBeVisible()

  await test.step('nothing is offered or taken during composition', async () => {
    const list = page.getByRole('listbox', { name: 'Suggestions' })
    await composer(page).pressSequentially('@')
    await expect(list).toContainText('@검토자')
    const input = await page.context().newCDPSession(page)
    await input.send('Input.imeSetComposition', { text: '검', selectionStart: 1, selectionEnd: 1 })
    await expect(list).toBeHidden()
    await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', code: 'Enter' })
    await input.send('Input.insertText', { text: '검' })
    await expect(composer(page)).toHaveValue('@검')
    await list.getByRole('option').click()
    await expect(composer(page)).toHaveValue('@검토자 ')
    await expect(composer(page)).toBeFocused()
  })

  await test.step('a new session’s prompt offers skills, and Escape closes the list but not the form', async () => {
    const form = await openNewSession(page)
    await form.getByLabel('Folder').fill(treeline.project)
    await form.getByLabel('Prompt').pressSequentially('/')
    await expect(form.getByRole('listbox').getByRole('option')).toHaveText([/^\/release/])
    await expectAccessible(page)
    await page.keyboard.press('Escape')
    await expect(form.getByRole('listbox')).toBeHidden()
    await expect(form).toBeVisible()
  })
})
