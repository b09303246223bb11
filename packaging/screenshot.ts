import { join } from 'node:path'
import { chromium } from '@playwright/test'
import sharp from 'sharp'
import { findChromium } from '../bin/browser.mjs'
import { launchDemo } from '../electron/demo/launch'

// npm run screenshot. The README's picture: the demo, at the moment a background agent has been denied.

const ROOT = join(import.meta.dirname, '..')

const demo = await launchDemo(process.env, join(ROOT, 'out/node/demo.js'))
const browser = await chromium.launch({ executablePath: findChromium() })
try {
  const viewport = { width: 1440, height: 860 }
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5, colorScheme: 'dark', locale: 'en' })
  await page.goto(demo.url)
  await page
    .getByRole('treeitem', { name: /Denied: npm test/ })
    .last()
    .getByText('test-runner')
    .click({ timeout: 120_000 })
  // A new card's buttons are disabled for a moment.
  await page
    .getByRole('group', { name: /Denied automatically/ })
    .getByRole('button')
    .first()
    .click({ trial: true })
  const picture = await page.screenshot({ animations: 'disabled' })
  await sharp(picture).png({ palette: true }).toFile(join(ROOT, 'docs/window.png'))
} finally {
  await browser.close()
  await demo.stop()
}
