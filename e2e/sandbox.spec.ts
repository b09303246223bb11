import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { startHost } from '#testing/host-server'
import { call, say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, openNewSession, row } from './window'

test('a session is put in the sandbox, and its cards allow a host or let a command out', async ({
  page,
  open,
}) => {
  let port = 0
  const treeline = await open({
    scenes: {
      Fetch: [
        () => call('Bash', { command: `curl -sS localhost:${port} && touch ~/fetched` }),
        say('It was blocked.'),
      ],
      Where: [
        call('Bash', { command: 'sh -c "test -w ~ || echo contained"' }),
        (turn) => say(`It is ${turn.lastUserText}.`),
      ],
    },
  })
  const host = await startHost(treeline)
  port = host.port
  const form = await openNewSession(page)
  await form.getByLabel('Prompt').fill('Fetch the prices')
  await form.getByLabel('Folder').fill(treeline.project)
  await form.getByLabel('Run commands in the sandbox').check()
  await button(form, 'Start session').click()
  await expect(
    row(page, 'Fetch the prices').getByRole('img', { name: 'Commands run in the sandbox' }),
  ).toBeVisible()

  const blocked = card(page, 'Blocked by the sandbox').last()
  await expect(blocked).toContainText(`a connection to localhost:${port}. The command may have partly run.`)
  await expectAccessible(page)
  await button(blocked, 'Allow this host').click()
  await expect(blocked).toContainText(`writing ${join(treeline.home, 'fetched')}`)
  expect(host.hits).toHaveLength(1)

  await page.getByRole('button', { name: 'Inbox 1' }).click()
  await expect(button(page, 'Run outside the sandbox')).toBeEnabled()
  await page.keyboard.press('Alt+t')
  await expect.poll(() => existsSync(join(treeline.home, 'fetched'))).toBe(true)

  const { id } = await treeline.run('Where does it run?')
  await expect(button(page, 'Run in the sandbox')).toBeEnabled()
  await button(page, 'Run in the sandbox').click()
  await expect.poll(async () => (await treeline.settled(id)).result).toBe('It is contained.')
})
