import { once } from 'node:events'
import { expect, type ElectronApplication } from '@playwright/test'
import type { TestSandbox } from '#testing/sandbox'
import { call } from '../electron/demo/script'
import { ELECTRON, test } from './electron-fixture'
import { FOREVER, gate } from './fixture'
import { button, card, row } from './window'

test.skip(!ELECTRON && !process.env.CI, 'There is no Electron: set ELECTRON_EXEC_PATH.')

/** A bare display has no tray or notification server, so this records what Electron would hand them. */
async function watchDesktop(app: ElectronApplication) {
  await app.evaluate(({ app, dialog, Notification, Tray }) => {
    const seen: any = ((globalThis as any).seen = { notices: [], dialogs: [] })
    const { setContextMenu } = Tray.prototype
    Tray.prototype.setContextMenu = function (menu) {
      setContextMenu.call(this, (seen.tray = menu))
    }
    Notification.prototype.show = function () {
      seen.notices.push(this)
    }
    app.setBadgeCount = (count) => ((seen.badge = count), true)
    dialog.showMessageBox = ((_window: unknown, options: object) =>
      new Promise((answer) => seen.dialogs.push({ ...options, answer }))) as any
  })
  const inMain = <T>(code: string) => app.evaluate<T>(code)
  return {
    inMain,
    tray: () => inMain<string[]>('seen.tray?.items.map(({ label }) => label).filter(Boolean)'),
    clickTray: (label: string) => inMain(`seen.tray.items.find(({ label }) => label === '${label}').click()`),
    answer: (label: string) =>
      inMain(`seen.dialogs.at(-1).answer({ response: seen.dialogs.at(-1).buttons.indexOf('${label}') })`),
    isVisible: () => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.isVisible()),
  }
}

function closeWindow(app: ElectronApplication): Promise<void> {
  return app.evaluate(
    ({ BrowserWindow }) => void setImmediate(() => BrowserWindow.getAllWindows()[0]!.close()),
  )
}

async function states(sandbox: TestSandbox): Promise<string[]> {
  return JSON.parse((await sandbox.cli(['ls', '--json'])).stdout).map(({ state }: any) => state)
}

test('a closed window goes on watching: the tray counts, and a notification leads back', async ({
  startDesktop,
}) => {
  const { hold, release } = gate()
  const { sandbox, open } = await startDesktop({
    scenes: { Plant: [{ ...call('Bash', { command: 'touch a && touch b' }), hold }] },
  })
  const { app, page } = await open()
  const desktop = await watchDesktop(app)
  await button(page, 'Archive').click()
  await sandbox.cli(['run', '--bg', 'Plant trees'])
  await expect.poll(desktop.tray).toContain('1 session running')
  await closeWindow(app)
  await expect.poll(desktop.isVisible).toBe(false)

  release()
  await expect
    .poll(() => desktop.inMain('seen.notices.map(({ title }) => title)'))
    .toEqual(['Treeline is still watching your sessions', 'Plant trees'])
  expect(await desktop.inMain('seen.badge')).toBe(1)
  expect(await desktop.tray()).toEqual([
    'Show Treeline',
    '1 waiting for you',
    'Asks to run touch a &&&& touch b · Plant trees',
    '1 session running',
    'Pause All',
    'Quit Treeline',
  ])
  await desktop.inMain("seen.notices.at(-1).emit('click')")
  await expect.poll(desktop.isVisible).toBe(true)
  await expect(card(page, 'Asks to run a command')).toBeVisible()

  await desktop.clickTray('Pause All')
  await expect.poll(desktop.tray).toContain('Resume All')
  await desktop.clickTray('1 waiting for you')
  await expect(page.getByText('1 waiting, oldest first')).toBeVisible()
  await expect(page.evaluate('treelineShell.showStatus({ waiting: -1 })')).rejects.toThrow('waiting')
  await expect(page.evaluate("treelineShell.notify('hello')")).rejects.toThrow('expected object')
})

test('quit says that sessions go on and can stop them, and a signal is never asked', async ({
  startDesktop,
}) => {
  const { sandbox, open } = await startDesktop({ scenes: { Slow: [{ hold: FOREVER }] } })
  async function openAndQuit() {
    const { app, page } = await open()
    const desktop = await watchDesktop(app)
    await sandbox.cli(['run', '--bg', 'Slow work'])
    await expect(row(page, 'Slow work').first()).toBeVisible()
    await expect.poll(desktop.tray).toContainEqual(expect.stringMatching(/^[12] sessions? running/))
    await desktop.clickTray('Quit Treeline')
    return { ...desktop, process: app.process(), exited: once(app.process(), 'exit') }
  }

  const first = await openAndQuit()
  await first.answer('Cancel')
  await first.clickTray('Quit Treeline')
  expect(await first.inMain('seen.dialogs.map(({ message }) => message)')).toEqual(
    Array(2).fill('1 session will go on after you quit'),
  )
  first.process.kill('SIGTERM')
  await first.exited
  expect(await states(sandbox)).toEqual(['working'])

  const second = await openAndQuit()
  await expect.poll(second.tray).toContain('2 sessions running')
  await second.answer('Stop Sessions and Quit')
  await second.exited
  expect(await states(sandbox)).toEqual(['stopped', 'stopped'])
})

test('the menu is in the page’s language, and closing an idle window quits', async ({ startDesktop }) => {
  const app = await (await startDesktop()).launch({ LANGUAGE: 'ko_KR', LANG: 'ko_KR.UTF-8' })
  const page = await app.firstWindow()
  await expect(page.getByRole('main')).toBeVisible()
  const labels = await app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu()!.items.flatMap(({ label, submenu }) => [
      label,
      ...submenu!.items.map((item) => item.label),
    ]),
  )
  expect(labels).toEqual(expect.arrayContaining(['사용량', '정의', '설정', '키보드 단축키']))
  expect(labels.filter((label) => label && !/\p{Script=Hangul}/u.test(label))).toEqual([])
  const choose = (id: string) =>
    app.evaluate(({ Menu }, id) => Menu.getApplicationMenu()!.getMenuItemById(id)!.click(), id)
  await choose('show-usage')
  await expect(page.getByRole('heading', { name: '사용량', exact: true })).toBeVisible()
  await choose('show-definitions')
  await expect(page.getByRole('complementary', { name: '정의' })).toContainText('Explore')
  await choose('show-settings')
  await expect(page.getByLabel('테마')).toBeVisible()
  await choose('show-inbox')
  await expect(page.getByText('확인할 일이 없습니다')).toBeVisible()

  await page.evaluate(`localStorage.preferences = '{"state": {"language": "en"}, "version": 0}'`)
  await page.reload()
  await expect
    .poll(() => app.evaluate(({ Menu }) => Menu.getApplicationMenu()!.getMenuItemById('quit')!.label))
    .toBe('Quit Treeline')

  test.skip(process.platform === 'darwin', 'There an app outlives its window.')
  const exited = once(app.process(), 'exit')
  await closeWindow(app)
  await exited
})
