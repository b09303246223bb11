import { expect } from '@playwright/test'
import { reply, toolUse, user } from '#testing/claude-files'
import { standInForClaude } from '#testing/claude-process'
import { terminalSession } from '#testing/terminal-hook'
import { call, say } from '../electron/demo/script'
import { gate, recordNotifications, test } from './fixture'
import { card, row, transcript } from './window'

test('a tab tells once of what happens out of sight, and a click goes there', async ({ page, open }) => {
  const notices = await recordNotifications(page)
  const { hold, release } = gate()
  const touch = (name: string) => [call('Bash', { command: `touch ${name}` })]
  const treeline = await open({
    scenes: {
      Oak: touch('oak'),
      Elm: touch('elm'),
      Ash: touch('ash'),
      Yew: touch('yew'),
      Slow: [{ ...say('All planted.'), hold }],
    },
  })
  await treeline.run('Oak')
  await expect(card(page, 'Asks to run a command')).toBeVisible()
  await page.reload()
  await expect(page).toHaveTitle('(1) Treeline')
  await page.getByRole('button', { name: 'Archive', exact: true }).click()
  expect(await notices.shown()).toEqual([])

  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000)
  await treeline.run('Elm')
  await treeline.run('Ash')
  await expect(page).toHaveTitle('(3) Treeline')
  const burst = '2 things need you | Asks to run touch elm\nAsks to run touch ash'
  expect(await notices.shown()).toEqual([burst])
  await page.clock.resume()
  await notices.click()
  await expect(page.getByText('3 waiting, oldest first')).toBeVisible()

  await treeline.restart()
  await treeline.run('Yew')
  await expect(page).toHaveTitle('(4) Treeline')
  expect(await notices.shown(), 'neither the replay nor an item in the open inbox').toEqual([burst])

  await page.getByRole('button', { name: 'Agents', exact: true }).click()
  await treeline.start('Slow planting')
  await row(page, 'Oak').click()
  release()
  await expect.poll(notices.shown).toEqual([burst, 'Finished: Slow planting | All planted.'])
  await notices.click()
  await expect(transcript(page)).toContainText('All planted.')
})

test('notifications can be turned off, for good', async ({ page, open }) => {
  const notices = await recordNotifications(page)
  const treeline = await open({ scenes: { Oak: [call('Bash', { command: 'touch oak' })] } })
  await page.getByRole('button', { name: 'Inbox' }).click()
  await page.getByLabel('Notify me').uncheck()
  await page.reload()
  await page.getByRole('button', { name: 'Archive', exact: true }).click()
  await treeline.run('Oak')
  await expect(page).toHaveTitle('(1) Treeline')
  expect(await notices.shown()).toEqual([])
})

test("a background subagent's prompt in a terminal is told of, even if it brings its session back", async ({
  page,
  open,
}) => {
  const notices = await recordNotifications(page)
  const treeline = await open()
  const { client, env } = treeline
  await client.call('terminals.connect', { env })
  const terminal = terminalSession(treeline)
  await terminal.write([user('Ship'), reply('Started.')])
  await expect(row(page, 'Ship')).toBeVisible()
  await client.call('sessions.update', { id: terminal.id, archived: true })
  await expect(row(page, 'Ship')).toBeHidden()
  await page.getByRole('button', { name: 'Archive', exact: true }).click()

  const decision = terminal.ask('Bash', { command: 'make' }, { agent_id: 'a1', agent_type: 'builder' })
  await expect(page).toHaveTitle('(1) Treeline')
  expect(await notices.shown()).toEqual(['Ship › builder | Asks to run make'])
  await client.call('terminals.disconnect', { env })
  await decision
})

test('a session that waits in its terminal is told of, without the hook', async ({ page, open }) => {
  const notices = await recordNotifications(page)
  const treeline = await open()
  await treeline.client.call('watch.set', { on: true, env: treeline.env })
  await page.getByRole('button', { name: 'Archive', exact: true }).click()
  const terminal = terminalSession(treeline)
  await terminal.write([user('Ship'), reply(toolUse('make', 'Bash', { command: 'make' }))])
  await standInForClaude(treeline, {
    sessionId: terminal.id,
    status: 'waiting',
    waitingFor: 'permission prompt',
  })
  await expect(page).toHaveTitle('(1) Treeline')
  expect(await notices.shown()).toEqual(['Ship | Asks to run make'])
})
