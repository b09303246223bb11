import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { CAN_MAKE_NETWORKS, openNetwork } from '#testing/machines'
import { spawnTreeline, type SandboxOptions } from '#testing/treeline'
import { call, say } from '../electron/demo/script'
import { expectAccessible, gate, recordNotifications, test } from './fixture'
import {
  button,
  card,
  composer,
  openNewSession,
  phrase,
  pick,
  row,
  send,
  stateIcon,
  transcript,
} from './window'

test.skip(!CAN_MAKE_NETWORKS)

const opened: { close(): Promise<void> }[] = []
test.afterEach(async () => {
  for (const each of opened.splice(0)) await each.close()
})

/** Serves a Treeline as the SSH host `build`. */
async function serveBuild(options: SandboxOptions) {
  const [network, remote] = await Promise.all([openNetwork(), spawnTreeline(options)])
  opened.push(network, remote)
  return { env: network.env, remote, host: await network.serve('build', remote) }
}

const view = (page: Page, name: string) => page.getByRole('banner').getByRole('button', { name }).click()

test('a machine is added, and its folders, trust and prompts are its own', async ({ page, open }) => {
  const { env, remote } = await serveBuild({
    files: { '.claude/settings.json': '{"env": {"SEASON": "spring"}}' },
    scenes: {
      Mark: [call('Bash', { command: 'touch mark' }), say('See [the page](http://localhost:3000/).')],
    },
  })
  const desk = await open({
    env: { ...env, ANTHROPIC_API_KEY: '' },
    homeFiles: { '.ssh/config': 'Host build\nHost other\n' },
  })
  await button(page, 'Add a machine').click()
  await page.getByLabel('SSH destination').fill('-oProxyCommand=true')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('A destination is a host from your SSH config')
  await page.getByLabel('SSH destination').fill('bu')
  await button(page, 'build').click()
  await page.keyboard.press('Enter')
  await expect(page.getByRole('list', { name: 'Machines' })).toContainText(
    /Connected.*Today \$0\.00 of \$100/,
  )
  await expect(page.getByText(phrase('There is no API key.'))).toHaveCount(0)
  await expectAccessible(page)

  const form = await openNewSession(page)
  await form.getByLabel('Folder').fill(desk.project)
  await pick(form.getByLabel('Machine'), 'build')
  await expect(form.getByLabel('Folder')).toHaveValue('')
  await button(form, 'Browse').click()
  await button(form, 'Use this folder').click()
  await button(form, 'Browse').click()
  await button(form, 'Up one level').click()
  await expect(form.getByRole('group', { name: 'Browse' })).toContainText(join(remote.home, '..'))
  await button(form, 'Browse').click()
  await form.getByLabel('Folder').fill(remote.project)
  // Both machines share the test's disk, so only the record of trust shows which one was asked.
  await button(form, 'Review and trust…').click()
  await button(page, 'Trust this folder').click()
  await expect.poll(() => remote.client.call('trust.list', {})).toEqual([remote.project])
  expect(await desk.client.call('trust.list', {})).toEqual([])
  await expect(button(form, 'Review and trust…')).toHaveCount(0)
  await form.getByLabel('Prompt', { exact: true }).fill('Mark it')
  await button(form, 'Start session').click()

  await expect(row(page, 'Mark it')).toContainText('build')
  await view(page, 'Inbox')
  const prompt = card(page, 'Asks to run a command')
  await expect(prompt).toContainText('build')
  await prompt.getByRole('button', { name: 'Always allow' }).click()
  await button(prompt, 'Save the rule and allow').click()
  await expect.poll(() => existsSync(join(remote.project, 'mark'))).toBe(true)
  await view(page, 'Agents')
  await expect(transcript(page).getByText('the page')).toBeVisible()
  await expect(transcript(page).getByRole('link')).toHaveCount(0)
  await expect(button(page, 'Review and trust…')).toHaveCount(0)

  await view(page, 'Usage')
  await expect(page.getByRole('table', { name: 'By machine' })).toContainText('build')

  await view(page, 'Settings')
  await button(page, 'Remove…').click()
  await button(page.getByRole('dialog'), 'Remove').click()
  await expect(page.getByRole('list', { name: 'Machines' })).toHaveCount(0)
  await expect((await openNewSession(page)).getByLabel('Folder')).toHaveValue('')
})

