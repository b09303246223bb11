import { expect } from '@playwright/test'
import { install } from '#testing/builds'
import { say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { composer, phrase, row, send, transcript } from './window'

const scenes = { Greet: [say('Hello.'), say('Hello again.'), say('Hello at last.')] }

test.describe('when the supervisor’s process is replaced', () => {
  test.use({ spawned: true })

  test('the page reconnects after a crash and sends what was typed, and after an upgrade asks to be reloaded', async ({
    page,
    open,
  }) => {
    const treeline = await open({ scenes })
    const { id } = await treeline.run('Greet me')
    await expect(transcript(page)).toContainText('Hello.')
    await treeline.stop({ kill: true })
    await expect(page.getByText('Reconnecting to the supervisor…')).toBeVisible()
    await send(page, 'Once more')
    await expect(composer(page)).toHaveValue('Once more')
    await expectAccessible(page)

    await treeline.restart()
    await expect(transcript(page)).toContainText('Hello again.')
    await expect(composer(page)).toHaveValue('')
    await expect(page.getByText('Reconnecting to the supervisor…')).toBeHidden()

    await treeline.settled(id)
    await (await install(treeline, '99.0.0')).status()
    const banner = page.getByRole('status').filter({ hasText: 'Treeline is now at version 99.0.0.' })
    await expect(banner).toBeVisible()
    await expectAccessible(page)

    await banner.getByRole('button', { name: 'Reload' }).click()
    await send(page, 'And again')
    await expect(transcript(page)).toContainText('Hello at last.')
    await expect(banner).toBeHidden()
  })
})

test('a command whose answer was lost is repeated, and acts once', async ({ page, open }) => {
  const sent: string[] = []
  await page.routeWebSocket(/rpc/, (socket) => {
    const server = socket.connectToServer()
    socket.onMessage((frame) => {
      const { id, method } = JSON.parse(String(frame))
      if (method === 'agents.send') sent.push(id)
      server.send(frame)
    })
    server.onMessage((frame) => {
      if (sent.length === 1 && JSON.parse(String(frame)).id === sent[0]) void socket.close()
      else socket.send(frame)
    })
  })
  const treeline = await open({ scenes })
  const session = await treeline.run('Greet me')
  await send(page, 'Once more')
  await expect(composer(page)).toHaveValue('')
  expect(sent).toEqual([sent[0], sent[0]])
  expect((await treeline.settled(session.id)).result).toBe('Hello again.')
})

test('a missed change is made up for by a new snapshot', async ({ page, open }) => {
  let isDropping = true
  await page.routeWebSocket(/rpc/, (socket) => {
    socket.connectToServer().onMessage((frame) => {
      if (!isDropping || JSON.parse(String(frame)).event !== 'change') socket.send(frame)
    })
  })
  const treeline = await open()
  await treeline.run('Missed')
  isDropping = false
  await treeline.run('Seen')
  await expect(row(page, 'Missed')).toBeVisible()
})

test('after a shutdown the page says what to run, and keeps a message that it cannot send', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes })
  await treeline.run('Greet me')
  await expect(transcript(page)).toContainText('Hello.')
  await expect(page.getByText('Session timeline')).toBeVisible()
  await treeline.stop()
  await expect(page.getByRole('status').filter({ hasText: 'Supervisor stopped.' })).toContainText(
    'treeline --browser',
  )
  await send(page, 'Once more')
  await expect(page.getByRole('alert')).toHaveText('The supervisor is stopped.')

  await treeline.restart()
  await expect(page.getByText('Supervisor running')).toBeVisible()
  await composer(page).press('Enter')
  await expect(transcript(page)).toContainText('Hello again.')

  await test.step('a view that was opened meanwhile fills in when the supervisor is back', async () => {
    for (const [role, name, content] of [
      ['tab', 'Changes', 'No changes'],
      ['button', 'Usage', 'By project'],
      ['button', 'Definitions', 'Choose a definition'],
      ['button', 'Settings', 'Editor command'],
      ['button', 'Agents', 'No changes'],
    ] as const) {
      await treeline.stop()
      await expect(page.getByText('Supervisor stopped.').first()).toBeVisible()
      await page.getByRole(role, { name, exact: true }).click()
      await expect(page.getByRole('main')).toContainText('The supervisor is stopped.')
      await expect(page.getByText(phrase('Loading the transcript…'))).toBeHidden()
      await treeline.restart()
      await expect(page.getByRole('main')).toContainText(content)
    }
  })
})
