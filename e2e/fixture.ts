import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { test as base, expect, type Page } from '@playwright/test'
import { openTreeline, spawnTreeline, type SandboxOptions, type TestTreeline } from '#testing/treeline'
import { BUNDLE } from './bundle-treeline'

interface Fixtures {
  /** Makes `open` run Treeline as processes of its own, for a test that kills them or opens the demo. */
  spawned: boolean
  /** Starts Treeline in a sandbox and opens its page. An uncaught error or a CSP violation fails the test. */
  open: (options?: SandboxOptions) => Promise<TestTreeline>
}

export const test = base.extend<Fixtures>({
  spawned: [false, { option: true }],
  async open({ page, spawned }, use) {
    const faults: string[] = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) faults.push(message.text())
    })

    const { runInProcess } = createRequire(import.meta.url)(join(BUNDLE, 'in-process.cjs'))
    const started: TestTreeline[] = []
    await use(async (options) => {
      const treeline = await (spawned ? spawnTreeline(options) : openTreeline(runInProcess, options))
      started.push(treeline)
      await page.goto(treeline.url)
      await expect(page.getByRole('main')).toBeVisible()
      return treeline
    })
    for (const treeline of started) await treeline.close()
    expect(faults).toEqual([])
  },
})

/** Holds a scripted reply open until the test lets it go. */
export function gate(): { hold: Promise<void>; release: () => void } {
  const { promise, resolve } = Promise.withResolvers<void>()
  return { hold: promise, release: resolve }
}

/** For a reply that never ends by itself. */
export const FOREVER = new Promise<never>(() => undefined)

const AXE = readFileSync(new URL(import.meta.resolve('axe-core/axe.min.js')), 'utf8')

/** These find nothing serious, and each looks at every element. */
const MILD = ['region', 'aria-allowed-role', 'aria-deprecated-role', 'presentation-role-conflict']

const RULES = {
  dark: { rules: Object.fromEntries(MILD.map((rule) => [rule, { enabled: false }])) },
  // The themes differ only in colour, so the second needs only the rules about it.
  light: { runOnly: ['color-contrast', 'link-in-text-block'] },
}

export async function expectAccessible(page: Page): Promise<void> {
  // Once for each page, since compiling axe takes longer than running it.
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE)
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    const serious = await page.evaluate(async (rules) => {
      const { violations } = await window.axe.run({
        ...rules,
        resultTypes: ['violations'],
        selectors: false,
        preload: false,
      })
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => ({ id, html, failureSummary })))
    }, RULES[colorScheme])
    expect(serious, `in the ${colorScheme} theme`).toEqual([])
  }
}

/** A headless browser shows no notification, so a stand-in records them. */
export async function recordNotifications(page: Page) {
  await page.clock.install()
  await page.addInitScript(`
    window.notices = []
    window.Notification = class extends EventTarget {
      static permission = 'granted'
      static requestPermission = async () => 'granted'
      constructor(title, { body }) { super(); notices.push(Object.assign(this, { title, body })) }
      close() { this.isClosed = true }
    }`)
  return {
    /** Lets every burst end first. */
    async shown() {
      await page.clock.fastForward(10_000)
      return page.evaluate<string[]>('notices.map(({ title, body }) => `${title} | ${body}`)')
    },
    click: () => page.evaluate("notices.at(-1).dispatchEvent(new Event('click'))"),
  }
}
