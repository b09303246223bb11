import { join } from 'node:path'
import { chromium, type Locator, type Page } from '@playwright/test'
import sharp from 'sharp'
import { spawnTreeline } from '#testing/treeline'
import { findChromium } from '../bin/find-program.mjs'
import { launchDemo } from '../electron/demo/launch'

// npm run screenshot. Follows docs/first-session.md through the demo, and saves the pictures on that page.

const ROOT = join(import.meta.dirname, '..')

async function save(page: Page, name: string, subject: Page | Locator = page): Promise<void> {
  // Whatever is under the pointer would be highlighted.
  await page.mouse.move(0, 0)
  const picture = await subject.screenshot({ animations: 'disabled' })
  await sharp(picture)
    .png({ palette: true, colours: 128, dither: 0 })
    .toFile(join(ROOT, 'docs/images', `${name}.png`))
}

/** A new card's buttons are disabled for a moment, which would show in a picture. */
async function waitForButtons(card: Locator): Promise<void> {
  await card.getByRole('button').first().click({ trial: true })
}

async function followFirstSession(page: Page): Promise<void> {
  await page
    .getByRole('treeitem', { name: /Denied: npm test/ })
    .last()
    .getByText('test-runner')
    .click()
  const denial = page.getByRole('group', { name: /Denied automatically/ })
  await waitForButtons(denial)
  await save(page, 'window')

  await denial.getByRole('button', { name: 'Retry in foreground' }).click()
  const prompt = page.getByRole('group', { name: /Asks to run a command/ })
  await waitForButtons(prompt)
  await save(page, 'prompt', prompt)
  await prompt.getByRole('button', { name: 'Allow once' }).click()

  await page.setViewportSize({ width: 1280, height: 700 })
  await page.getByRole('button', { name: 'Inbox 2' }).click()
  await page.getByRole('main').getByText('Add CSV export').first().click()
  await waitForButtons(page.getByRole('group', { name: /Asks to edit/ }))
  await save(page, 'inbox')

  await page.keyboard.press('Alt+1')
  await page
    .getByRole('treeitem')
    .filter({ has: page.getByTitle('Require Node 22', { exact: true }) })
    .getByRole('button', { name: 'Review', exact: true })
    .click()
  const review = page.getByRole('dialog', { name: 'Review: Require Node 22' })
  await review.getByText('>=22').first().waitFor()
  await save(page, 'review', review)
}

/** The demo has no choice of agent, so this picture comes from a sandbox with Claude Code and no key. */
async function fillNewSession(page: Page): Promise<void> {
  const homeFiles = { 'code/shop/README.md': '' }
  const treeline = await spawnTreeline({ key: false, agents: ['claude-code'], homeFiles })
  try {
    // Tall enough for the whole form.
    await page.setViewportSize({ width: 1280, height: 900 })
    await page.goto(treeline.url)
    await page.getByRole('button', { name: 'Start a session on Claude Code' }).click()
    const form = page.getByRole('dialog', { name: 'New session' })
    await form.getByLabel('Folder').fill('~/code/shop')
    await form.getByLabel('Prompt').fill('Find out why the refund test fails, and fix it')
    await save(page, 'new-session', form)
  } finally {
    await treeline.close()
  }
}

const demo = await launchDemo(process.env, join(ROOT, 'out/node/demo.js'))
const browser = await chromium.launch({ executablePath: findChromium() })
try {
  const viewport = { width: 1440, height: 860 }
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, colorScheme: 'dark', locale: 'en' })
  page.setDefaultTimeout(60_000)
  await page.goto(demo.url)
  await followFirstSession(page)
  await fillNewSession(page)
} finally {
  await browser.close()
  await demo.stop()
}
