import { existsSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { writeAtomicallyAsync } from '../electron/platform/atomic-write'
import { expectAccessible, test } from './fixture'
import { button, pick } from './window'

const REVIEWER = `\ufeff---
# Owned by the platform team
name: reviewer
description: Reviews a change for bugs. Use when: code was edited
tools: Read, Grep, Glob
model: sonnet # cheap enough
owner: platform
---

Read the diff, then report each bug with its file and line.
`.replaceAll('\n', '\r\n')

const SANDBOX = {
  files: { '.claude/agents/reviewer.md': REVIEWER, '.claude/agents/broken.md': '---\nname: broken\n---\n' },
  homeFiles: {
    '.claude/agents/mine.md': '---\nname: reviewer\ndescription: My own reviewer\n---\nReview.\n',
  },
}

const entry = (page: Page, scope: string, name: string) =>
  page
    .getByRole('region', { name: scope, exact: true })
    .getByRole('button', { name: new RegExp(`^${name} `) })
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true })
const view = (page: Page, name: string) => page.getByRole('banner').getByText(name, { exact: true }).click()

async function showProject(page: Page, project: string) {
  await view(page, 'Definitions')
  await button(page, 'Choose another folder').click()
  await field(page, 'Folder').fill(project)
  await button(page, 'Show this folder').click()
}

test('a definition is edited in place, and an edit outlives switching and a change on disk', async ({
  page,
  open,
}) => {
  const { project, url } = await open(SANDBOX)
  const path = join(project, '.claude/agents/reviewer.md')
  const otherTab = await page.context().newPage()
  await otherTab.goto(url)
  await view(otherTab, 'Definitions')
  await page.bringToFront()
  await showProject(page, project)
  await expect(entry(page, 'Yours', 'reviewer')).toContainText('Shadowed')
  await expect(page.getByText('.claude/agents/broken.md:2')).toBeVisible()
  await expectAccessible(page)

  await entry(page, 'Project', 'reviewer').click()
  await field(page, 'Most turns').fill('many')
  await expect(field(page, 'Most turns')).toHaveAccessibleDescription(/whole number/)
  await pick(field(page, 'Model'), 'opus')
  await expectAccessible(page)
  await field(page, 'Most turns').fill('')
  await entry(otherTab, 'Built in', 'Explore').click()
  await otherTab.close()
  await expect(field(page, 'Name')).toHaveValue('reviewer')
  await view(page, 'Settings')
  await page.reload()
  await view(page, 'Definitions')
  await entry(page, 'Project', 'reviewer').click()
  await expect(field(page, 'Model')).toHaveText('opus')

  const theirs = REVIEWER.replace('Glob', 'Bash')
  // In one step, or the window may reload the file while it is empty.
  await writeAtomicallyAsync(path, theirs)
  await button(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('changed on disk')
  expect(await readFile(path, 'utf8')).toBe(theirs)
  await button(page, 'Reload and keep my edits').click()
  await field(page, 'Name').press('ControlOrMeta+s')
  await expect(page.getByText('Saved', { exact: true })).toBeVisible()
  expect(await readFile(path, 'utf8')).toBe(theirs.replace('sonnet', 'opus'))

  await field(page, 'Colour').fill('red')
  await page.getByRole('tab', { name: 'Source text' }).click()
  const source = field(page, 'The definition’s file')
  await expect(source).toHaveValue(/color: red/)
  await source.fill((await source.inputValue()).replace('owner: platform', 'effort: huge'))
  await expect(page.getByRole('listitem').filter({ hasText: 'Line 7' })).toContainText('"effort" must be')
  await expectAccessible(page)
  await page.getByRole('tab', { name: 'Form' }).click()
  await expect(field(page, 'Effort')).toHaveText('huge')

  await rm(path)
  await button(page, 'Save').click()
  await expect(page.getByText('The file was deleted after you opened it.')).toBeVisible()
  await button(page, 'Duplicate').click()
  await button(page, 'Save').click()
  await expect.poll(() => readFile(path, 'utf8').catch(() => '')).toContain('effort: huge')
})

test('definitions are created, duplicated from a built-in, filtered and deleted', async ({ page, open }) => {
  const { project, home } = await open(SANDBOX)
  await showProject(page, project)
  await expect(entry(page, 'Project', 'reviewer')).toBeVisible()
  await button(page, 'New definition').click()
  await field(page, 'Name').fill('a:b')
  await expect(field(page, 'Name')).toHaveAccessibleDescription(/colon/)
  await field(page, 'Name').fill('번역가')
  await field(page, 'Description').fill('Translates: docs')
  await field(page, 'System prompt').fill('Translate.')
  await pick(field(page, 'Save in'), 'Yours · ~/.claude/agents')
  await button(page, 'Save').click()
  await expect(page.getByText('~/.claude/agents/번역가.md')).toBeVisible()
  await expect(entry(page, 'Yours', '번역가')).toHaveAttribute('aria-current', 'true')
  expect(await readFile(join(home, '.claude/agents/번역가.md'), 'utf8')).toBe(
    '---\nname: 번역가\ndescription: "Translates: docs"\n---\n\nTranslate.\n',
  )

  await field(page, 'Filter definitions').fill('EXPLORE')
  await expect(entry(page, 'Project', 'reviewer')).toBeHidden()
  await entry(page, 'Built in', 'Explore').click()
  await expect(field(page, 'Name')).not.toBeEditable()
  await expectAccessible(page)
  await button(page, 'Duplicate').click()
  await expect(field(page, 'Name')).toHaveValue('Explore-copy')
  await field(page, 'Name').fill('Explore')
  await button(page, 'Save').click()
  await expect(entry(page, 'Built in', 'Explore')).toContainText('Shadowed')

  const copy = join(project, '.claude/agents/explore.md')
  await button(page, 'Delete').click()
  await expect(button(page, 'Cancel')).toBeFocused()
  expect(existsSync(copy)).toBe(true)
  await button(page, 'Delete the file').click()
  await expect(entry(page, 'Built in', 'Explore')).not.toContainText('Shadowed')
  expect(existsSync(copy)).toBe(false)
})
