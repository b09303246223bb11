import { expect } from '@playwright/test'
import { call, say } from '../electron/demo/script'
import { FOREVER, gate, test } from './fixture'
import { button, composer, row, selectedRow, send, stateIcon, transcript } from './window'

const delegate = call('Agent', { subagent_type: 'general-purpose', description: 'Dig', prompt: 'Dig deep.' })

test('Escape interrupts a streaming turn, a message resumes it, and the next is queued until it is read', async ({
  page,
  open,
}) => {
  const { hold, release } = gate()
  const treeline = await open({
    scenes: {
      Muse: [
        { text: 'Let me see', hold: FOREVER },
        { text: 'Back at it.', hold },
        ({ lastUserText }) => say(`Heard: ${lastUserText}`),
      ],
    },
  })
  await treeline.start('Muse')
  await expect(transcript(page)).toContainText('Let me see')
  await composer(page).press('Escape')
  await expect(stateIcon(selectedRow(page), 'Stopped')).toBeVisible()
  await expect.poll(() => treeline.model.inFlight).toBe(0)

  await send(page, 'Go on')
  await expect(transcript(page)).toContainText('Back at it.')
  await expect(composer(page)).toHaveValue('')

  await send(page, 'Mind the roots')
  await expect(transcript(page).getByRole('article').filter({ hasText: 'Queued' })).toContainText(
    'Mind the roots',
  )
  release()
  await expect(transcript(page)).toContainText(/Heard: .*Mind the roots/s)
  await expect(transcript(page)).not.toContainText('Queued')
})

test('Stop is offered while only a background command runs', async ({ page, open }) => {
  const treeline = await open({
    scenes: { Serve: [call('Bash', { command: 'sleep 600', run_in_background: true }), say('Serving.')] },
  })
  const session = await treeline.start('Serve', { allowedTools: ['Bash'] })
  await expect(transcript(page)).toContainText('Serving.')
  await expect(page.getByRole('complementary', { name: 'Details' })).toContainText('1 command')
  await button(page, 'Stop').click()
  await expect(button(page, 'Stop')).toBeHidden()
  expect(await treeline.tree(session.id)).toMatchObject([{ backgroundCommands: 0 }])
})

test('Ctrl+B sends a subagent to the background, and its parent goes on', async ({ page, open }) => {
  const treeline = await open({
    scenes: { Lead: [delegate, say('Free again.')], 'Dig deep': [{ text: 'Digging', hold: FOREVER }] },
  })
  await treeline.start('Lead the work')
  await button(transcript(page), 'Open general-purpose').click()
  await expect(transcript(page)).toContainText('Digging')
  await page.keyboard.press('Control+b')
  await expect(selectedRow(page).getByText('bg', { exact: true })).toBeVisible()
  await row(page, 'Lead the work').click()
  await expect(transcript(page)).toContainText('Free again.')

  // With nothing to send, the key is left to the text field.
  const isLeftAlone = (field: Element) =>
    field.dispatchEvent(
      new KeyboardEvent('keydown', {
        key: 'b',
        code: 'KeyB',
        ctrlKey: true,
        bubbles: true,
        cancelable: true,
      }),
    )
  await expect.poll(() => composer(page).evaluate(isLeftAlone)).toBe(true)
})

test('Enter sends nothing during composition, with Shift or for /agents, and each agent keeps its draft', async ({
  page,
  context,
  open,
}) => {
  const treeline = await open()
  const first = await treeline.run('First')
  await treeline.run('Second')
  await row(page, 'First').click()
  await composer(page).focus()

  const input = await context.newCDPSession(page)
  await input.send('Input.imeSetComposition', { text: '한', selectionStart: 1, selectionEnd: 1 })
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', code: 'Enter' })
  await input.send('Input.insertText', { text: '한' })
  await page.keyboard.press('Shift+Enter')
  await page.keyboard.type('two')

  await row(page, 'Second').click()
  await expect(composer(page)).toHaveValue('')
  await row(page, 'First').click()
  await expect(composer(page)).toHaveValue('한\ntwo')
  await composer(page).press('Enter')
  await expect(composer(page)).toHaveValue('')

  await send(page, '/agents')
  await expect(button(page, 'Definitions')).toHaveAttribute('aria-current', 'page')
  await treeline.settled(first.id)
  expect(
    (await treeline.transcript(first.id)).filter(
      (entry) => entry.kind === 'message' && entry.origin === 'user',
    ),
  ).toMatchObject([{ content: [{ text: 'First' }] }, { content: [{ text: '한\ntwo' }] }])
})
