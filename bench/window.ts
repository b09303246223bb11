import { availableParallelism, loadavg } from 'node:os'
import { setTimeout as delay } from 'node:timers/promises'
import { chromium, type Browser, type Page } from '@playwright/test'
import type { Session } from '#shared/sessions'
import { spawnTreeline, type TestTreeline } from '#testing/treeline'
import { call, calls, say, sceneKey, type Reply, type Turn } from '../electron/demo/script'
import config from '../playwright.config'
import { repeat, show, showTimes } from './report'
import { collectLongTasks, paintedAt } from './window-probes'

// npm run bench:window. Chromium runs as in the tests: headless, and drawing without a GPU.

const SESSIONS = 100
const AGENTS_PER_SESSION = 10
const PROBES = 100
const IDLE_MS = 20_000
/** Within this time of falling idle, V8 compacts the heap that the busy phase left. */
const SETTLING_MS = 40_000
/** Three seconds of text at twenty words a second. */
const STREAMED: Reply = { text: 'The **next** step is in `src`, so read on there. '.repeat(6), pace: 50 }

/** Each lead starts subagents that report at once, and one that streams and reads files until it is stopped. */
function script({ request, lastUserText }: Turn): Reply {
  const delegate = (prompt: string): [string, Record<string, unknown>] => [
    'Agent',
    { subagent_type: 'general-purpose', description: prompt, prompt },
  ]
  switch (sceneKey(['Job', 'Stream'], request)) {
    case 'Job':
      return calls(
        delegate('Stream'),
        ...Array.from({ length: AGENTS_PER_SESSION - 2 }, () => delegate('Report')),
      )
    case 'Stream':
      return { ...STREAMED, ...call('Read', { file_path: 'notes.md' }) }
    default:
      return say(/Probe \d+\./.exec(lastUserText)?.[0] ?? 'Reported.')
  }
}

async function growTree({ client, project, env }: TestTreeline): Promise<Session[]> {
  const jobs = Array.from({ length: SESSIONS }, (_, index) => ({ prompt: `Job ${index}`, cwd: project }))
  await client.call('sessions.create', { sessions: jobs, env })
  for (;;) {
    const sessions = await client.call('sessions.list', {})
    if (sessions.some(({ running }) => !running)) throw new Error('A session ended before its time.')
    // With all its subagents started and all but one done, a session is as it will stay.
    const agents = sessions.every((session) => session.agents === AGENTS_PER_SESSION)
      ? await Promise.all(sessions.map(({ id }) => client.call('sessions.tree', { id })))
      : []
    const reported = agents.flat().filter(({ state }) => state === 'completed').length
    if (reported === SESSIONS * (AGENTS_PER_SESSION - 2)) return sessions
    await delay(1000)
  }
}

/** A subagent in sight is resumed and reports. The time runs from the commit of its ending to its row's paint. */
async function measureChanges({ client }: TestTreeline, page: Page): Promise<void> {
  const row = page.getByRole('treeitem').filter({ hasText: 'Reported.' }).first()
  const id = ((await row.getAttribute('id')) ?? '').replace('row-', '')
  let count = 0
  const probe = async (): Promise<number> => {
    const text = `Probe ${++count}.`
    const painted = page.evaluate(paintedAt, [`row-${id}`, text] as const)
    // The page runs these in order, so the observer is in place after this one.
    await page.evaluate(() => null)
    await client.call('agents.send', { id, text })
    const shownAt = await painted
    return shownAt - ((await client.call('agents.get', { id })).endedAt ?? NaN)
  }
  showTimes('a commit reaches the screen', await repeat(PROBES, probe), 100)
}

/** What someone does among the streams: moves through the tree, filters it, and opens the palette. */
async function work(page: Page): Promise<void> {
  const pace = { delay: 100 }
  await page.getByRole('tree').focus()
  for (const key of ['ArrowDown', 'PageDown'])
    for (let step = 0; step < 15; step++) await page.keyboard.press(key, pace)
  await page.keyboard.press('Alt+f', pace)
  await page.keyboard.type('job 42', pace)
  await page.keyboard.press('Escape', pace)
  await page.keyboard.press('ControlOrMeta+k', pace)
  await page.keyboard.type('stream 77\n', pace)
}

async function showLongTasks(name: string, page: Page, during: () => Promise<void>): Promise<void> {
  const durations = await page.evaluateHandle(collectLongTasks)
  await during()
  const seen = await durations.jsonValue()
  const figure = seen.length > 0 ? `${seen.length}, the longest ${Math.max(...seen)} ms` : 'none'
  show(name, figure, { text: 'none', isMet: seen.length === 0 })
}

/** Of one core, by all of the browser's processes together. */
async function showIdleCpu(name: string, browser: Browser): Promise<void> {
  const devTools = await browser.newBrowserCDPSession()
  const cpuSeconds = async (): Promise<number> =>
    (await devTools.send('SystemInfo.getProcessInfo')).processInfo.reduce(
      (sum, { cpuTime }) => sum + cpuTime,
      0,
    )
  await delay(SETTLING_MS)
  const before = await cpuSeconds()
  await delay(IDLE_MS)
  const percent = (((await cpuSeconds()) - before) * 100_000) / IDLE_MS
  show(name, `${percent.toFixed(2)}% of a core`, { text: '< 1%', isMet: percent < 1 })
}

async function measure(treeline: TestTreeline, browser: Browser): Promise<void> {
  const { client } = treeline
  const sessions = await growTree(treeline)
  const page = await browser.newPage({ viewport: config.use?.viewport })
  page.setDefaultTimeout(120_000)
  await page.goto(treeline.url)
  await page.getByText(`${SESSIONS} agents working`).waitFor()
  await page.getByRole('treeitem').filter({ hasText: 'Stream' }).first().click()
  await page.getByRole('region', { name: 'Transcript' }).getByText('so read on there').first().waitFor()

  console.log(
    `${SESSIONS * AGENTS_PER_SESSION} agents, ${SESSIONS} streaming, ${availableParallelism()} cores`,
  )
  await showLongTasks('tasks over 50 ms, watching', page, () => measureChanges(treeline, page))
  await showLongTasks('tasks over 50 ms, at the keys', page, () => work(page))
  show('load average over the last minute', (loadavg()[0] ?? NaN).toFixed(1))

  for (const { leadId } of sessions) await client.call('agents.stop', { id: leadId })
  await page.getByText('0 agents working', { exact: true }).waitFor()
  await showIdleCpu('an idle window', browser)
}

const treeline = await spawnTreeline({
  script,
  files: { 'notes.md': 'Nothing yet.\n' },
  settings: { maxConcurrentRequests: 2 * SESSIONS, dailyBudgetUsd: 10_000 },
})
try {
  const browser = await chromium.launch(config.use?.launchOptions)
  await measure(treeline, browser).finally(() => browser.close())
} finally {
  await treeline.close()
}
