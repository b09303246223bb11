import { expect } from '@playwright/test'
import { call, calls, say } from '../electron/demo/script'
import { expectAccessible, gate, test } from './fixture'
import { button, card, composer, selectedRow, send, transcript } from './window'

const HTML = '<img src=x onerror="document.title=1"><b>bold</b>'
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

test('HTML from a user, a model or a tool stays text, and no image is fetched', async ({ page, open }) => {
  const treeline = await open({
    files: { 'page.html': HTML },
    scenes: {
      Show: [
        call('Read', { file_path: 'page.html' }),
        () => say(`It has ${HTML}\n\n![chart](${treeline.model.url}/chart.png) [run](javascript:void(0))`),
      ],
    },
  })
  await treeline.run(`Show ${HTML}`)
  await transcript(page)
    .getByRole('button', { name: /Read page\.html/ })
    .click()
  await expect(transcript(page).getByText(HTML)).toHaveCount(3)
  await expect(selectedRow(page)).toContainText('<img src=x')
  await expect(page.getByRole('main').locator('img, b')).toHaveCount(0)
  await expect(transcript(page).getByRole('link')).toHaveText(['Image: chart'])
  await expect(transcript(page).getByRole('link')).toHaveAttribute('target', '_blank')
})

test('thinking is folded, Markdown is set, and a tool’s image and error are shown', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: { 'dot.png': Buffer.from(PIXEL, 'base64') },
    scenes: {
      Look: [
        {
          thinking: `${'Hm. '.repeat(60)}A last thought.`,
          ...calls(['Read', { file_path: 'dot.png' }], ['Read', { wrong: 1 }]),
        },
        say('| Tree | Age |\n|---|---|\n| Oak | 300 |\n\n- [x] counted\n\n```js\nplant()\n```'),
      ],
    },
  })
  await treeline.run('Look')
  await expect(transcript(page).getByRole('cell', { name: '300' })).toBeVisible()
  await expect(transcript(page)).not.toContainText('A last thought.')
  for (const name of [/Thoughts/, /Read dot\.png/, /Failed Read/])
    await transcript(page).getByRole('button', { name }).click()
  await expect(transcript(page)).toContainText('A last thought.')
  await expect(transcript(page).getByAltText('Result of Read')).toHaveJSProperty('naturalWidth', 1)
  await expect(transcript(page).locator('pre').first()).toContainText('file_path')
  await expectAccessible(page)
})

test('the transcript follows new text only while the reader is at its end', async ({ page, open }) => {
  const { hold, release } = gate()
  const lines = (word: string) => Array.from({ length: 60 }, (_, index) => `${word} ${index}.`).join('\n\n')
  const treeline = await open({
    scenes: { Tell: [{ text: lines('Early'), hold, ...call('Glob', { pattern: '*' }) }, say(lines('Late'))] },
  })
  await treeline.start('Tell a long tale')
  await expect(transcript(page).getByText('Early 59.')).toBeInViewport()

  await transcript(page).hover()
  await page.mouse.wheel(0, -500)
  await expect(button(page, 'Latest')).toBeVisible()
  const reading = transcript(page).getByText('Early 30.')
  await reading.evaluate((line) => line.scrollIntoView({ block: 'center' }))
  const place = await reading.boundingBox()
  release()
  await expect(transcript(page).getByText('Late 59.')).toBeAttached()
  expect(await reading.boundingBox()).toEqual(place)
  await button(page, 'Latest').click()
  await expect(transcript(page).getByText('Late 59.')).toBeInViewport()
})

test('a transcript is still followed after a row is unfolded, and the message box or the window is resized', async ({
  page,
  open,
}) => {
  await page.setViewportSize({ width: 900, height: 900 })
  const { hold, release } = gate()
  const long = Array.from({ length: 60 }, (_, index) => `Line ${index}.`).join('\n\n')
  const treeline = await open({
    scenes: {
      Tell: [
        call('Glob', { pattern: '*' }),
        { text: 'Soon.', hold, ...call('TaskList', {}) },
        say(long),
        say(`${`${'A long line. '.repeat(30)}\n\n`.repeat(30)}The end.`),
      ],
    },
  })
  const { id } = await treeline.start('Tell a long tale')
  await transcript(page).getByRole('button', { name: /Glob/ }).click()
  release()
  await expect(transcript(page).getByText('Line 59.')).toBeInViewport()
  await treeline.settled(id)

  await composer(page).fill(long)
  await expect(transcript(page).getByText('Line 59.')).toBeInViewport()
  await composer(page).press('Enter')
  await expect(transcript(page).getByText('The end.')).toBeInViewport()
  await page.setViewportSize({ width: 1100, height: 500 })
  await expect(transcript(page).getByText('The end.')).toBeInViewport()

  // It grows, and is laid out before the frame, so that the scroll is reported before the resize.
  await transcript(page).evaluate(async (scroller) => {
    for (const margin of ['50px', '0']) {
      scroller.style.marginBottom = margin
      scroller.getBoundingClientRect()
      for (let frame = 0; frame < 5; frame++)
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))
    }
  })
  await expect(button(page, 'Latest')).toBeHidden()
})

