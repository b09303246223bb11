import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Locator, Page } from '@playwright/test'
import { CHECKOUT } from '#testing/sandbox'

/** The parts of the window, found as a user or a screen reader finds them. */

/** For a locator that is only expected to be absent, which would go on passing after the text was reworded. */
export function phrase(text: string): string {
  const scripts = globSync(join(CHECKOUT, 'out/renderer/assets/*.js'))
  if (scripts.some((script) => readFileSync(script, 'utf8').includes(text))) return text
  throw new Error(`The window never says "${text}".`)
}

export function row(page: Page, text: string | RegExp): Locator {
  // For the moment in which it starts a child, a parent's row has the child's name too.
  const starting = page.locator('.tree-activity', { hasText: 'Using Agent' }).filter({ hasText: text })
  return page.getByRole('treeitem').filter({ hasText: text, hasNot: starting })
}

export function selectedRow(page: Page): Locator {
  return page.getByRole('treeitem', { selected: true })
}

export function stateIcon(within: Locator, state: string): Locator {
  return within.getByRole('img', { name: state, exact: true })
}

export function transcript(page: Page): Locator {
  return page.getByRole('region', { name: 'Transcript' })
}

export function card(page: Page, title: string | RegExp): Locator {
  return page.getByRole('group', { name: title })
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true })
}

/** Opens a select and confirms the choice with this label. */
export async function pick(select: Locator, label: string): Promise<void> {
  await select.click()
  const list = select.page().getByRole('listbox', { name: 'Choices' })
  await list.getByRole('option', { name: label, exact: true }).click()
  await list.waitFor({ state: 'hidden' })
}

export function composer(page: Page): Locator {
  return page.getByRole('textbox', { name: 'Message' })
}

export async function send(page: Page, text: string): Promise<void> {
  await composer(page).fill(text)
  await composer(page).press('Enter')
}

export async function openNewSession(page: Page): Promise<Locator> {
  await button(page, 'New session').click()
  return page.getByRole('dialog', { name: 'New session' })
}

export async function startSession(page: Page, prompt: string, folder: string): Promise<void> {
  const form = await openNewSession(page)
  await form.getByLabel('Prompt').fill(prompt)
  await form.getByLabel('Folder').fill(folder)
  // The default depends on whether an earlier session still runs. A choice of the user's does not.
  await form.getByLabel('Work in a new git worktree').click()
  await form.getByLabel('Work in a new git worktree').uncheck()
  await button(form, 'Start session').click()
  await form.waitFor({ state: 'hidden' })
}
