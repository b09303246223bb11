import { availableParallelism, loadavg } from 'node:os'
import { join } from 'node:path'
import { chromium, type CDPSession, type Page } from '@playwright/test'
import { jsonl, reply, toolResult, toolUse, user, type ClaudeLine } from '#testing/claude-files'
import { spawnTreeline, type TestTreeline } from '#testing/treeline'
import { findChromium } from '../bin/find-program.mjs'
import { writeFiles } from '../electron/demo/sandbox'
import { identifier, word } from './archive-data'
import { percentile, show, time } from './report'

// npm run bench:transcript [-- MESSAGES PIXELS_PER_FRAME]

const [MESSAGES = 50_000, PIXELS_PER_FRAME = 200] = process.argv.slice(4).map(Number)
const MESSAGES_PER_TURN = 10
const STREAMED_SECTIONS = 100
const LEGS = 10
const SCROLLER = "document.querySelector('.transcript-scroller')"

interface Timings {
  frames: number[]
  longTasks: number[]
}

const words = (count: number): string => Array.from({ length: count }, word).join(' ')
const code = (lines: number): string =>
  Array.from({ length: lines }, () => `const ${identifier()} = ${word()}("${word()}", 42)`).join('\n')
const section = (): string =>
  `## ${words(3)}\n\n${words(40)} **${word()}** \`${identifier()}\`\n\n- ${words(9)}\n- ${words(9)}\n\n\`\`\`ts\n${code(6)}\n\`\`\`\n\n`

/** A prompt, four calls with their results, and an answer in Markdown with code. */
function turn(number: number): ClaudeLine[] {
  const steps = [0, 1, 2, 3].flatMap((step) => [
    reply(toolUse(`call-${number}-${step}`, 'Bash', { command: words(5) })),
    toolResult(`call-${number}-${step}`, code(15)),
  ])
  return [user(`Turn ${number}: ${words(20)}`), ...steps, reply(section())]
}

function showTimings(name: string, { frames, longTasks }: Timings): void {
  const at = (share: number): string => percentile(frames, share).toFixed(1)
  show(
    name,
    `${frames.length} frames: p50 ${at(0.5)} ms, p95 ${at(0.95)} ms, p99 ${at(0.99)} ms, max ${at(1)} ms`,
  )
  show('  tasks over 50 ms', `${longTasks.length}, longest ${Math.max(0, ...longTasks).toFixed(0)} ms`)
}

/** Times each frame until `isDone`, running `step` in each. Both are expressions for the page. */
function timeFrames(page: Page, step: string, isDone: string): Promise<Timings> {
  return page.evaluate(`(async () => {
    const frames = []
    const longTasks = []
    const observer = new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration)))
    observer.observe({ type: 'longtask' })
    for (let last = await new Promise(requestAnimationFrame); !(${isDone}); ) {
      ${step}
      const now = await new Promise(requestAnimationFrame)
      frames.push(now - last)
      last = now
    }
    longTasks.push(...observer.takeRecords().map((task) => task.duration))
    observer.disconnect()
    return { frames, longTasks }
  })()`)
}

async function showMemory(name: string, devtools: CDPSession): Promise<void> {
  await devtools.send('HeapProfiler.collectGarbage')
  const { usedSize } = await devtools.send('Runtime.getHeapUsage')
  const { nodes } = await devtools.send('Memory.getDOMCounters')
  show(name, `heap ${(usedSize / 1e6).toFixed(1)} MB, ${nodes} DOM nodes`)
}

async function showTime(name: string, work: () => Promise<unknown>): Promise<void> {
  show(name, `${(await time(work)).toFixed(0)} ms`)
}

async function scrolling({ client, root }: TestTreeline, page: Page): Promise<void> {
  const turns = Math.ceil(MESSAGES / MESSAGES_PER_TURN)
  const lines = Array.from({ length: turns }, (_, number) => turn(number)).flat()
  await writeFiles(root, {
    'long.jsonl': jsonl(lines, { sessionId: crypto.randomUUID(), cwd: '/code/shop' }),
  })
  const { messages } = await client.call('import.run', { path: join(root, 'long.jsonl') })
  if (messages !== lines.length) throw new Error('The import lost messages.')

  const devtools = await page.context().newCDPSession(page)
  const seen = (number: number): Promise<unknown> =>
    page.waitForFunction(`${SCROLLER}?.textContent.includes('Turn ${number}:')`)
  await page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name: 'Archive' }).click()
  await page.getByRole('list', { name: 'Sessions' }).getByRole('listitem').click()
  await seen(turns - 1)
  await showMemory('at the end', devtools)

  const all: Timings = { frames: [], longTasks: [] }
  for (let leg = LEGS - 1; leg >= 0; leg--) {
    const seq = Math.floor((messages * leg) / LEGS) + 2
    const isThere = `document.querySelector('[data-seq]').dataset.seq <= ${seq}`
    const { frames, longTasks } = await timeFrames(
      page,
      `${SCROLLER}.scrollTop -= ${PIXELS_PER_FRAME}`,
      isThere,
    )
    all.frames.push(...frames)
    all.longTasks.push(...longTasks)
    await showMemory(`at message ${seq}`, devtools)
  }
  showTimings('scrolling through all', all)

  const scroller = page.getByRole('region', { name: 'Transcript' })
  await showTime('jump to the end', () => scroller.press('End').then(() => seen(turns - 1)))
  await showTime('jump to the start', () => scroller.press('Home').then(() => seen(0)))
}

async function streaming(treeline: TestTreeline, page: Page): Promise<void> {
  await treeline.start('Stream')
  await page.locator('.transcript-scroller .markdown').waitFor()
  const isDone = "document.querySelector('[data-seq] .markdown')"
  showTimings(`streaming ${(streamed.length / 1000).toFixed(0)} kB`, await timeFrames(page, '', isDone))
}

const streamed = Array.from({ length: STREAMED_SECTIONS }, section).join('')

console.log(`${MESSAGES} messages at ${PIXELS_PER_FRAME} pixels a frame, ${availableParallelism()} cores`)
const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ['--disable-gpu', '--disable-background-networking', '--disable-component-update'],
})
try {
  for (const measure of [scrolling, streaming]) {
    const treeline = await spawnTreeline({ scenes: { Stream: [{ text: streamed, pace: 1 }] } })
    try {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
      page.setDefaultTimeout(120_000)
      await page.goto(treeline.url)
      await page.getByRole('main').waitFor()
      await measure(treeline, page)
      await page.close()
    } finally {
      await treeline.close()
    }
  }
  show('load average', (loadavg()[0] ?? NaN).toFixed(1))
} finally {
  await browser.close()
}