test('keys and the wheel leave the end of a reply that is streaming fast', async ({ page, open }) => {
  const text = Array.from({ length: 5000 }, (_, index) => `Line${index}.`).join('\n\n')
  const treeline = await open({ scenes: { Tell: [{ text, pace: 10 }] } })
  await treeline.start('Tell a long tale')
  await expect(transcript(page).getByText('Line100.')).toBeAttached()
  await transcript(page).press('PageUp')
  // A real click would wait for the key's smooth scroll, which must not undo it.
  await button(page, 'Latest').dispatchEvent('click')
  await expect(transcript(page).getByText('Line400.')).toBeAttached()
  await expect(button(page, 'Latest')).toBeHidden()
  await transcript(page).hover()
  await page.mouse.wheel(0, -300)
  await expect(button(page, 'Latest')).toBeVisible()
})

test('an old denial stays in reach, wherever the reader is', async ({ page, open }) => {
  const globs = Array.from({ length: 11 }, (_, round) =>
    calls(
      ...Array.from({ length: 20 }, (_, index): [string, Record<string, unknown>] => [
        'Glob',
        { pattern: `${round}-${index}` },
      ]),
    ),
  )
  const treeline = await open({ scenes: { Search: [call('Bash', { command: 'touch a' }), ...globs] } })
  await treeline.run('Search at length', { name: 'Long', permissionMode: 'dontAsk' })
  await page.reload()
  await expect(button(page, 'Dismiss')).toBeInViewport()
  await expect(transcript(page)).not.toContainText('Search at length')

  await transcript(page).hover()
  await page.mouse.wheel(0, -1200)
  await button(page, '1 to answer').click()
  await expect(button(page, 'Dismiss')).toBeInViewport()

  await transcript(page).press('Home')
  await expect(transcript(page).getByText('Search at length')).toBeInViewport()
  await expect(button(page, 'Dismiss')).toHaveCount(1)
})

test('code and edits are highlighted, a huge block is held back, and all can be copied', async ({
  page,
  open,
}) => {
  const code = '// Rounds down\nexport function price(net: number) {\n  return Math.floor(net * 1.1) + "€"\n}'
  const huge = 'let a = 1\n'.repeat(20_000).trim()
  const answer = `Now **rounded**:\n\n\`\`\`ts\n${code}\n\`\`\`\n\n\`\`\`nonsense\nplain words\n\`\`\``
  const treeline = await open({
    files: { 'price.ts': code },
    scenes: {
      Fix: [
        call('Read', { file_path: 'price.ts' }),
        call('Edit', { file_path: 'price.ts', old_string: '1.1)', new_string: '1.2) /* VAT */' }),
        say(answer),
        say(`\`\`\`js\n${huge}\n\`\`\``),
      ],
    },
  })
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
  const expectCopy = async (name: string, text: string) => {
    await button(transcript(page), name).last().click()
    await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toBe(text)
  }
  await treeline.run('Fix the price', { permissionMode: 'acceptEdits' })
  await transcript(page)
    .getByRole('button', { name: /Edit price/ })
    .click()
  await expect(transcript(page).locator('pre .hljs-keyword')).toHaveText(['export', 'function', 'return'])
  await expect(transcript(page).locator('[data-kind=added] .hljs-comment')).toHaveText('/* VAT */')
  await expect(transcript(page).locator('[data-kind=removed] .hljs-number')).toHaveText('1.1')
  await expectCopy('Copy code', 'plain words')
  await expectCopy('Copy reply', answer)
  await expectCopy('Copy text', 'Fix the price')
  await expectAccessible(page)

  await send(page, 'More')
  await expect(button(page, 'Show 19,700 more lines')).toBeVisible()
  await expectCopy('Copy code', huge)
})

test('a hook’s run and its denial are shown, and a rule’s denial names the rule and cannot be allowed', async ({
  page,
  open,
}) => {
  const hooks = {
    PreToolUse: [{ matcher: 'Glob', hooks: [{ type: 'command', command: 'echo Not today >&2; exit 2' }] }],
  }
  const treeline = await open({
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    scenes: { Search: [call('Bash', { command: 'touch a' }), call('Glob', { pattern: '*' })] },
  })
  await treeline.run('Search', { disallowedTools: ['Bash(touch *)'] })
  await expect(transcript(page).getByRole('button', { name: /^PreToolUse hook.*blocked/ })).toBeVisible()
  await expect(card(page, 'Denied by a hook')).toContainText('Not today')

  const denial = card(page, 'Denied by a rule')
  await expect(denial).toContainText('Bash(touch *)')
  await expect(denial.getByRole('button')).toHaveText(['Dismiss'])
})