test('a machine that is away says so everywhere, and catches up by itself', async ({ page, open }) => {
  const notices = await recordNotifications(page)
  // This desk's clock is a day ahead of the machine's.
  await page.clock.setSystemTime(Date.now() + 86_400_000)
  const { hold, release } = gate()
  const Fir = [call('Write', { file_path: 'fir.txt', content: 'fir' }), say('Planted.')]
  const { env, remote, host } = await serveBuild({
    scenes: {
      Oak: [say('The oak stands.')],
      Elm: [{ ...say('The elm is planted.'), hold }],
      Ash: [call('Bash', { command: 'touch ash' })],
      Yew: [say('The yew is clipped.')],
      Fir,
    },
  })
  await remote.run('Oak')
  await remote.start('Elm')
  await remote.run('Ash')
  const desk = await open({ env, scenes: { Fir }, settings: { machineTimeoutSeconds: 3 } })
  await view(page, 'Usage')
  await desk.client.call('machines.add', { name: 'build', destination: 'build' })
  await expect(page).toHaveTitle('(1) Treeline')
  expect(await notices.shown()).toEqual(['Ash | Asks to run touch ash · build'])
  await view(page, 'Agents')
  await page.getByRole('searchbox').fill('build oak')
  await expect(page.getByRole('treeitem')).toHaveText([/Oak/])
  await page.getByRole('searchbox').clear()
  await row(page, 'Oak').click()
  await expect(transcript(page)).toContainText('The oak stands.')

  await host.cut()
  await expect(stateIcon(row(page, 'Elm'), 'Offline')).toBeVisible()
  await expect(page.getByRole('tree')).toContainText(/^Offline\s*2/)
  await expect(row(page, 'Oak')).toContainText('Last seen')
  await expect(page.getByRole('contentinfo')).toContainText(/0 agents working.*1 machine offline/)
  await send(page, 'And now?')
  await expect(page.getByRole('alert')).toContainText('nothing was sent')
  await expect(composer(page)).toHaveValue('And now?')
  await expect(transcript(page)).toContainText('The oak stands.')
  await expectAccessible(page)

  await page.keyboard.press('ControlOrMeta+k')
  await page.keyboard.type('Pause all\n')
  await expect(page.getByRole('dialog', { name: 'No answer came from build' })).toBeVisible()
  await page.keyboard.press('Escape')
  await view(page, 'Inbox')
  await expect(card(page, 'Asks to run a command')).toContainText('build is not connected')
  await view(page, 'Archive')
  await expect(page.getByText('This leaves out build')).toBeVisible()
  await view(page, 'Agents')
  await expect(transcript(page)).toContainText('The oak stands.')
  await row(page, 'Elm').click()
  await expect(page.getByText('The transcript could not be loaded')).toBeVisible()

  await remote.run('Yew')
  await host.mend()
  await expect(transcript(page)).toContainText('Elm')
  await expect
    .poll(async () => (await notices.shown()).slice(1))
    .toEqual(['Finished: Yew · build | The yew is clipped.'])
  await expect.poll(async () => (await remote.client.call('usage.report', {})).spending.paused).toBe(true)
  await desk.client.call('spending.pause', { paused: false, machine: null })
  await button(page, 'Resume 1 paused machine').click()
  await expect.poll(async () => (await remote.client.call('usage.report', {})).spending.paused).toBe(false)
  release()
  await expect(transcript(page)).toContainText('The elm is planted.')

  const both = [desk, remote]
  await Promise.all(both.map((each) => each.run('Fir', { worktree: true, permissionMode: 'acceptEdits' })))
  await expect(button(page.getByRole('tree'), 'Review')).toHaveCount(2)
  await page.getByRole('tree').press('ControlOrMeta+a')
  await page.keyboard.press('Alt+g')
  await button(page.getByRole('dialog', { name: 'Merge 2 sessions' }), 'Merge').click()
  await expect
    .poll(() => both.map(({ project }) => existsSync(join(project, 'fir.txt'))))
    .toEqual([true, true])
})

test("a machine's commands stream, its folder is trusted, completed and rewound, and it is reconnected", async ({
  page,
  open,
}) => {
  const { env, remote } = await serveBuild({
    files: {
      'grow.sh': 'echo Growing; until [ -e ~/go ]; do sleep 0.02; done; touch leaf',
      'dev.sh': 'echo http://localhost:5173/; tail -f /dev/null',
    },
    scenes: {
      Grow: [
        call('Bash', { command: 'bash grow.sh' }),
        call('Bash', { command: 'bash dev.sh', run_in_background: true }),
        say('Serving.'),
      ],
    },
  })
  const desk = await open({ env })
  await desk.client.call('machines.add', { name: 'build', destination: 'build' })
  await remote.start('Grow', { allowedTools: ['Bash(bash dev.sh)'] })
  await row(page, 'Grow').click()
  await page.getByRole('button', { name: 'Always allow' }).click()
  await button(page, 'Trust the folder and allow').click()
  await expect(transcript(page).locator('.command-output')).toHaveText('Growing')
  expect(await remote.client.call('trust.list', {})).toEqual([remote.project])
  writeFileSync(join(remote.home, 'go'), '')

  const list = page.getByRole('region', { name: 'Background commands' })
  await expect(list).toContainText('localhost:5173')
  await expect(list.getByRole('link')).toHaveCount(0)
  await button(list, 'Stop bash dev.sh').click()
  await expect(list).toHaveText('1 background command has ended')

  await composer(page).pressSequentially('See @lea')
  await expect(page.getByRole('option')).toHaveText(['leaf'])
  await composer(page).clear()
  await button(transcript(page), 'Rewind to here').first().click()
  await expect(page.getByRole('dialog')).toContainText('leaf')
  await button(page.getByRole('dialog'), 'Rewind').click()
  await expect(composer(page)).toHaveValue('Grow')
  expect(existsSync(join(remote.project, 'leaf'))).toBe(false)

  await remote.stop()
  await button(page, 'See why').click()
  await expect(page.getByRole('list', { name: 'Machines' })).toContainText('shut down there')
  await button(page, 'Reconnect').click()
  await expect(page.getByRole('list', { name: 'Machines' })).toContainText('Connected')
})
